"""Weighs one item's answers as they arrive, and says whether another is worth paying for."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import exp, log
from typing import TypeVar

Label = TypeVar("Label", bound=Hashable)

NEWCOMER_ACCURACY = 0.85
# Real slips fall on a few look-alikes, so two wrong people agree far more often than one time in
# a thousand classes.
MOST_RIVALS = 5
MOST_ANSWERS = 7
SURE = 0.95
SURE_OF_EXPECTED = 0.9
# A false error is reported, and also draws the search towards its neighbours.
SURE_OF_SURPRISE = 0.99
ANSWERS_TO_JUDGE = 12
# On a scale from guessing (0) to never erring (1).
LEAST_SKILL = 0.3


def weigh(
    labels: Sequence[Label], accuracies: Sequence[float], classes: int
) -> tuple[Label, float]:
    """The likeliest label and its probability, if each person errs evenly at their own rate."""
    rivals = min(max(classes - 1, 1), MOST_RIVALS)
    evidence: dict[Label, float] = defaultdict(float)
    for label, accuracy in zip(labels, accuracies, strict=True):
        evidence[label] += max(log(accuracy * rivals / (1 - accuracy)), 0)
    best = max(evidence, key=evidence.__getitem__)
    unnamed = [0.0] * (rivals + 1 - len(evidence))
    return best, 1 / sum(exp(other - evidence[best]) for other in [*evidence.values(), *unnamed])


def is_firm(confidence: float, agreeing: int, as_expected: bool | None = None) -> bool:
    """Whether to stop asking. Only a label that was expected may rest on one person's word.

    `as_expected` is None when nothing is expected, so that every label is treated alike.
    """
    if as_expected:
        return confidence >= SURE_OF_EXPECTED
    return agreeing >= 2 and confidence >= (SURE if as_expected is None else SURE_OF_SURPRISE)


def is_guessing(accuracy: float, answers: int, classes: int) -> bool:
    """Whether a person's record is long enough, and near enough to chance, to stop asking them."""
    chance = 1 / max(classes, 2)
    return answers >= ANSWERS_TO_JUDGE and accuracy < chance + LEAST_SKILL * (1 - chance)
