"""A made-up pool of any size, for timing: clumps of items, some of them mostly misjudged."""

import numpy as np
from scipy.special import log_softmax

from benchmarks.find.cases import Trial
from discovery.search.pool import Pool

CLASSES = 10
CLUMPS = 100


def synthetic(size: int, dimensions: int) -> Trial:
    random = np.random.default_rng(0)
    clumps = random.integers(CLUMPS, size=size)
    truth = clumps % CLASSES
    embeddings = random.standard_normal((size, dimensions), np.float32)
    embeddings += random.standard_normal((CLUMPS, dimensions), np.float32)[clumps]
    wrong = random.random(size) < np.where(clumps < 25, 0.8, 0.1)
    predicted = np.where(wrong, (truth + 1) % CLASSES, truth)
    hints = random.normal(size=(size, CLASSES)) + 2.0 * (truth[:, None] == np.arange(CLASSES))
    pool = Pool(embeddings, predicted, random.uniform(0.65, 1, size), classes=CLASSES)
    return Trial(pool, truth, log_softmax(hints.astype(np.float32), axis=1))
