"""The control for masking a concept: the same shapes, of exactly the same area, elsewhere."""

from collections.abc import Sequence

import numpy as np

from discovery.characterize.heat import covered
from discovery.scenes import Box

GRID = 32
# Shifts whose overlap is within this share of the mask's area of the least are all as good.
SLACK = 0.05


def elsewhere(boxes: Sequence[Box], rng: np.random.Generator) -> tuple[Box, ...]:
    """The boxes moved together to where they cover least of their own place.

    What leaves the picture on one side comes back on the other, which keeps the area.
    """
    mask = covered(boxes, GRID, GRID)
    overlaps = np.fft.irfft2(np.abs(np.fft.rfft2(mask)) ** 2, mask.shape).round()
    down, across = rng.choice(np.argwhere(overlaps <= overlaps.min() + SLACK * mask.sum())) / GRID
    return tuple(
        Box(left, top, right, bottom)
        for box in boxes
        for left, right in _wrapped(box.left + float(across), box.right + float(across))
        for top, bottom in _wrapped(box.top + float(down), box.bottom + float(down))
    )


def _wrapped(start: float, end: float) -> list[tuple[float, float]]:
    pieces = [(start, min(end, 1)), (max(start - 1, 0), end - 1)]
    return [(low, high) for low, high in pieces if high - low > 1e-9]


def area(boxes: Sequence[Box]) -> float:
    """The share of the picture that the boxes cover."""
    return float(covered(boxes, GRID, GRID).mean())
