"""Reads the classes file, and settles one list of classes from all the places that name them."""

import difflib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from backend.datasets.readers import columns, limits
from backend.datasets.readers.files import quoted, some
from backend.datasets.readers.tables import Block, open_table
from discovery.arrays import Ints
from discovery.classes import class_key, class_number
from discovery.errors import InputError


@dataclass(frozen=True)
class ClassList:
    """The classes as one file or model names them."""

    origin: str
    names: tuple[str, ...]
    descriptions: tuple[str, ...] = ()
    # The number of each class, where it is stated.
    numbers: tuple[int, ...] = ()
    # A classes file: no other class exists, and the order is meant.
    complete: bool = False
    # The names stand as they happened to appear in a column.
    unordered: bool = False

    @classmethod
    def of_model(cls, origin: str, names: Sequence[str]) -> "ClassList":
        return cls(origin, tuple(names), numbers=tuple(range(len(names))))

    @property
    def keys(self) -> list[str]:
        return [class_key(name) for name in self.names]


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    descriptions: tuple[str, ...]
    notices: tuple[str, ...]
    _positions: dict[str, int]

    def positions(self, given: ClassList) -> Ints:
        """Where each class of a list that was reconciled stands among `names`."""
        return np.array([self._positions[key] for key in given.keys], dtype=np.int64)


class ClassCoder:
    """Numbers the classes in a column as they appear, keeping the first spelling of each."""

    def __init__(self, gaps: Sequence[str] = ()) -> None:
        self.names: list[str] = []
        self._by_key: dict[str, int] = {}
        self._by_spelling = dict.fromkeys(("", *gaps), -1)

    def codes(self, block: Block, column: int) -> Ints:
        """-1 for an empty cell, or one of the `gaps`."""
        cells = block.texts(column)
        for cell in dict.fromkeys(cells):
            if cell in self._by_spelling:
                continue
            code = self._by_key.setdefault(class_key(cell), len(self.names))
            self._by_spelling[cell] = code
            if code == len(self.names):
                self.names.append(" ".join(unicodedata.normalize("NFC", cell).split()))
            if problem := self._problem(cell):
                raise block.error(cells.index(cell), problem)
        return np.array([self._by_spelling[cell] for cell in cells], dtype=np.int64)

    def _problem(self, name: str) -> str | None:
        if len(name) > limits.MAX_NAME_LENGTH:
            return f"a class name is longer than the limit of {limits.MAX_NAME_LENGTH} characters."
        if len(self.names) > limits.MAX_CLASSES:
            return f"there are more classes than the limit, {limits.MAX_CLASSES:,}."
        return None


def read_classes(path: Path) -> ClassList:
    """A table of `name`, with or without `description` and a column of class numbers."""
    table = open_table(path, columns.CLASS_NAME, columns.DESCRIPTION, columns.CLASS_NUMBER)
    name_column = table.require(columns.CLASS_NAME, "name")
    description_column = table.find(columns.DESCRIPTION)
    number_columns = [
        column
        for column in table.matching(columns.CLASS_NUMBER)
        if column != name_column and _numbers(table.first.texts(column)[:1])
    ]
    coder = ClassCoder()
    descriptions: list[str] = []
    numbers: list[int] = []
    for block in table.blocks():
        names = block.filled(name_column, "name", limits.MAX_NAME_LENGTH)
        listed = len(coder.names)
        for at, code in enumerate(coder.codes(block, name_column)):
            if code != listed + at:
                raise block.error(at, f"the class {quoted(names[at])} is listed twice.")
        if description_column is not None:
            descriptions += block.texts(description_column)
        for at, cell in enumerate(block.texts(number_columns[0]) if number_columns else ()):
            number = _numbers([cell])
            if not number or number[0] in numbers:
                raise block.error(at, f"{quoted(cell)} is not a whole number of its own.")
            numbers += number
    return ClassList(path.name, tuple(coder.names), tuple(descriptions), tuple(numbers), True)


