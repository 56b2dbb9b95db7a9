"""The oracle task: which class is this?"""

from collections.abc import Sequence
from typing import Literal

from annotation.errors import InvalidAnswer
from annotation.models import Crowd, Question
from annotation.tasks.rules import Form, Given, Json, Settlement, parse
from discovery.consensus.redundancy import MOST_ANSWERS, is_firm, weigh

# The one on the screen and two loaded behind it, so that a quick person never waits.
HELD = 3
NONE_OF_THESE = {"other": "none"}
CANT_TELL = {"other": "cant_tell"}


class _Choice(Form):
    label: str | None = None
    other: Literal["none", "cant_tell"] | None = None


def clean(crowd: Crowd, body: object) -> Json:
    choice = parse(_Choice, body)
    if (choice.label is None) == (choice.other is None):
        raise InvalidAnswer("label", "give either a label or `other`")
    if choice.label is not None and choice.label not in crowd.classes:
        raise InvalidAnswer("label", "not one of this study's classes")
    return choice.model_dump(exclude_none=True)


def settle(crowd: Crowd, question: Question, answers: Sequence[Given]) -> Settlement:
    if not answers:
        return Settlement(None, 0, crowd.oracle_answers or 1)
    bodies = [answer.body for answer in answers]
    votes = [answer for answer in answers if answer.body != CANT_TELL]
    if not votes:
        return conclude(crowd, question.expected, bodies, None, 0)
    label, confidence = weigh(
        [vote.body.get("label") for vote in votes],
        [vote.accuracy for vote in votes],
        len(crowd.classes),
    )
    return conclude(crowd, question.expected, bodies, label, confidence)


def conclude(
    crowd: Crowd,
    expected: str | None,
    bodies: list[Json],
    label: str | None,
    confidence: float,
    grace: float = 0,
) -> Settlement:
    """Applies the stopping rule to the likeliest label, where None is "none of these"."""
    verdict = verdict_of(label)
    unsure = bodies.count(CANT_TELL)
    if 2 * unsure > len(bodies):
        verdict, confidence, firm = CANT_TELL, unsure / len(bodies), unsure >= 2
    else:
        as_expected = None if expected is None else label == expected
        firm = is_firm(confidence + grace, bodies.count(verdict), as_expected)
    if crowd.oracle_answers:
        return Settlement(verdict, confidence, max(crowd.oracle_answers - len(bodies), 0))
    return Settlement(verdict, confidence, 0 if firm or len(bodies) >= MOST_ANSWERS else 1)


def verdict_of(label: str | None) -> Json:
    return NONE_OF_THESE if label is None else {"label": label}


def unanswerable() -> Json:
    return CANT_TELL
