"""What hints at an error before any verdict: the inputs of the error model.

A `Lens` is fitted once to a dataset's predictions, and then describes any item, new ones too.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from discovery.arrays import Floats, Ints
from discovery.search.pool import Items, Pool
from discovery.search.projection import chunked, leading_axes, subset

ANCHORS = 8192
NEIGHBOURS = 30
DIMENSIONS = 128


@dataclass(frozen=True)
class Lens:
    mean: Floats
    axes: Floats
    anchors: Floats
    anchor_classes: Ints
    centre: Floats
    spread: Floats


@dataclass(frozen=True)
class Description:
    vectors: Floats
    signals: Floats
    predicted: Ints


def fit_lens(pool: Pool, random: np.random.Generator) -> tuple[Lens, Description]:
    parts = [pool] if pool.outside is None else [pool, pool.outside]
    share = min(1, ANCHORS / sum(map(len, parts)))
    drawn = [(part, subset(len(part), max(1, int(share * len(part))), random)) for part in parts]
    embeddings = np.concatenate([part.embeddings[rows] for part, rows in drawn], dtype=np.float32)
    classes = np.concatenate([part.predicted[rows] for part, rows in drawn])
    mean = embeddings.mean(axis=0)
    axes = leading_axes(embeddings - mean, DIMENSIONS)
    axes /= np.sqrt(np.mean(np.sum(((embeddings - mean) @ axes) ** 2, axis=1))) or 1
    lens = Lens(mean, axes, (embeddings - mean) @ axes, classes, np.zeros(2), np.ones(2))
    raw = describe(lens, pool)
    centre, spread = raw.signals.mean(axis=0), np.maximum(raw.signals.std(axis=0), 0.1)
    signals = (raw.signals - centre) / spread
    return replace(lens, centre=centre, spread=spread), replace(raw, signals=signals)


def describe(lens: Lens, items: Items) -> Description:
    vectors = chunked(
        len(items), lambda rows: (items.embeddings[rows].astype(np.float32) - lens.mean) @ lens.axes
    )
    count = min(NEIGHBOURS, len(lens.anchors))

    def disagreement(rows: slice) -> Floats:
        far = np.sum(lens.anchors**2, axis=1) / 2 - vectors[rows] @ lens.anchors.T
        nearest = np.argpartition(far, count - 1)[:, :count]
        against = np.sum(lens.anchor_classes[nearest] != items.predicted[rows, None], axis=1)
        return np.asarray(logit((against + 1) / (count + 2)))

    doubt = logit(np.clip(1 - items.confidence, 1e-4, 1 - 1e-4))
    signals = np.column_stack([doubt, chunked(len(items), disagreement, 512)])
    signals = ((signals - lens.centre) / lens.spread).astype(np.float32)
    return Description(vectors, signals, items.predicted)
