"""Streams the rows of a CSV, TSV, JSON Lines or XLSX file as text, numbered as an editor does."""

import csv
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import chardet
import openpyxl
from pydantic_core import from_json

from backend.datasets.readers import limits
from backend.datasets.readers.files import check_size, open_archive, reading
from discovery.errors import InputError

Row = tuple[int, list[str]]
Rows = Generator[Row, None, None]

_JSON_LINES = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (".xlsx", ".xlsm")
_SEPARATED = (".csv", ".tsv", ".tab", ".txt", "")
SUFFIXES = (*_JSON_LINES, *_WORKBOOKS, *_SEPARATED)

# Unicode, and what Excel's plain "CSV" is in most of the world. With every code page to choose
# from, a lone "é" is often taken for some other letter.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030", "cp932", "cp949"),
)
# Above the limit on texts, so that a long text gets that limit's message.
csv.field_size_limit(10 * limits.MAX_TEXT_LENGTH)


@dataclass(frozen=True)
class Reading:
    """One way to read a file: with one of the separators, or from one of the sheets."""

    rows: Callable[[], Rows]
    notices: tuple[str, ...] = ()


def readings(path: Path) -> list[Reading]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"{path.name} is not a kind of table that can be read. "
            "Save it as CSV, TSV, JSON Lines (.jsonl) or XLSX."
        )
    with reading(path):
        if suffix in _WORKBOOKS:
            return _sheets(path)
        encoding = encoding_of(path, limits.MAX_TABLE_BYTES)
    notices: tuple[str, ...] = ()
    if not encoding.startswith(("utf", "ascii")):
        notices = (f"{path.name} was read as {encoding}. If letters look wrong, save it as UTF-8.",)
    if suffix in _JSON_LINES:
        return [Reading(partial(_json_rows, path, encoding), notices)]
    return [Reading(partial(_csv_rows, path, encoding, each), notices) for each in ",\t;|"]


def encoding_of(path: Path, limit: int) -> str:
    check_size(path, limit)
    data = path.read_bytes()
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path.name} is not plain text. Save it again, as UTF-8.")
    return encoding.lower()


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with reading(path), path.open(encoding=encoding) as file:
        try:
            for line in file:
                # Fixed-width exports pad with NUL, which databases cannot store.
                yield line.replace("\0", "")
        except UnicodeError as error:
            raise InputError(
                f"{path.name} is not {encoding} throughout. Save it again, as UTF-8."
            ) from error


def _csv_rows(path: Path, encoding: str, separator: str) -> Rows:
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True, strict=True)
    reader = parse(_lines(path, encoding))
    if separator == "\t":
        # Spreadsheets quote a TSV as they do a CSV, but scripts write its quotes as plain text.
        unquoted = parse(_lines(path, encoding), quoting=csv.QUOTE_NONE)
        first_lines = "".join(islice(_lines(path, encoding), 100))
        try:
            if "\t" in first_lines:
                deque(parse(_lines(path, encoding)), maxlen=0)
        except csv.Error:
            reader = unquoted
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path.name}, row {line}: a quoted value is not closed properly, or is too long "
            f'({error}). Inside quotes, write a quote as "".'
        ) from error


def _json_rows(path: Path, encoding: str) -> Rows:
    """The keys of the first thousand records serve as the header."""
    names = list({key: 0 for _, record in islice(_records(path, encoding), 1000) for key in record})
    yield 0, names
    for line, record in _records(path, encoding):
        yield line, [record.get(name, "") for name in names]


def _records(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in enumerate(_lines(path, encoding), 1):
        if line.isspace():
            continue
        record = None
        with suppress(ValueError):
            record = from_json(line)
        if not isinstance(record, dict):
            raise InputError(
                f"{path.name}, row {number}: this is not a whole, valid JSON object. "
                "JSON Lines has one {...} on each line."
            )
        yield number, _flattened(record)


def _flattened(record: dict[str, object]) -> dict[str, str]:
    """A list or an object, such as a vector or the probabilities, becomes a column per value."""
    cells = {}
    for key, value in record.items():
        if isinstance(value, dict | list):
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            cells.update({f"{key}.{part}": _text(inner) for part, inner in parts})
        else:
            cells[key] = _text(value)
    return cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\0", "")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _sheets(path: Path) -> list[Reading]:
    open_archive(path, limits.MAX_TABLE_BYTES).close()
    with closing(_workbook(path)) as workbook:
        names = [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    several = len(names) > 1
    return [
        Reading(
            partial(_sheet_rows, path, name),
            (f"Of the sheets in {path.name}, only {name!r} was read.",) if several else (),
        )
        for name in names
    ]


def _workbook(path: Path) -> openpyxl.Workbook:
    try:
        # It warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)
    except Exception as error:  # openpyxl lets its parsers' many exceptions through.
        raise InputError(f"{path.name} is not a workbook that can be read ({error}).") from error


def _sheet_rows(path: Path, name: str) -> Rows:
    with closing(_workbook(path)) as workbook:
        sheet = workbook[name]
        # Some programs record a wrong size, which would cut the rows short.
        sheet.reset_dimensions()
        try:
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, [_text(value) for value in values]
        except Exception as error:
            raise InputError(f"{path.name}: sheet {name!r} is damaged ({error}).") from error
