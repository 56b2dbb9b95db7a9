"""Reads a classifier's predictions: a class with its confidence, or a probability per class."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from backend.datasets.readers import columns
from backend.datasets.readers.classes import Classes, ClassList
from backend.datasets.readers.files import quoted
from backend.datasets.readers.index import ItemIndex, Matcher
from backend.datasets.readers.layouts import ROUNDING, PerClass, WithConfidence, layout_of
from backend.datasets.readers.tables import open_table
from discovery.arrays import Floats, Ints
from discovery.errors import InputError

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
        doubtful = np.flatnonzero(scores < 0.5 - ROUNDING)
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


def read_predictions(path: Path, index: ItemIndex) -> PredictionFile:
    table = open_table(path, columns.ID, columns.PREDICTION, columns.CONFIDENCE)
    id_column = index.id_column(table)
    layout = layout_of(table, id_column)
    notices = table.reading.notices
    if isinstance(layout, WithConfidence) and not table.matching(columns.PREDICTION):
        heading = quoted(table.header[layout.prediction_column])
        notices += (f"{table.name}: column {heading} was read as the prediction.",)

    matcher = Matcher(index)
    predicted, rows = np.full(len(index), -1), np.zeros(len(index), dtype=np.int64)
    confidence = np.full(len(index), np.nan)
    probabilities = None
    if isinstance(layout, PerClass):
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
