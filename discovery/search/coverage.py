"""Bansal & Weld's utility: how much of the pool lies near an error that has been found.

U(S) = Σ over the pool of confidence(x) · max over s in S of sim(x, s)   (their eq. 4 and 5)
"""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_chunked

from discovery.arrays import Bools, Floats, Ints
from discovery.search.projection import subset
from discovery.search.settings import SearchSettings
from discovery.search.streams import Stream

# Up to this size the utility is exact. Beyond it, a uniform draw of this many stands for the pool.
EXACT_ITEMS = 20_000
NEIGHBOUR_SHARE = 0.01
PROBES = 500
# Rows of similarities made at once: few enough to stay in the processor's cache.
BLOCK = 16
# Beyond this many kernel widths from the centre, d² by a float32 matrix product is off by 0.1%.
PRODUCT_RANGE = 100


def in_kernel_widths(features: Floats, settings: SearchSettings) -> Floats:
    """The features rescaled, so that the similarity is exp(−d²), or exp(−d) if exponential."""
    random = Stream.COVERAGE.of(settings.seed)
    points = features[subset(len(features), EXACT_ITEMS, random)]
    if settings.kernel == "local":
        width = _local_width(points[subset(len(points), PROBES, random)], points)
    else:
        power = 0.5 if settings.kernel == "gaussian" else 1
        width = _diameter(points) * settings.sigma**power
    return np.asarray(features / (width or 1), np.float32)


def _local_width(probes: Floats, points: Floats) -> float:
    squared = cdist(probes, points, "sqeuclidean")
    rank = min(max(1, round(NEIGHBOUR_SHARE * len(points))), len(points) - 1)
    # Among many copies the width would otherwise be nothing.
    return float(
        np.sqrt(max(np.median(np.partition(squared, rank)[:, rank]), 1e-4 * squared.mean()))
    )


def _diameter(points: Floats) -> float:
    return float(
        max(block.max() for block in pairwise_distances_chunked(points, working_memory=64))
    )


class Coverage:
    """The kernel and the utility. A `covered` array holds each target's part of the utility."""

    def __init__(self, points: Floats, confidence: Floats, settings: SearchSettings) -> None:
        rows = subset(len(points), EXACT_ITEMS, Stream.COVERAGE.of(settings.seed))
        self.points = points
        self.total = float(np.sum(confidence, dtype=np.float64))
        self._metric = "euclidean" if settings.kernel == "exponential" else "sqeuclidean"
        self._by_product = self._metric == "sqeuclidean" and np.abs(points).max() < PRODUCT_RANGE
        self._targets = np.asarray(points[rows])
        weights = np.maximum(confidence[rows], 1e-30).astype(np.float64)
        self._log_weights = np.log(weights * self.total / (weights.sum() or 1) + 1e-30)
        # With these extra rows, one matrix product gives log(weight) − d².
        offsets = self._log_weights - np.sum(self._targets**2, axis=1)
        self._factors = np.vstack([2 * self._targets.T, offsets, -np.ones(len(rows))], dtype="f4")

    def nothing(self) -> Floats:
        return np.zeros(len(self._targets), np.float32)

    def reach(self, rows: Ints) -> Floats:
        """(rows, targets): confidence × similarity. Takes at most BLOCK rows."""
        points = self.points[rows]
        if self._by_product:
            # Always one shape, so that a row rounds the same way whatever it is computed with.
            block = np.ones((BLOCK, len(self._factors)), np.float32)
            block[: len(rows), :-2] = points
            block[: len(rows), -1] = np.sum(points**2, axis=1)
            exponents = (block @ self._factors)[: len(rows)]
        else:
            distances = cdist(points, self._targets, self._metric)
            exponents = (self._log_weights - distances).astype(np.float32)
        return np.asarray(np.exp(exponents, out=exponents))

    def cover(self, covered: Floats, errors: Ints) -> Floats:
        for block in blocks(errors):
            covered = np.maximum(covered, self.reach(block).max(axis=0))
        return covered

    def gains(self, covered: Floats, rows: Ints) -> Floats:
        """The utility that each row would add if it proved an error."""
        parts = [gain(self.reach(block), covered) for block in blocks(rows)]
        return np.concatenate([np.empty(0, np.float32), *parts])

    def curve(self, covered: Floats, rows: Ints, errors: Bools) -> Floats:
        """The utility before any of the rows, and after each. `errors` says which are errors."""
        utility = [covered.sum(dtype=np.float64)]
        for block in blocks(rows[errors]):
            for reach in self.reach(block):
                covered = np.maximum(covered, reach)
                utility.append(covered.sum(dtype=np.float64))
        return np.take(utility, np.append(0, np.cumsum(errors)))


def gain(reach: Floats, covered: Floats) -> Floats:
    excess = reach - covered
    return np.asarray(np.maximum(excess, 0, out=excess).sum(axis=1))


def blocks(rows: Ints) -> list[Ints]:
    return [rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK)]