def reconcile_classes(*lists: ClassList) -> Classes:
    """One list from several. The earlier a list is given, the more its spelling and order count."""
    named = [each for each in lists if each.names and not _numbers(each.names)]
    named_keys = {key for each in named for key in each.keys}
    numeric: list[ClassList] = []
    for each in lists:
        if each.names and _numbers(each.names):
            # Beside "1", "2" and "other", a file with only "1" and "2" uses names too.
            (named if named_keys.issuperset(each.keys) else numeric).append(each)
    deciding = named or numeric
    _check_agreement(deciding)

    spellings: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    for each in deciding:
        pairs = list(zip(each.keys, each.names, strict=True))
        if each.unordered:
            pairs.sort(key=lambda pair: (_numbers([pair[0]]), pair[0]))
        for key, name in pairs:
            spellings.setdefault(key, name if named else key)
        descriptions |= dict(zip(each.keys, each.descriptions, strict=False))
    if len(spellings) > limits.MAX_CLASSES:
        origins = " and ".join(each.origin for each in deciding)
        raise InputError(f"{origins}: more classes than the limit, {limits.MAX_CLASSES:,}.")

    positions = {key: at for at, key in enumerate(spellings)}
    notices: tuple[str, ...] = ()
    if named and numeric:
        meanings, key_list = _meanings(numeric, named)
        positions |= {str(number): positions[key] for number, key in meanings.items()}
        number, key = next(iter(meanings.items()))
        notices = (
            f"Class numbers were matched to the names in {key_list.origin}: "
            f"{number} is {quoted(spellings[key])}, and so on.",
        )
    described = tuple(descriptions.get(key, "") for key in spellings)
    return Classes(tuple(spellings.values()), described, notices, positions)


def _numbers(names: Sequence[str]) -> list[int]:
    """Empty unless every name is a number."""
    numbers = [number for name in names if (number := class_number(name)) is not None]
    return numbers if len(numbers) == len(names) else []


def _check_agreement(lists: Sequence[ClassList]) -> None:
    """Two spellings taken for two classes would turn every right prediction into an error."""
    for each in lists:
        if len(set(each.keys)) < len(each.keys):
            twice = next(n for n in each.names if each.keys.count(class_key(n)) > 1)
            raise InputError(f"{each.origin} has two classes named {quoted(twice)}.")
    if complete := next((each for each in lists if each.complete), None):
        for each in lists:
            _check_listed(each, complete)
        return
    for at, each in enumerate(lists[1:], 1):
        earlier = {key: None for other in lists[:at] for key in other.keys}
        apart = min(len(earlier), len(each.names)) > 1 and earlier.keys().isdisjoint(each.keys)
        mine, theirs = sorted(_numbers(each.names)), sorted(_numbers(list(earlier)))
        shifted = len(mine) == len(theirs) > 1 and {
            ours - other for ours, other in zip(mine, theirs, strict=True)
        } in ({1}, {-1})
        if apart or shifted:
            raise InputError(
                f"{each.origin} has the classes {some(each.names)}, but {lists[0].origin} has "
                f"{some(lists[0].names)}. Write them the same way in both. If they really are "
                "different classes, list them all in a classes file."
            )


def _check_listed(given: ClassList, complete: ClassList) -> None:
    listed = dict(zip(complete.keys, complete.names, strict=True))
    for key, name in zip(given.keys, given.names, strict=True):
        if key not in listed:
            close = difflib.get_close_matches(key, listed, n=1)
            hint = f" Is it {quoted(listed[close[0]])}?" if close else ""
            raise InputError(
                f"{given.origin} has the class {quoted(name)}, which {complete.origin} does not "
                f"list.{hint}"
            )


def _meanings(
    numeric: Sequence[ClassList], named: Sequence[ClassList]
) -> tuple[dict[int, str], ClassList]:
    """The key of the class that each number stands for, and the list that says so."""
    used = {number for each in numeric for number in _numbers(each.names)}
    mismatch = (
        f"{numeric[0].origin} has classes as numbers ({some(numeric[0].names)}), but "
        f"{named[0].origin} has them as names ({some(named[0].names)})"
    )
    fix = "Give a classes file with the columns `id` and `name`."
    stated = [each for each in named if each.numbers]
    ordered = [each for each in named if each.complete]
    if stated:
        key_list = stated[0]
        meanings = dict(zip(key_list.numbers, key_list.keys, strict=True))
    elif ordered:
        key_list = ordered[0]
        count = len(key_list.names)
        if 0 not in used and count not in used and used <= set(range(count)):
            raise InputError(f"{mismatch}, and the numbers may start at 0 or at 1. {fix}")
        meanings = dict(enumerate(key_list.keys, 0 if 0 in used else 1))
    else:
        raise InputError(f"{mismatch}, and nothing says which is which. {fix}")
    for other in stated[1:]:
        if dict(zip(other.numbers, other.keys, strict=True)) != meanings:
            raise InputError(
                f"{mismatch}, and {key_list.origin} and {other.origin} number them differently."
            )
    if unknown := used - meanings.keys():
        raise InputError(f"{mismatch}, and {key_list.origin} has no class {min(unknown)}. {fix}")
    return meanings, key_list
