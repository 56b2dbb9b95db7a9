"""Reads heat maps: 2-D floats in [0, 1] over the upright picture, of any resolution."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from discovery.arrays import Bools, Floats
from discovery.scenes import Box

MOST_REGIONS = 4
# A region starts this far up from the map's mean to its peak.
HOT = 0.5
# A region with less than this share of the hottest one's heat is a speck.
FAINTEST = 0.1
# Of the picture's side. A smaller box is hard to see and to grab.
SMALLEST_SIDE = 0.08


def hot_regions(heat: Floats) -> list[Box]:
    """Boxes round the highlighted areas, hottest first. A flat map has none."""
    heat = np.asarray(heat, np.float64)
    if not np.ptp(heat):
        return []
    regions, count = ndimage.label(heat > heat.mean() + HOT * (heat.max() - heat.mean()))
    totals = ndimage.sum_labels(heat, regions, np.arange(1, count + 1))
    spans = ndimage.find_objects(regions)
    boxes = []
    for region in np.argsort(-totals, kind="stable")[:MOST_REGIONS]:
        if totals[region] >= FAINTEST * totals.max():
            (top, bottom), (left, right) = map(_side, spans[region], heat.shape)
            boxes.append(Box(left, top, right, bottom))
    return boxes


def _side(span: slice, length: int) -> tuple[float, float]:
    size = max((span.stop - span.start) / length, SMALLEST_SIDE)
    start = min(max((span.start + span.stop) / (2 * length) - size / 2, 0), 1 - size)
    return start, min(start + size, 1)


def covered(boxes: Iterable[Box], height: int, width: int) -> Bools:
    mask = np.zeros((height, width), bool)
    for box in boxes:
        mask[box.pixels(height, width)] = True
    return mask


def is_cold(heat: Floats, boxes: Iterable[Box]) -> bool:
    """Whether the heat inside the boxes is below the picture's mean."""
    return bool(heat[covered(boxes, *heat.shape)].mean(dtype=float) < heat.mean(dtype=float))
