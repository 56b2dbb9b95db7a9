"""Chooses the few items that people look at, each standing for a partition of the rest."""

from collections.abc import Mapping
from importlib import import_module

import numpy as np

from discovery.arrays import Bools, Floats, Ints
from discovery.partition.cells import UNASSIGNED, Method, Partitioning, within_groups

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "UNASSIGNED",
    "Partitioning",
    "flag_partitions",
    "partition",
]

# Each name is also a module here with a `choose` function, imported only when it is used.
METHODS: Mapping[str, str] = {
    "ssp": "Semantic space partitioning, by local search",
    "ssp-genetic": "Semantic space partitioning, by the paper's genetic algorithm",
    "k-means": "K-means",
    "descriptive": "Descriptive space partitioning",
    "random": "Random sample",
}
DEFAULT_METHOD = "ssp"


def partition(
    vectors: Floats,
    budget: int,
    *,
    method: str = DEFAULT_METHOD,
    within: Ints | None = None,
    weights: Floats | None = None,
    seed: int = 0,
) -> Partitioning:
    """Picks `budget` representatives among the rows of `vectors`, or all rows if there are fewer.

    `vectors` may be memory-mapped and of any length or precision. With `within` (each item's
    predicted class) no partition mixes classes, and the budget is shared by class size. `weights`
    say how much each item's distance counts in SSP and k-means.
    """
    if not len(vectors) or budget < 1:
        return Partitioning(np.empty(0, int), np.full(len(vectors), UNASSIGNED))
    choose: Method = import_module(f"{__name__}.{method.replace('-', '_')}").choose
    return within_groups(
        choose,
        vectors,
        budget,
        np.ones(len(vectors)) if weights is None else weights,
        np.random.default_rng(seed),
        groups=np.zeros(len(vectors), int) if within is None else within,
    )


def flag_partitions(partitioning: Partitioning, erroneous: Bools) -> Bools:
    """The paper's detection rule: an item is flagged when its representative is an error.

    `erroneous` has one entry for each representative.
    """
    # UNASSIGNED is -1, which picks the appended entry.
    flagged: Bools = np.append(erroneous.astype(bool), False)[partitioning.partitions]
    return flagged
