"""Lakkaraju et al.'s "k-means both": cluster on confidence, then on features inside each group."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from discovery.arrays import Floats, Ints
from discovery.search.projection import FIT_ROWS, subset

MOST_CLUSTERS = 10


def k_means_both(features: Floats, confidence: Floats, random: np.random.Generator) -> Ints:
    """A cluster for each item, numbered from 0 with no gaps."""
    bands = _k_means(np.asarray(confidence, np.float32)[:, None], random)
    clusters = np.empty(len(bands), np.intp)
    for band in np.unique(bands):
        inside = bands == band
        clusters[inside] = band * MOST_CLUSTERS + _k_means(features[inside], random)
    return np.unique(clusters, return_inverse=True)[1]


def elbow(inertias: Floats) -> int:
    """The index at which the curve lies farthest below the chord between its ends."""
    return int(np.argmax(np.linspace(inertias[0], inertias[-1], len(inertias)) - inertias))


def _k_means(points: Floats, random: np.random.Generator) -> Ints:
    fitted = points[subset(len(points), FIT_ROWS, random)]
    most = min(MOST_CLUSTERS, len(np.unique(fitted, axis=0)))
    seed = int(random.integers(2**31))
    with warnings.catch_warnings():
        # Points that differ only by rounding give fewer clusters than asked, which is harmless.
        warnings.simplefilter("ignore", ConvergenceWarning)
        fits = [KMeans(k, n_init=1, random_state=seed).fit(fitted) for k in range(1, most + 1)]
    return np.asarray(fits[elbow(np.array([fit.inertia_ for fit in fits]))].predict(points))
