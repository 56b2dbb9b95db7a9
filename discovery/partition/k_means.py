"""The baseline that clusters by k-means, and takes the item nearest to each centre."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from discovery.arrays import Floats
from discovery.partition.cells import Partitioning, sample_rows, unit, unit_blocks

MOST_FITTED = 30_000


def choose(vectors: Floats, budget: int, weights: Floats, rng: np.random.Generator) -> Partitioning:
    rows = sample_rows(len(vectors), max(MOST_FITTED, 2 * budget), rng)
    points = unit(vectors[rows])
    with warnings.catch_warnings():
        # It warns of fewer distinct vectors than clusters, which the loop below deals with.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = KMeans(budget, n_init=1, random_state=rng.integers(2**31))
        distances = model.fit_transform(points, sample_weight=weights[rows])
    representatives = np.empty(budget, int)
    for cluster in range(budget):
        nearest = distances[:, cluster].argmin()
        representatives[cluster] = rows[nearest]
        distances[nearest] = np.inf
    partitions = np.concatenate([model.predict(block) for _, block in unit_blocks(vectors)])
    partitions[representatives] = np.arange(budget)
    return Partitioning(representatives, partitions)
