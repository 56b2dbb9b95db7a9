"""Matches the ids in a file to the dataset's items, however the two spell them."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from backend.datasets.readers import columns, limits
from backend.datasets.readers.files import quoted, some
from backend.datasets.readers.tables import Block, Table
from discovery import pictures
from discovery.arrays import Bools, Ints
from discovery.errors import InputError


def canonical_id(id: str) -> str:
    """One spelling for the accents of macOS and the backslashes of Windows."""
    return unicodedata.normalize("NFC", id).replace("\\", "/").removeprefix("./")


def without_picture_suffix(id: str) -> str:
    stem, _, suffix = id.rpartition(".")
    return stem if f".{suffix.lower()}" in pictures.SUFFIXES else id


class ItemIndex:
    """The dataset's ids, in item order.

    `skipped` are files of the source that did not become items. Other files may still name them.
    """

    def __init__(self, ids: Sequence[str], skipped: Sequence[str] = ()) -> None:
        self.ids = ids
        self._known = [*ids, *skipped]
        self._positions = {canonical_id(id): at for at, id in enumerate(self._known)}

    def __len__(self) -> int:
        return len(self.ids)

    def missing(self, found: Bools) -> tuple[str, ...]:
        return tuple(self.ids[at] for at in np.flatnonzero(~found).tolist())

    def candidates(self, id: str) -> list[int]:
        """The positions that an id may mean; those from `len(self)` on are skipped files.

        A picture may be named with more or fewer leading folders, in other letter case, or
        without its extension.
        """
        if (at := self._positions.get(id)) is not None:
            return [at]
        id = canonical_id(id)
        # pandas writes 7 as 7.0 once a column has held a gap.
        whole = id.removesuffix(".0")
        for spelling in (id, whole, f"{whole}.0") if whole.isdecimal() else (id,):
            if (at := self._positions.get(spelling)) is not None:
                return [at]
        id = id.casefold()
        if found := self._picture_endings.get(id):
            return found
        for ending in _endings(id):
            found = [
                at
                for at in self._picture_endings.get(ending, ())
                if self._known[at].count("/") == ending.count("/")
            ]
            if found:
                return found
        return []

    @cached_property
    def _picture_endings(self) -> dict[str, list[int]]:
        endings: dict[str, list[int]] = {}
        for id, at in self._positions.items():
            stem = without_picture_suffix(id)
            if stem != id:
                for ending in (*_endings(id.casefold()), *_endings(stem.casefold())):
                    endings.setdefault(ending, []).append(at)
        return endings

    def id_column(self, table: Table) -> int:
        """Of several likely columns, such as `id` and `filename`, the one that names items."""
        likely = table.matching(columns.ID)
        if len(likely) < 2:
            return table.id_column()
        return max(likely, key=lambda c: sum(map(bool, map(self.candidates, table.first.texts(c)))))


def _endings(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.partition("/")[2]


class Matcher:
    """Follows one file through the index, so that each item is named at most once."""

    def __init__(self, index: ItemIndex) -> None:
        self._index = index
        self._seen = bytearray(len(index))

    @property
    def found(self) -> Bools:
        return np.array(self._seen, dtype=bool)

    def match(
        self, ids: Sequence[str], error: Callable[[int, str], InputError]
    ) -> tuple[Ints, Bools]:
        """The items' positions, and which of `ids` they belong to: all but the skipped files."""
        index, seen, count = self._index, self._seen, len(self._index)
        positions = []
        for at, id in enumerate(ids):
            found = index.candidates(id)
            if len(found) != 1:
                raise error(at, self._no_single_item(id, found))
            position = found[0]
            if position < count:
                if seen[position]:
                    raise error(at, f"the item {quoted(index.ids[position])} is named twice.")
                seen[position] = True
            positions.append(position)
        matched = np.array(positions, dtype=np.int64)
        return matched[matched < count], matched < count

    def match_block(self, block: Block, column: int) -> tuple[Ints, Bools]:
        return self.match(block.filled(column, "id", limits.MAX_ID_LENGTH), block.error)

    def _no_single_item(self, id: str, found: list[int]) -> str:
        ids = self._index.ids
        if not found:
            return f"no item has the id {quoted(id)}. The items are {some(ids, 3)}."
        items = [ids[at] for at in found if at < len(ids)]
        return f"{quoted(id)} fits more than one file, such as {some(items, 3)}. Give its path."
