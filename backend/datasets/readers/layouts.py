"""The two layouts of a table of predictions, and the checks on their numbers."""

import re

import numpy as np

from backend.datasets.readers import columns, limits
from backend.datasets.readers.classes import ClassCoder
from backend.datasets.readers.files import quoted, some
from backend.datasets.readers.tables import Block, Table, parse_number
from discovery.arrays import Floats, Ints
from discovery.classes import class_key
from discovery.errors import InputError

_WORD = r"(?:probabilities|probability|probas?|probs?|scores?|confidence|conf|p)"
# `p_cat`, `prob.cat`, `P(cat)`, `p0`, `cat_prob`
_MARKED_AS_PROBABILITY = re.compile(
    rf"{_WORD}[ _.:-]+(.+)|{_WORD}[(\[](.+)[)\]]|{_WORD}(\d+)|(.+?)[ _.]{_WORD}", re.IGNORECASE
)
_NOT_A_CLASS = ("id", "index", "idx", "label", "confidence", *columns.TRUE_LABEL)
ROUNDING = 1e-4


def carries_predictions(table: Table) -> bool:
    """Whether a table of items also has, or tries to have, predictions."""
    if table.matching(columns.PREDICTION):
        return True
    by_class = _class_columns(table, {table.id_column()})
    # Columns of only 0 and 1 are true labels, one to a column.
    graded = any(0 < parse_number(cell) < 1 for at in by_class for cell in table.first.cells[at])
    return graded and _add_up(table, by_class)


def layout_of(table: Table, id_column: int) -> "WithConfidence | PerClass":
    prediction, confidence = table.find(columns.PREDICTION), table.find(columns.CONFIDENCE)
    if prediction is None and confidence is not None:
        # Hugging Face's pipelines give `label` and `score`.
        prediction = table.find(columns.ANY_LABEL)
    if prediction is not None and confidence is not None:
        # Columns for the same classes say more: they include those that are never predicted.
        by_class = _class_columns(table, {id_column, prediction, confidence})
        stated = set(map(class_key, set(table.first.texts(prediction))))
        if stated <= set(map(class_key, by_class.values())) and _add_up(table, by_class):
            return PerClass(table, by_class, prediction)
        return WithConfidence(prediction, confidence)
    by_class = _class_columns(table, {id_column})
    if len(by_class) > 1:
        return PerClass(table, by_class, prediction)
    lacking = "prediction" if prediction is None else "confidence"
    raise table.lacks(f"`{lacking}` column, nor a probability column for each class")


def _add_up(table: Table, by_class: dict[int, str]) -> bool:
    """Whether most of the first rows look like probabilities."""
    totals = [
        sum(parse_number(table.first.cells[column][at]) for column in by_class)
        for at in range(min(len(table.first.rows), 20))
    ]
    return len(by_class) > 1 and bool(np.mean(np.isclose(totals, 1, atol=0.05)) >= 0.5)


def _class_columns(table: Table, taken: set[int]) -> dict[int, str]:
    """The columns that may each hold one class's probability, with that class's name."""
    taken = {*taken, *table.matching((*_NOT_A_CLASS, *columns.PREDICTION))}
    marked = {
        column: match[match.lastindex or 0]
        for column, heading in enumerate(table.header)
        if column not in taken and (match := _MARKED_AS_PROBABILITY.fullmatch(heading))
    }
    if len(marked) > 1:
        return marked
    return {column: table.header[column] for column in table.numeric_columns(but=taken)}


class WithConfidence:
    def __init__(self, prediction_column: int, confidence_column: int) -> None:
        self.prediction_column, self._confidence_column = prediction_column, confidence_column
        self._coder = ClassCoder()
        self.names = self._coder.names

    def read(self, block: Block) -> tuple[Ints, Floats]:
        block.filled(self.prediction_column, "prediction", limits.MAX_NAME_LENGTH)
        column = self._confidence_column
        values = block.numbers([column])[:, 0]
        if columns.is_percent(block.table.header[column]):
            values /= [1 if "%" in cell else 100 for cell in block.cells[column]]
        if (wrong := np.flatnonzero((values < 0) | (values > 1 + ROUNDING))).size:
            raise block.error(
                wrong[0],
                f"the confidence {quoted(block.texts(column)[wrong[0]])} is not a probability "
                "between 0 and 1. Apply softmax to logits, and write percentages with % in the "
                "value or in the heading.",
            )
        return self._coder.codes(block, self.prediction_column), values.clip(0, 1)


class PerClass:
    def __init__(self, table: Table, by_class: dict[int, str], prediction: int | None) -> None:
        if len(by_class) > limits.MAX_CLASSES:
            raise InputError(
                f"{table.name} has more classes than the limit, {limits.MAX_CLASSES:,}."
            )
        self.names = list(by_class.values())
        self._columns, self._prediction_column = list(by_class), prediction
        self._codes = {class_key(name): code for code, name in enumerate(self.names)}
        # Each value may have been rounded to two decimals.
        self._slack = min(0.005 * len(by_class), 0.05) + ROUNDING
        totals = table.first.numbers(self._columns).sum(axis=1)
        self._whole = 100 if np.allclose(totals, 100, rtol=self._slack) else 1

    def read(self, block: Block) -> tuple[Ints, Floats]:
        values = block.numbers(self._columns) / self._whole
        outside = (values < 0) | (values > 1 + ROUNDING)
        totals = values.sum(axis=1)
        if (wrong := np.flatnonzero(outside.any(axis=1) | (abs(totals - 1) > self._slack))).size:
            at = wrong[0]
            if not outside[at].any():
                cause = (
                    f"the probabilities of {some(self.names, 8)} add up to {totals[at]:g}, not 1."
                )
                raise block.error(at, cause)
            column = self._columns[outside[at].argmax()]
            raise block.error(
                at,
                f"{quoted(block.texts(column)[at])} in column {quoted(block.table.header[column])} "
                "is not a probability between 0 and 1. If these are logits, apply softmax first.",
            )
        return self._predicted(block, values), values.clip(0, 1)

    def _predicted(self, block: Block, values: Floats) -> Ints:
        """A stated prediction stands even if it is not the likeliest class: thresholds differ."""
        if self._prediction_column is None:
            return np.asarray(values.argmax(axis=1))
        stated = block.filled(self._prediction_column, "prediction", limits.MAX_NAME_LENGTH)
        codes = {name: self._codes.get(class_key(name), -1) for name in set(stated)}
        predicted = np.array([codes[name] for name in stated])
        if (predicted < 0).any():
            at = int(predicted.argmin())
            raise block.error(
                at,
                f"the prediction {quoted(stated[at])} has no probability column among "
                f"{some(self.names)}. Name those columns as the classes, or add `confidence`.",
            )
        return predicted
