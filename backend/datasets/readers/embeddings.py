"""Reads embeddings from a `.npz` file or a table, holding the vectors in memory only once."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from backend.datasets.readers import columns, limits
from backend.datasets.readers.files import open_archive, quoted, reading, some
from backend.datasets.readers.index import ItemIndex, Matcher
from backend.datasets.readers.tables import open_table
from discovery.arrays import Floats
from discovery.errors import InputError

_VALUES_PER_READ = 1_000_000
# These would hand the truth, or the row order, to the search as if it were a feature.
_NOT_A_DIMENSION = (*columns.ID, *columns.LABEL, *columns.PREDICTION, "confidence")
_HOW_TO_SAVE = "Save it with numpy.savez(path, ids=list(ids), vectors=vectors)."


@dataclass(frozen=True)
class Embeddings:
    """float32 (items, dimensions), as given. An item with no vector has zeros."""

    vectors: Floats
    missing: tuple[str, ...]
    notices: tuple[str, ...] = ()


def read_embeddings(path: Path, index: ItemIndex) -> Embeddings:
    if path.suffix.lower() == ".npy":
        raise InputError(f"{path.name} has no ids to say whose vectors these are. {_HOW_TO_SAVE}")
    if path.suffix.lower() != ".npz":
        return _from_table(path, index)
    with reading(path), open_archive(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        if not {"ids.npy", "vectors.npy"} <= set(archive.namelist()):
            raise InputError(
                f"{path.name} needs the arrays `ids` and `vectors`, and has {some(names)}. "
                + _HOW_TO_SAVE
            )
        try:
            return _from_arrays(path.name, archive, index)
        except ValueError as error:
            raise InputError(f"{path.name} is damaged ({error}).") from error


def _from_table(path: Path, index: ItemIndex) -> Embeddings:
    table = open_table(path, columns.ID)
    id_column = index.id_column(table)
    wanted = table.numeric_columns(but={id_column, *table.matching(_NOT_A_DIMENSION)})
    if not wanted:
        raise table.lacks("columns of numbers")
    vectors = _allocate(table.name, len(index), len(wanted))
    matcher = Matcher(index)
    for block in table.blocks():
        items, kept = matcher.match_block(block, id_column)
        values = _single_precision(block.numbers(wanted))
        if not np.isfinite(values).all():
            raise block.error(
                int(np.isfinite(values).all(axis=1).argmin()), "a value is too large."
            )
        vectors[items] = values[kept]
    unused = [name for at, name in enumerate(table.header) if at not in {id_column, *wanted}]
    notices = table.reading.notices
    if any(unused):
        notices += (f"{table.name}: left out of the embeddings: {some(unused)}.",)
    return Embeddings(vectors, index.missing(matcher.found), notices)


def _from_arrays(name: str, archive: zipfile.ZipFile, index: ItemIndex) -> Embeddings:
    with archive.open("ids.npy") as file:
        ids = _read_ids(name, file)
    matcher = Matcher(index)
    items, kept = matcher.match(ids, lambda at, cause: InputError(f"{name}, ids[{at}]: {cause}"))
    targets = np.full(len(ids), -1)
    targets[kept] = items
    with archive.open("vectors.npy") as file:
        shape, by_column, dtype = _read_header(file)
        if dtype.kind not in "fiub" or len(shape) != 2 or shape[0] != len(ids):
            raise InputError(
                f"{name}: `vectors` must be numbers, one row for each of the {len(ids):,} ids, "
                f"but is {dtype.name} of shape {shape}."
            )
        vectors = _allocate(name, len(index), shape[1])
        for rows, dimensions, values in _pieces(file, shape[0], shape[1], by_column, dtype):
            finite = np.isfinite(values).all(axis=1)
            if not finite.all():
                at = rows.start + int(finite.argmin())
                raise InputError(
                    f"{name}, vectors[{at}]: the vector of {quoted(ids[at])} holds NaN, infinity "
                    "or a value that is too large."
                )
            vectors[targets[rows][kept[rows]], dimensions] = values[kept[rows]]
    return Embeddings(vectors, index.missing(matcher.found))


def _read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    if npy.read_magic(file) == (1, 0):
        return npy.read_array_header_1_0(file)
    return npy.read_array_header_2_0(file)


def _read_ids(name: str, file: IO[bytes]) -> list[str]:
    shape, _, dtype = _read_header(file)
    if dtype.hasobject:
        raise InputError(f"{name}: `ids` is pickled, which is not safe to load. {_HOW_TO_SAVE}")
    if dtype.kind not in "USiu" or len(shape) != 1 or shape[0] < 1:
        raise InputError(f"{name}: `ids` must be a list of texts or whole numbers.")
    if shape[0] > limits.MAX_ROWS:
        raise InputError(f"{name} has more ids than the limit, {limits.MAX_ROWS:,}.")
    ids = np.frombuffer(file.read(shape[0] * dtype.itemsize), dtype, count=shape[0]).tolist()
    return [(id.decode() if isinstance(id, bytes) else str(id)).strip() for id in ids]


def _pieces(
    file: IO[bytes], count: int, width: int, by_column: bool, dtype: np.dtype[Any]
) -> Iterator[tuple[slice, slice, Floats]]:
    """Blocks of the matrix, with the rows and columns they fill. pandas stores it by column."""
    lines, length = (width, count) if by_column else (count, width)
    step = max(_VALUES_PER_READ // length, 1)
    for start in range(0, lines, step):
        part = slice(start, min(start + step, lines))
        data = file.read((part.stop - start) * length * dtype.itemsize)
        values = _single_precision(np.frombuffer(data, dtype).reshape(part.stop - start, length))
        yield (slice(0, count), part, values.T) if by_column else (part, slice(0, width), values)


def _single_precision(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return values.astype(np.float32, copy=False)


def _allocate(name: str, count: int, dimensions: int) -> Floats:
    if not 1 <= dimensions <= limits.MAX_DIMENSIONS:
        raise InputError(
            f"{name} has {dimensions:,} dimensions; the limits are 1 and {limits.MAX_DIMENSIONS:,}."
        )
    return np.zeros((count, dimensions), dtype=np.float32)
