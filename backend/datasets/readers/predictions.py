"""Reads a classifier's predictions: a class with its confidence, or a probability per class."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from backend.datasets.readers import columns, limits
from backend.datasets.readers.classes import ClassCoder, Classes, ClassList, class_key
from backend.datasets.readers.files import quoted, some
from backend.datasets.readers.index import ItemIndex, Matcher
from backend.datasets.readers.tables import Block, Table, open_table, parse_number
from discovery.arrays import Floats, Ints
from discovery.errors import InputError

_WORD = r"(?:probabilities|probability|probas?|probs?|scores?|confidence|conf|p)"
# `p_cat`, `prob.cat`, `P(cat)`, `p0`, `cat_prob`
_MARKED_AS_PROBABILITY = re.compile(
    rf"{_WORD}[ _.:-]+(.+)|{_WORD}[(\[](.+)[)\]]|{_WORD}(\d+)|(.+?)[ _.]{_WORD}", re.IGNORECASE
)
_NOT_A_CLASS = (
    *columns.ID[:1],
    "index",
    "idx",
    "label",
    *columns.TRUE_LABEL,
    *columns.CONFIDENCE[:1],
)
_ROUNDING = 1e-4
# By chance, two classes' scores fall either side of a cut in about 2 of 2^n tables.
_ROWS_TO_TRUST_A_CUT = 20


@dataclass(frozen=True)
class Predictions:
    """Aligned with the items. An item with no row has class -1 and confidence NaN."""

    predicted: Ints
    confidence: Floats
    # (items, classes), where the file has them.
    probabilities: Floats | None
    missing: tuple[str, ...]
    notices: tuple[str, ...]


@dataclass(frozen=True)
class PredictionFile:
    """Predictions in the file's own classes, until those are reconciled with the others."""

    class_list: ClassList
    _own: Predictions
    _rows: Ints

    def resolve(self, classes: Classes) -> Predictions:
        own, positions = self._own, classes.positions(self.class_list)
        predicted = np.append(positions, -1)[own.predicted]
        if own.probabilities is None:
            confidence, notices = self._confidence_in_prediction(classes, predicted)
            return Predictions(predicted, confidence, None, own.missing, own.notices + notices)
        probabilities = np.zeros((len(predicted), len(classes.names)), dtype=np.float32)
        probabilities[:, positions] = own.probabilities
        return Predictions(predicted, own.confidence, probabilities, own.missing, own.notices)

    def _confidence_in_prediction(
        self, classes: Classes, predicted: Ints
    ) -> tuple[Floats, tuple[str, ...]]:
        """Binary classifiers often report P(class 1) whichever class they predict.

        Then every score of one class lies below every score of the other, and some are under a
        half, which the confidence in the likelier of two classes never is.
        """
        scores, origin = self._own.confidence, self.class_list.origin
        doubtful = np.flatnonzero(scores < 0.5 - _ROUNDING)
        used = np.unique(predicted[predicted >= 0])
        if not doubtful.size or len(used) > 2:
            return scores, ()
        binary = len(classes.names) <= 2
        low_class = predicted[np.nanargmin(scores)]
        low, high = predicted == low_class, (predicted != low_class) & (predicted >= 0)
        cut = scores[high].min() if high.any() else 0.5
        enough = high.any() and np.count_nonzero(predicted >= 0) >= _ROWS_TO_TRUST_A_CUT
        if scores[low].max() <= cut and (binary or enough):
            name = quoted(classes.names[low_class])
            return np.where(low, 1 - scores, scores), (
                f"{origin}: the scores are low wherever the prediction is {name}, so they were "
                f"read as the probability of the other class. The confidence in {name} is 1 minus "
                "the score.",
            )
        if binary:
            at = doubtful[np.argmin(self._rows[doubtful])]
            raise InputError(
                f"{origin}, row {self._rows[at]}: the confidence is {scores[at]:g}, but the "
                "likelier of two classes has at least 0.5. Give the probability of the predicted "
                "class, or one column for each class. If there are more than two classes, list "
                "them in a classes file."
            )
        return scores, ()


def carries_predictions(table: Table) -> bool:
    """Whether a table of items also has, or tries to have, predictions."""
    if table.matching(columns.PREDICTION):
        return True
    by_class = _class_columns(table, table.id_column())
    totals = [
        sum(parse_number(table.first.cells[column][at]) for column in by_class)
        for at in range(min(len(table.first.rows), 20))
    ]
    return len(by_class) > 1 and bool(np.mean(np.isclose(totals, 1, atol=0.05)) >= 0.5)


