"""Reads a folder or ZIP of grey heat maps that are named as the items."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from backend.datasets.readers.folders import PictureFiles, list_pictures
from backend.datasets.readers.index import ItemIndex, without_picture_suffix
from backend.datasets.readers.understanding import Reading
from discovery import pictures
from discovery.arrays import Floats
from discovery.errors import InputError

# No region that a person could name is finer than this.
_LONGEST_SIDE = 512
# JPEG leaves a little colour in a grey picture.
_GREY_TOLERANCE = 12


@dataclass(frozen=True)
class HeatMapFiles:
    """Iterating gives each item's position with its map: float32 rows, with a peak of 1."""

    missing: list[str]
    _files: PictureFiles
    _items: dict[str, int]

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[tuple[int, Floats]]:
        for name, read in self._files:
            if name in self._items:
                try:
                    heat = _heat(read())
                except InputError as error:
                    raise InputError(f"{self._files.path.name}, {name}: {error}.") from error
                yield self._items[name], heat


def open_heatmaps(path: Path, index: ItemIndex, reading: Reading) -> HeatMapFiles:
    """The map of `a.jpg` may be `a.jpg`, `a.png` or `a.jpg.png`."""
    files = list_pictures(path, reading, lambda: index.ids)
    ids = [name if index.candidates(name) else without_picture_suffix(name) for name in files.ids]
    items = index.match(
        path.name, ids, lambda at, why: InputError(f"{path.name}, {files.ids[at]}: {why}"), reading
    )
    by_name = {name: at for name, at in zip(files.ids, items.tolist(), strict=True) if at >= 0}
    return HeatMapFiles(index.missing(items), files, by_name)


def _heat(data: bytes) -> Floats:
    picture = pictures.decode(data, at_least=_LONGEST_SIDE)
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    channels = np.asarray(picture)
    if np.ptp(channels, axis=2).max() > _GREY_TOLERANCE:
        raise InputError(
            "the heat map is in colour, so its brightness is not its heat. "
            "Save it in grey, with white for hot"
        )
    heat = channels[:, :, 1].astype(np.float32)
    return heat / max(float(heat.max()), 1.0)
