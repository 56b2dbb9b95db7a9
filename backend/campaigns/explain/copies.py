"""Tells which of a campaign's items are copies, by reading their texts or pictures."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from backend.campaigns.state import State
from backend.datasets.computed import Computation
from backend.datasets.contents import images_of, items_at
from backend.datasets.models import Dataset, Item
from discovery.characterize import copies

_THUMBNAILS = Computation.of("thumbnail", copies.THUMBNAIL_SIDE)


def originals(state: State, rows: Sequence[int]) -> list[int]:
    """Those pool rows that copy no earlier one among them."""
    dataset = state.campaign.dataset
    items = items_at(dataset, state.positions[list(rows)])

    def thumbnails(missing: Sequence[Item]) -> list[object]:
        return [copies.thumbnail(*images_of(dataset, [item])).tobytes().hex() for item in missing]

    if dataset.kind == Dataset.Kind.TEXTS:
        repeated = copies.repeated_texts([item.text for item in items])
    else:
        stored = _THUMBNAILS.values(items, thumbnails)
        repeated = copies.repeated_pictures(
            [np.frombuffer(bytes.fromhex(stored[item.digest]), np.uint8) for item in items]
        )
    return list(compress(rows, ~repeated))
