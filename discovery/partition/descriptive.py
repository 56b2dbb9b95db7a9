"""Descriptive space partitioning (Lakkaraju et al., 2017), as Scalpel-HS uses it for a baseline.

A pattern is a conjunction such as "component 1 is low and component 4 is high". Frequent patterns
are chosen by greedy weighted set cover, and representatives are drawn at random inside them.
"""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import randomized_svd

from discovery.arrays import Bools, Floats, Ints
from discovery.partition import random
from discovery.partition.cells import Partitioning, sample_rows, unit, unit_blocks, within_groups

COMPONENTS = 8
LEVELS = 3
LONGEST_PATTERN = 3
MOST_MINED = 5000
# A pattern costs its members' spread, less a reward for lying apart from the other patterns, plus
# a price for each condition. Distances are squared, in units of the data's variance.
SEPARATION_REWARD = 0.1
CONDITION_PRICE = 1.0

# The components that a pattern tests, and the level that it asks of each.
Pattern = tuple[list[int], Ints]


def choose(vectors: Floats, budget: int, weights: Floats, rng: np.random.Generator) -> Partitioning:
    rows = sample_rows(len(vectors), MOST_MINED, rng)
    features = _principal_components(vectors, rows, rng)
    cuts = np.quantile(features[rows], np.arange(1, LEVELS) / LEVELS, axis=0)
    levels = (features[:, None] > cuts).sum(1)
    patterns = _frequent(levels[rows], max(len(rows) // budget, 2))
    matches = np.array([_matches(pattern, levels[rows]) for pattern in patterns])
    lengths = np.array([len(tested) for tested, _ in patterns])
    chosen = _cover(matches, _costs(matches, features[rows], lengths), budget)

    # An item takes the nearest pattern among those that it matches, or among all if there is none.
    groups, least = np.zeros(len(vectors), int), np.full(len(vectors), np.inf)
    for index in chosen:
        centre = features[rows][matches[index]].mean(0, keepdims=True)
        distance = cdist(features, centre)[:, 0] + 1e6 * ~_matches(patterns[index], levels)
        groups[distance < least] = index
        least = np.minimum(least, distance)
    return within_groups(random.choose, vectors, budget, weights, rng, groups=groups)


def _principal_components(vectors: Floats, rows: Ints, rng: np.random.Generator) -> Floats:
    points = unit(vectors[rows])
    mean = points.mean(0)
    *_, axes = randomized_svd(points - mean, COMPONENTS, random_state=rng.integers(2**31))
    features = np.concatenate([(block - mean) @ axes.T for _, block in unit_blocks(vectors)])
    scaled: Floats = features / (np.sqrt(features.var(0).sum()) or 1)
    return scaled


def _frequent(levels: Ints, support: int) -> list[Pattern]:
    """Every single condition, so that all items can be covered, and the frequent conjunctions."""
    patterns: list[Pattern] = []
    for length in range(1, LONGEST_PATTERN + 1):
        for tested in map(list, combinations(range(levels.shape[1]), length)):
            values, counts = np.unique(levels[:, tested], axis=0, return_counts=True)
            patterns += [(tested, asked) for asked in values[(counts >= support) | (length == 1)]]
    return patterns


def _matches(pattern: Pattern, levels: Ints) -> Bools:
    tested, asked = pattern
    return np.asarray((levels[:, tested] == asked).all(1))


def _costs(matches: Bools, features: Floats, lengths: Ints) -> Floats:
    members, sizes = matches.astype(np.float32), matches.sum(1)
    centres = members @ features / sizes[:, None]
    spread = members @ (features**2).sum(1) - sizes * (centres**2).sum(1)
    separation = spread + sizes * cdist(centres, centres, "sqeuclidean").mean(1)
    costs: Floats = np.maximum(spread - SEPARATION_REWARD * separation, 0)
    return costs + CONDITION_PRICE * lengths


def _cover(matches: Bools, costs: Floats, most: int) -> list[int]:
    chosen: list[int] = []
    uncovered, news = np.ones(matches.shape[1], bool), matches.sum(1)
    while uncovered.any() and len(chosen) < most:
        chosen.append(int(np.argmax(news / costs)))
        covered = uncovered & matches[chosen[-1]]
        news -= matches[:, covered].sum(1)
        uncovered &= ~covered
    return chosen
