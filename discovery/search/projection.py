"""Few-dimensional views of the items, fitted on a subset and applied in chunks."""

from collections.abc import Callable

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.extmath import randomized_svd

from discovery.arrays import Floats, Ints
from discovery.search.pool import Pool
from discovery.search.settings import FEATURES, SearchSettings
from discovery.search.streams import Stream

FIT_ROWS = 20_000
CHUNK_ROWS = 4096


def subset(count: int, limit: int, random: np.random.Generator) -> Ints:
    """Sorted rows: all of them, or a uniform draw of `limit`."""
    if count <= limit:
        return np.arange(count)
    return np.sort(random.choice(count, limit, replace=False))


def chunked(count: int, compute: Callable[[slice], Floats], size: int = CHUNK_ROWS) -> Floats:
    """`compute` over all rows, a slice at a time, so that its temporaries stay small."""
    first = compute(slice(0, size))
    result = np.empty((count, *first.shape[1:]), first.dtype)
    result[:size] = first
    for start in range(size, count, size):
        result[start : start + size] = compute(slice(start, start + size))
    return result


def leading_axes(rows: Floats, dimensions: int) -> Floats:
    """(columns, at most `dimensions`): the first right singular vectors."""
    rank = min(dimensions, *rows.shape)
    return np.asarray(randomized_svd(rows, rank, random_state=0)[2].T, np.float32)


def coverage_features(pool: Pool, settings: SearchSettings) -> Floats:
    """(pool, dimensions): where the kernel and the clusters measure distance."""
    dimensions = settings.dimensions or FEATURES[settings.features]
    if settings.features == "unigrams":
        assert pool.texts is not None, "Unigram features need the pool's texts."
        return _unigrams(list(pool.texts), dimensions)
    source = pool.pixels if settings.features == "pixels" else pool.embeddings
    assert source is not None, "Pixel features need the pool's pixels."
    flat = source.reshape(len(pool), -1)
    fitted = flat[subset(len(pool), FIT_ROWS, Stream.FEATURES.of(settings.seed))].astype(np.float32)
    mean = fitted.mean(axis=0)
    axes = leading_axes(fitted - mean, dimensions)
    return chunked(len(pool), lambda rows: (flat[rows].astype(np.float32) - mean) @ axes)


def _unigrams(texts: list[str], dimensions: int) -> Floats:
    try:
        counts = CountVectorizer(dtype=np.float32).fit_transform(texts)
    except ValueError:  # Not one word in any text, so all are alike.
        return np.zeros((len(texts), 1), np.float32)
    points: Floats = counts @ leading_axes(counts, dimensions)
    return np.asarray(points - points.mean(axis=0), np.float32)
