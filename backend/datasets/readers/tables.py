"""Finds a table's header, and hands out its columns in blocks of rows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from backend.datasets.readers import columns, limits
from backend.datasets.readers.files import quoted, some
from backend.datasets.readers.rows import Reading, Row, readings
from discovery.arrays import Floats
from discovery.errors import InputError

_ROWS_ABOVE_HEADER = 50
_CELLS_PER_BLOCK = 20_000
_PANDAS_UNNAMED = re.compile(r"^Unnamed: [\d.]+$")


def parse_number(cell: str) -> float:
    """NaN for anything but a number. A comma is a decimal mark: no value here has thousands."""
    text = unicodedata.normalize("NFKC", cell).strip().lstrip("'")
    text = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return np.nan


@dataclass(frozen=True)
class Block:
    """Some consecutive rows of a table, by column."""

    table: Table
    rows: Sequence[int]
    cells: Sequence[Sequence[str]]

    def error(self, at: int, cause: str) -> InputError:
        return InputError(f"{self.table.name}, row {self.rows[at]}: {cause}")

    def texts(self, column: int) -> list[str]:
        return list(map(str.strip, self.cells[column]))

    def filled(self, column: int, what: str, longest: int) -> list[str]:
        """A column that every row must have."""
        texts = self.texts(column)
        if not all(texts):
            raise self.error(texts.index(""), f"the {what} is empty.")
        if max(map(len, texts)) > longest:
            at = next(at for at, text in enumerate(texts) if len(text) > longest)
            raise self.error(at, f"the {what} is longer than the limit of {longest:,} characters.")
        return texts

    def numbers(self, wanted: Sequence[int]) -> Floats:
        """Finite values, as (rows, columns)."""
        values = np.stack([self._numbers(column) for column in wanted], axis=1)
        if not np.isfinite(values).all():
            at, place = np.argwhere(~np.isfinite(values))[0]
            cell, name = self.cells[wanted[place]][at].strip(), self.table.header[wanted[place]]
            found = f"holds {quoted(cell)}" if cell else "is empty"
            raise self.error(at, f"column {quoted(name)} {found}, and needs a finite number.")
        return values

    def _numbers(self, column: int) -> Floats:
        cells = self.cells[column]
        try:
            values = np.array(cells, dtype=np.float64)
        except ValueError:
            values = np.array([parse_number(cell) for cell in cells])
        return values


@dataclass(frozen=True)
class Table:
    name: str
    header: tuple[str, ...]
    header_row: int
    reading: Reading

    @cached_property
    def _plain_header(self) -> list[str]:
        return [columns.plain(name) for name in self.header]

    def matching(self, names: Sequence[str]) -> list[int]:
        """The columns that have one of these names, in the order of the names."""
        header = self._plain_header
        return [header.index(name) for name in names if name in header]

    def find(self, names: Sequence[str]) -> int | None:
        found = self.matching(names)
        if found and self._plain_header.count(self._plain_header[found[0]]) > 1:
            raise InputError(f"{self.name} has two columns named {quoted(self.header[found[0]])}.")
        return found[0] if found else None

    def require(self, names: Sequence[str], usual_name: str) -> int:
        column = self.find(names)
        if column is None:
            raise self.lacks(f"`{usual_name}` column")
        return column

    def id_column(self) -> int:
        # pandas and R write their row names under an empty heading.
        if not self.header[0] and not self.matching(columns.ID) and self.first.texts(0)[0]:
            return 0
        return self.require(columns.ID, "id")

    def lacks(self, what: str) -> InputError:
        named = [name for name in self.header if name]
        return InputError(f"{self.name} has no {what}. Its header has {some(named, 12)}.")

    def numeric_columns(self, but: Collection[int]) -> list[int]:
        """Named columns with a number near the top; notes and the like are left out."""
        return [
            column
            for column, name in enumerate(self.header)
            if name
            and column not in but
            and not all(np.isnan(parse_number(cell)) for cell in self.first.cells[column])
        ]

    @cached_property
    def first(self) -> Block:
        return next(self.blocks())

    def blocks(self) -> Iterator[Block]:
        """Every row below the header that is not blank; there is at least one."""
        width = len(self.header)
        size = max(_CELLS_PER_BLOCK // width, 20)
        count = 0
        with closing(self.reading.rows()) as rows:
            data = self._data(rows, width)
            while block := list(islice(data, size)):
                count += len(block)
                numbers, cells = zip(*block, strict=True)
                yield Block(self, numbers, list(zip(*cells, strict=True)))
        if not count:
            raise InputError(f"{self.name} has a header but no rows.")

    def _data(self, rows: Iterator[Row], width: int) -> Iterator[Row]:
        for number, cells in rows:
            if number > limits.MAX_ROWS:
                raise InputError(f"{self.name} has more rows than the limit, {limits.MAX_ROWS:,}.")
            if number <= self.header_row or not "".join(cells).strip():
                continue
            if cells[0] == "```":  # The end of a table that was pasted from a chat.
                continue
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise InputError(
                        f"{self.name}, row {number}: there are {len(cells)} values under a header "
                        f"of {width}. Put quotes around any value that holds the separator."
                    )
                cells = (cells + [""] * width)[:width]
            yield number, cells


def open_table(path: Path, *expected: Sequence[str]) -> Table:
    """Takes as the header the top row that names the most of the `expected` columns.

    That one choice settles the separator or the sheet too, and passes over a title.
    """
    groups = [frozenset(names) for names in expected]
    best: Table | None = None
    best_merit = (-1, 0)
    failures = []
    for reading in readings(path):
        top: list[Row] = []
        try:
            with closing(reading.rows()) as rows:
                top.extend(islice(rows, _ROWS_ABOVE_HEADER))
        except InputError as failure:  # Expected, with the wrong separator.
            failures.append(failure)
        for number, cells in top:
            header = [_PANDAS_UNNAMED.sub("", cell.strip()) for cell in cells]
            while header and not header[-1]:
                header.pop()
            names = {columns.plain(name) for name in header if len(name) < 50}
            merit = (sum(not names.isdisjoint(group) for group in groups), len(header))
            if header and merit > best_merit:
                best, best_merit = Table(path.name, tuple(header), number, reading), merit
    if best is None:
        raise failures[0] if failures else InputError(f"{path.name} is empty.")
    if len(best.header) > limits.MAX_COLUMNS:
        raise InputError(f"{path.name} has more columns than the limit, {limits.MAX_COLUMNS:,}.")
    return best
