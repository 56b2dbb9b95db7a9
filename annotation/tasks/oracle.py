"""The oracle task: which class is this?"""

from collections.abc import Sequence
from typing import Literal

from annotation.errors import InvalidAnswer
from annotation.models import Crowd, Question
from annotation.tasks.rules import Form, Given, Json, Settlement, parse
from discovery.consensus.redundancy import Belief, Expectation, is_confirmed, wants_another, weigh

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
    belief: Belief[str | None] = Belief(None, 0)
    if votes:
        labels, accuracies = [v.body.get("label") for v in votes], [v.accuracy for v in votes]
        belief = weigh(labels, accuracies, len(crowd.classes), _expectation(crowd, question))
    return conclude(crowd, question, bodies, belief)


def conclude(
    crowd: Crowd,
    question: Question,
    bodies: list[Json],
    belief: Belief[str | None],
    grace: float = 0,
) -> Settlement:
    """Applies the stopping rule to the likeliest label, where None is "none of these"."""
    count, unsure = len(bodies), bodies.count(CANT_TELL)
    if 2 * unsure > count:
        return Settlement(CANT_TELL, unsure / count, _wanted(crowd, count, unsure < 2))
    verdict, expected = verdict_of(belief.label), _expectation(crowd, question)
    agreeing = bodies.count(verdict)
    another = wants_another(belief, count, agreeing, len(crowd.classes), expected, grace)
    confirmed = is_taken_as_true(crowd, question.closed) or is_confirmed(belief, agreeing, another)
    wanted = _wanted(crowd, count, another)
    return Settlement(verdict, belief.confidence, wanted, belief.log_ratio, confirmed)


def _wanted(crowd: Crowd, count: int, another: bool) -> int:
    return max(crowd.oracle_answers - count, 0) if crowd.oracle_answers else int(another)


def is_taken_as_true(crowd: Crowd, closed: bool) -> bool:
    """Whether a question's one answer is final, so that nothing is weighed against it."""
    return crowd.oracle_answers == 1 and not closed


def _expectation(crowd: Crowd, question: Question) -> Expectation[str | None] | None:
    if question.expected is None or is_taken_as_true(crowd, question.closed):
        return None
    rate = crowd.sample_surprise_rate if question.in_sample else crowd.surprise_rate
    return Expectation(question.expected, rate, question.in_sample)


def verdict_of(label: str | None) -> Json:
    return NONE_OF_THESE if label is None else {"label": label}


def unanswerable() -> Json:
    return CANT_TELL
