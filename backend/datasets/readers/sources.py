"""Reads SOURCE: the pictures, the texts or the bare ids that become a dataset's items."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from backend.datasets.readers import columns, limits, rows
from backend.datasets.readers.files import quoted
from backend.datasets.readers.folders import PictureFiles, list_pictures
from backend.datasets.readers.index import canonical_id
from backend.datasets.readers.layouts import carries_predictions
from backend.datasets.readers.tables import Table, open_table
from discovery.errors import InputError


@dataclass(frozen=True)
class ItemTable:
    """A table whose every row has been checked. Its texts stay on disk until they are asked for."""

    ids: list[str]
    # If so, the same file can be given to `read_predictions`.
    has_predictions: bool
    # The heading of a column that seems to hold true labels. It is not read here.
    label_column: str | None
    notices: tuple[str, ...]
    _table: Table
    _text_column: int | None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def has_texts(self) -> bool:
        return self._text_column is not None

    def texts(self) -> Iterator[str]:
        """In the order of `ids`; nothing for a table of ids alone."""
        if self._text_column is not None:
            for block in self._table.blocks():
                for text in block.texts(self._text_column):
                    yield unicodedata.normalize("NFC", text)


def open_source(path: Path) -> PictureFiles | ItemTable:
    if path.is_dir() or path.suffix.lower() == ".zip":
        return list_pictures(path)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.suffix.lower() not in rows.SUFFIXES:
        raise InputError(
            f"{path.name} is neither a folder or ZIP of pictures, nor a table "
            "(CSV, TSV, JSON Lines or XLSX)."
        )
    table = open_table(path, columns.ID, columns.TEXT, columns.PREDICTION, columns.LABEL)
    text_column = table.find(columns.TEXT)
    labels = table.matching(columns.LABEL)
    notices = table.reading.notices
    if text_column is None and len(table.header) > 1:
        notices += (f"{table.lacks('`text` column')} It was read as a list of ids.",)
    return ItemTable(
        ids=_checked_ids(table, text_column),
        has_predictions=carries_predictions(table),
        label_column=table.header[labels[0]] if labels else None,
        notices=notices,
        _table=table,
        _text_column=text_column,
    )


def _checked_ids(table: Table, text_column: int | None) -> list[str]:
    id_column = table.id_column()
    first_rows: dict[str, int] = {}
    for block in table.blocks():
        if text_column is not None:
            block.filled(text_column, "text", limits.MAX_TEXT_LENGTH)
        ids = map(canonical_id, block.filled(id_column, "id", limits.MAX_ID_LENGTH))
        for at, (id, row) in enumerate(zip(ids, block.rows, strict=True)):
            if first_rows.setdefault(id, row) != row:
                raise block.error(at, f"the id {quoted(id)} is already in row {first_rows[id]}.")
        if len(first_rows) > limits.MAX_ITEMS:
            raise InputError(f"{table.name} has more items than the limit, {limits.MAX_ITEMS:,}.")
    return list(first_rows)
