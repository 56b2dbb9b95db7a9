"""Reading what the crowd has said."""

from dataclasses import dataclass

from django.db.models import F, QuerySet

from annotation.models import Answer, Crowd, Question, Task
from annotation.questions import posed_in
from annotation.settling import counted_answers
from annotation.tasks.concepts import MARKING
from annotation.tasks.oracle import CANT_TELL
from discovery.scenes import Marking


@dataclass(frozen=True)
class Verdict:
    """On an oracle question. With no label it is "can't tell", or else "none of these"."""

    subject: int
    label: str | None
    cant_tell: bool
    confidence: float
    answers: int
    settled: bool
    overruled: bool
    # Sure enough to be reported. One can be settled in doubt, or confirmed while more are asked.
    confirmed: bool
    # The answers' log-likelihood ratio against the expected label. None if nothing was expected,
    # or the verdict is taken as true.
    log_ratio: float | None
    in_sample: bool


def labels(crowd: Crowd, *, provisional: bool = False) -> list[Verdict]:
    """Oracle verdicts in the order in which they first settled, then any provisional ones."""
    rows = _with_verdicts(crowd, Task.ORACLE, provisional).values_list(
        *("subject", "verdict", "confidence", "answer_count"),
        *("settled", "overruled", "confirmed", "log_ratio", "in_sample"),
    )
    return [
        Verdict(subject, said.get("label"), said == CANT_TELL, *rest)
        for subject, said, *rest in rows
        if said
    ]


def markings(crowd: Crowd, task: str, *, provisional: bool = False) -> dict[int, Marking]:
    """A concept task's verdicts by subject. Questions that nobody could answer are left out."""
    rows = _with_verdicts(crowd, task, provisional).values_list("subject", "verdict")
    found = {subject: MARKING.validate_python(verdict) for subject, verdict in rows}
    return {subject: marking for subject, marking in found.items() if marking.people}


def answer_count(crowd: Crowd, task: str | None = None) -> int:
    """Every answer that was worked for, including checks and excluded people's."""
    answers = Answer.objects.filter(question__crowd=crowd)
    return (answers.filter(question__task=task) if task else answers).count()


def judge_count(crowd: Crowd) -> int:
    """How many people's answers stand behind the oracle verdicts."""
    answers = counted_answers().filter(question__in=posed_in(crowd, Task.ORACLE))
    return answers.values("participant").distinct().count()


def _with_verdicts(crowd: Crowd, task: str, provisional: bool) -> QuerySet[Question]:
    questions = posed_in(crowd, task).filter(verdict__isnull=False)
    if not provisional:
        questions = questions.filter(settled=True)
    return questions.order_by(F("first_settled_at").asc(nulls_last=True), "pk")
