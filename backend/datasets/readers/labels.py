"""Reads true labels, and answers that were gathered elsewhere."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from backend.datasets.readers import columns, limits
from backend.datasets.readers.classes import ClassCoder, Classes, ClassList
from backend.datasets.readers.index import ItemIndex, Matcher
from backend.datasets.readers.tables import open_table
from discovery.arrays import Ints
from discovery.errors import InputError

# How R, pandas, Excel and databases write a missing value.
_GAPS = ("NA", "<NA>", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "\\N")


@dataclass(frozen=True)
class LabelFile:
    """Labels in the file's own classes, until those are reconciled with the others."""

    class_list: ClassList
    # Items with no row, or with a gap for a label.
    missing: tuple[str, ...]
    notices: tuple[str, ...]
    _codes: Ints

    def resolve(self, classes: Classes) -> Ints:
        """Each item's class, or -1."""
        return np.append(classes.positions(self.class_list), -1)[self._codes]


@dataclass(frozen=True)
class Answers:
    """One entry an answer in each array, as a position in the list of the same name."""

    task: Ints
    worker: Ints
    label: Ints
    tasks: tuple[str, ...]
    workers: tuple[str, ...]
    labels: tuple[str, ...]
    notices: tuple[str, ...]


def read_labels(path: Path, index: ItemIndex) -> LabelFile:
    table = open_table(path, columns.ID, columns.LABEL)
    id_column, label_column = index.id_column(table), table.require(columns.LABEL, "label")
    matcher, coder = Matcher(index), ClassCoder(gaps=_GAPS)
    codes = np.full(len(index), -1)
    for block in table.blocks():
        items, kept = matcher.match_block(block, id_column)
        codes[items] = coder.codes(block, label_column)[kept]
    if not coder.names:
        raise InputError(f"{table.name}: the label is empty in every row.")
    class_list = ClassList(table.name, tuple(coder.names), unordered=True)
    return LabelFile(class_list, index.missing(codes >= 0), table.reading.notices, codes)


def read_answers(path: Path) -> Answers:
    table = open_table(path, columns.TASK, columns.WORKER, columns.ANSWER)
    task_column = table.require(columns.TASK, "task")
    worker_column = table.require(columns.WORKER, "worker")
    label_column = table.require(columns.ANSWER, "label")
    tasks: dict[str, int] = {}
    workers: dict[str, int] = {}
    coder = ClassCoder()
    parts = []
    for block in table.blocks():
        block.filled(label_column, "label", limits.MAX_NAME_LENGTH)
        task = _numbered(block.filled(task_column, "task", limits.MAX_ID_LENGTH), tasks)
        worker = _numbered(block.filled(worker_column, "worker", limits.MAX_ID_LENGTH), workers)
        parts.append(np.stack([task, worker, coder.codes(block, label_column)]))
    task, worker, label = np.concatenate(parts, axis=1)
    return Answers(
        task, worker, label, tuple(tasks), tuple(workers), tuple(coder.names), table.reading.notices
    )


def _numbered(names: list[str], numbers: dict[str, int]) -> Ints:
    composed = (unicodedata.normalize("NFC", name) for name in names)
    return np.array([numbers.setdefault(name, len(numbers)) for name in composed], dtype=np.int64)
