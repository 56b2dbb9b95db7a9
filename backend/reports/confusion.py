"""The labelled pool items, counted by label and prediction."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from backend.campaigns.results import SPECIAL_LABELS, Results
from discovery.search.evidence import NONE_OF_THESE

MOST_CLASSES = 12
SHADES = 4
OTHERS = "other classes"


@dataclass(frozen=True)
class Cell:
    count: int
    right: bool
    # From 0 to SHADES, by how many errors it holds.
    shade: int
    # Empty where the cell gathers several classes.
    label: str
    prediction: str


@dataclass(frozen=True)
class Confusion:
    predictions: list[str]
    # A label's name, and its cells.
    rows: list[tuple[str, list[Cell]]]
    folded: bool


def confusion_of(results: Results) -> Confusion | None:
    """Beyond MOST_CLASSES, those in the fewest errors share a row and a column of errors only."""
    if not results.known.any():
        return None
    size, errors = len(results.classes), results.errors
    involved = np.concatenate([results.labels[errors], results.predicted[errors]])
    weights = np.bincount(involved[involved >= 0], minlength=size)
    kept = np.sort(np.argsort(-weights, kind="stable")[:MOST_CLASSES])
    other, none = len(kept), len(kept) + 1
    # One entry longer than the classes, since NONE_OF_THESE is -1.
    places = np.full(size + 1, other)
    places[kept], places[NONE_OF_THESE] = np.arange(other), none
    labels = places[results.labels[results.known]]
    predicted = places[results.predicted[results.known]]
    counted = errors[results.known] | (labels != other)
    counts = np.zeros((none + 1, other + 1), int)
    np.add.at(counts, (labels[counted], predicted[counted]), 1)

    names = [*(results.classes[at] for at in kept), "", SPECIAL_LABELS[NONE_OF_THESE]]
    columns = [at for at in range(other + 1) if at < other or counts[:, at].any()]
    right = np.eye(*counts.shape, dtype=bool)
    right[other, other] = False
    most = max(int(counts[~right].max()), 1)

    def cell(row: int, column: int) -> Cell:
        count, is_right = int(counts[row, column]), bool(right[row, column])
        shade = 0 if is_right else ceil(SHADES * count / most)
        return Cell(count, is_right, shade, names[row], names[column])

    rows = [
        (name or OTHERS, [cell(row, column) for column in columns])
        for row, name in enumerate(names)
        if row < other or counts[row].any()
    ]
    return Confusion([names[at] or OTHERS for at in columns], rows, size > MOST_CLASSES)
