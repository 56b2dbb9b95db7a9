"""The baseline that draws representatives at random."""

import numpy as np

from discovery.arrays import Floats
from discovery.partition.cells import Partitioning, around, sample_rows


def choose(vectors: Floats, budget: int, _: Floats, rng: np.random.Generator) -> Partitioning:
    return around(vectors, sample_rows(len(vectors), budget, rng))