def read_predictions(path: Path, index: ItemIndex) -> PredictionFile:
    table = open_table(path, columns.ID, columns.PREDICTION, columns.CONFIDENCE)
    id_column = index.id_column(table)
    prediction_column = table.find(columns.PREDICTION)
    confidence_column = table.find(columns.CONFIDENCE)
    by_class = _class_columns(table, id_column)
    notices = table.reading.notices
    if prediction_column is None and confidence_column is not None:
        # Hugging Face's pipelines give `label` and `score`.
        prediction_column = table.find(columns.ANY_LABEL)
        if prediction_column is not None:
            heading = quoted(table.header[prediction_column])
            notices += (f"{table.name}: column {heading} was read as the prediction.",)

    layout: _WithConfidence | _PerClass
    if prediction_column is not None and confidence_column is not None:
        layout = _WithConfidence(prediction_column, confidence_column)
    elif len(by_class) > 1:
        layout = _PerClass(table, by_class, prediction_column)
    elif prediction_column is not None:
        raise table.lacks("`confidence` column, nor a probability column for each class")
    else:
        raise table.lacks("`prediction` column, nor a probability column for each class")

    matcher = Matcher(index)
    predicted, rows = np.full(len(index), -1), np.zeros(len(index), dtype=np.int64)
    confidence = np.full(len(index), np.nan)
    probabilities = None
    if isinstance(layout, _PerClass):
        probabilities = np.zeros((len(index), len(layout.names)), dtype=np.float32)
    for block in table.blocks():
        items, kept = matcher.match_block(block, id_column)
        codes, values = layout.read(block)
        if probabilities is not None:
            probabilities[items] = values[kept]
            values = values[np.arange(len(codes)), codes]
        predicted[items], confidence[items] = codes[kept], values[kept]
        rows[items] = np.array(block.rows)[kept]
    own = Predictions(predicted, confidence, probabilities, index.missing(matcher.found), notices)
    class_list = ClassList(table.name, tuple(layout.names), unordered=probabilities is None)
    return PredictionFile(class_list, own, rows)


def _class_columns(table: Table, id_column: int) -> dict[int, str]:
    """The columns that may each hold one class's probability, with that class's name."""
    taken = {id_column, *table.matching((*_NOT_A_CLASS, *columns.PREDICTION))}
    marked = {
        column: match[match.lastindex or 0]
        for column, heading in enumerate(table.header)
        if column not in taken and (match := _MARKED_AS_PROBABILITY.fullmatch(heading))
    }
    if len(marked) > 1:
        return marked
    return {column: table.header[column] for column in table.numeric_columns(but=taken)}


class _WithConfidence:
    def __init__(self, prediction_column: int, confidence_column: int) -> None:
        self._prediction_column, self._confidence_column = prediction_column, confidence_column
        self._coder = ClassCoder()
        self.names = self._coder.names

    def read(self, block: Block) -> tuple[Ints, Floats]:
        block.filled(self._prediction_column, "prediction", limits.MAX_NAME_LENGTH)
        column = self._confidence_column
        values = block.numbers([column])[:, 0]
        if columns.is_percent(block.table.header[column]):
            values /= [1 if "%" in cell else 100 for cell in block.cells[column]]
        if (wrong := np.flatnonzero((values < 0) | (values > 1 + _ROUNDING))).size:
            raise block.error(
                wrong[0],
                f"the confidence {quoted(block.texts(column)[wrong[0]])} is not a probability "
                "between 0 and 1. Apply softmax to logits, and write percentages with % in the "
                "value or in the heading.",
            )
        return self._coder.codes(block, self._prediction_column), values.clip(0, 1)


class _PerClass:
    def __init__(self, table: Table, by_class: dict[int, str], prediction: int | None) -> None:
        if len(by_class) > limits.MAX_CLASSES:
            raise InputError(
                f"{table.name} has more classes than the limit, {limits.MAX_CLASSES:,}."
            )
        self.names = list(by_class.values())
        self._columns, self._prediction_column = list(by_class), prediction
        self._codes = {class_key(name): code for code, name in enumerate(self.names)}
        # Each value may have been rounded to two decimals.
        self._slack = min(0.005 * len(by_class), 0.05) + _ROUNDING
        totals = table.first.numbers(self._columns).sum(axis=1)
        self._whole = 100 if np.allclose(totals, 100, rtol=self._slack) else 1

    def read(self, block: Block) -> tuple[Ints, Floats]:
        values = block.numbers(self._columns) / self._whole
        outside = (values < 0) | (values > 1 + _ROUNDING)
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
