"""Learns how reliable each person is, stops those who guess, and corrects verdicts to match.

This reads every oracle answer, so it belongs in a job and not in a request.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np
from django.db import transaction

from annotation import leases, questions, settling
from annotation.models import Crowd, Participant, Question, Task
from annotation.models.participant import TRUSTED_SOURCES
from annotation.tasks import oracle
from annotation.tasks.rules import Json, Settlement
from discovery.arrays import Ints
from discovery.consensus.dawid_skene import dawid_skene
from discovery.consensus.redundancy import is_guessing

_Key = TypeVar("_Key", bound=Hashable)
Purpose, Standing = Question.Purpose, Participant.Standing

# Seconds within which nobody can have looked. Judged on the median, so one quick answer is fine.
SPEED_FLOOR: dict[str, float] = {Task.ORACLE: 0.5, Task.SHOULD_KNOW: 5, Task.REALLY_KNOWS: 3}
ANSWERS_TO_TIME = 5
FAILED_CHECKS_TO_STOP = 2
# A settled verdict gets this much benefit of the doubt, or every refit would reopen a few.
GRACE = 0.03
# Beyond so many answers, a few more change little and are weighed as they arrive.
ALWAYS_REFIT = 1_500
REFIT_GROWTH = 1.1


class _Said(NamedTuple):
    question: int
    participant: int
    body: Json
    seconds: float
    task: str
    purpose: str
    expected: str | None


@dataclass(frozen=True)
class _Beliefs:
    # By question: the likeliest label (None for "none of these") and its probability.
    labels: dict[int, tuple[str | None, float]]
    accuracy: dict[int, float]
    compared: dict[int, int]


def refit(crowd: Crowd) -> None:
    rows = settling.counted_answers().filter(question__crowd=crowd).order_by("pk")
    if (count := rows.filter(question__task=Task.ORACLE).count()) > ALWAYS_REFIT:
        if crowd.fitted_answers < count < REFIT_GROWTH * crowd.fitted_answers:
            return
        Crowd.objects.filter(pk=crowd.pk).update(fitted_answers=count)
    asked = ["question__task", "question__purpose", "question__expected"]
    said = [_Said(*row) for row in rows.values_list(*_Said._fields[:4], *asked)]
    # A single answer is its own verdict, whatever a model makes of it.
    labelled = [
        one
        for one in said
        if one.task == Task.ORACLE and one.purpose != Purpose.ATTENTION
        if crowd.oracle_answers != 1
    ]
    beliefs = _fit(crowd, [one for one in labelled if one.body != oracle.CANT_TELL])
    _judge_people(crowd, said, beliefs)
    _revise_verdicts(crowd, labelled, beliefs)


def is_too_fast(task: str, seconds: list[float]) -> bool:
    return len(seconds) >= ANSWERS_TO_TIME and median(seconds) < SPEED_FLOOR[task]


def _fit(crowd: Crowd, votes: list[_Said]) -> _Beliefs:
    if not votes:
        return _Beliefs({}, {}, {})
    rulings = questions.posed_in(crowd, Task.ORACLE).filter(overruled=True)
    truths = {one.question: one.expected for one in votes if one.purpose == Purpose.GOLD} | {
        pk: verdict.get("label")
        for pk, verdict in rulings.values_list("pk", "verdict")
        if verdict and verdict != oracle.CANT_TELL
    }
    asked, items = _numbered(one.question for one in votes)
    people, answerers = _numbered(one.participant for one in votes)
    names, labels = _numbered([*(one.body.get("label") for one in votes), *truths.values()])
    known = dict(zip(truths, labels[len(votes) :], strict=True))
    fit = dawid_skene(
        items,
        answerers,
        labels[: len(votes)],
        classes=max(len(crowd.classes), len(names)),
        known=np.array([known.get(pk, -1) for pk in asked]),
    )
    return _Beliefs(
        {
            pk: (names[label], confidence)
            for pk, label, confidence in zip(
                asked, fit.labels, fit.confidence.tolist(), strict=True
            )
            if label < len(names)
        },
        dict(zip(people, fit.accuracy.tolist(), strict=True)),
        dict(zip(people, fit.compared.tolist(), strict=True)),
    )


def _judge_people(crowd: Crowd, said: list[_Said], beliefs: _Beliefs) -> None:
    """Being stopped costs nobody their pay, and is lifted if later answers bear them out."""
    seconds: dict[tuple[int, str], list[float]] = defaultdict(list)
    for one in said:
        seconds[one.participant, one.task].append(one.seconds)
    failed = Counter(
        one.participant
        for one in said
        if one.purpose == Purpose.ATTENTION and one.body.get("label") != one.expected
    )
    people = crowd.participants.exclude(standing=Standing.EXCLUDED)
    columns = ["task", "accuracy", "standing", "source", "address", "link__attention_checks"]
    for pk, task, before, was, source, address, checked in list(people.values_list("pk", *columns)):
        accuracy = beliefs.accuracy.get(pk, before)
        stop = source not in TRUSTED_SOURCES and (
            is_guessing(accuracy, beliefs.compared.get(pk, 0), len(crowd.classes))
            or failed[pk] >= FAILED_CHECKS_TO_STOP
            or ((address or checked) and is_too_fast(task, seconds[pk, task]))
        )
        standing = Standing.STOPPED if stop else Standing.GOOD
        if standing != was or abs(accuracy - before) > 0.005:
            people.filter(pk=pk).update(accuracy=accuracy, standing=standing)
        if stop and standing != was:
            leases.release(Participant(pk=pk))


def _revise_verdicts(crowd: Crowd, said: list[_Said], beliefs: _Beliefs) -> None:
    bodies: dict[int, list[Json]] = defaultdict(list)
    for one in said:
        bodies[one.question].append(one.body)
    rows = questions.posed_in(crowd, Task.ORACLE).filter(overruled=False)
    for pk, expected, verdict, settled, before in list(
        rows.values_list("pk", "expected", "verdict", "settled", "confidence")
    ):
        if pk not in beliefs.labels:
            continue
        label, confidence = beliefs.labels[pk]
        if oracle.verdict_of(label) not in bodies[pk]:
            # A verdict is always something that a person said. This one is merely in doubt.
            label, confidence = _first_choice(bodies[pk]), 1 - confidence
        same = verdict == oracle.verdict_of(label)
        grace = GRACE if same and settled else 0
        found = oracle.conclude(crowd, expected, bodies[pk], label, confidence, grace)
        # A finished crowd has nobody left to ask.
        if settled and crowd.state == Crowd.State.FINISHED:
            found = Settlement(found.verdict, found.confidence, 0)
        changed = (found.verdict, not found.wanted) != (verdict, settled)
        if changed or abs(found.confidence - before) > 0.02:
            _store(crowd, pk, found, bodies[pk])


def _first_choice(bodies: list[Json]) -> str | None:
    said = Counter(body.get("label") for body in bodies if body != oracle.CANT_TELL)
    return said.most_common(1)[0][0]


@transaction.atomic
def _store(crowd: Crowd, pk: int, settlement: Settlement, bodies: list[Json]) -> None:
    question = settling.locked(Question.objects.filter(pk=pk)).first()
    current = settling.counted_answers().filter(question=pk).order_by("pk")
    # An answer that came or went since the fit has been weighed already.
    if question and list(current.values_list("body", flat=True)) == bodies:
        settling.apply(crowd, question, settlement, len(bodies))


def _numbered(keys: Iterable[_Key]) -> tuple[list[_Key], Ints]:
    """The distinct keys in order of appearance, and each key's place among them."""
    places: dict[_Key, int] = {}
    numbers = np.array([places.setdefault(key, len(places)) for key in keys])
    return list(places), numbers
