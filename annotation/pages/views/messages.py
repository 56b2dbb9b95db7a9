"""What the task page sends as JSON. One request stores an answer and returns the next questions."""

from dataclasses import asdict
from typing import TypeVar

from django.db import transaction
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_POST
from pydantic import JsonValue, StrictInt, TypeAdapter, ValidationError

from annotation import answers, leases, path
from annotation.errors import InvalidAnswer
from annotation.leases import Outcome, Work
from annotation.models import Ending, Participant, Step
from annotation.pages import payloads, practice
from annotation.pages.identity import home_of, participant_view
from annotation.tasks.rules import Form, parse

_JSON: TypeAdapter[JsonValue] = TypeAdapter(JsonValue)
_Message = TypeVar("_Message", bound=Form)


class _About(Form):
    question: str


class _Answer(_About):
    answer: object


class _Draft(_About):
    revision: StrictInt
    work: dict[str, object]


class _Problem(_About):
    problem: str


class _Practice(Form):
    answers: list[object]


@participant_view
@require_POST
def next_questions(request: HttpRequest, participant: Participant) -> JsonResponse:
    return _turn(participant)


@participant_view
@require_POST
def answer(request: HttpRequest, participant: Participant) -> JsonResponse:
    message = _read(_Answer, request)
    # One transaction, so one wait for the disk.
    with transaction.atomic():
        answers.submit(participant, message.question, message.answer)
        return _turn(participant)


@participant_view
@require_POST
def undo(request: HttpRequest, participant: Participant) -> JsonResponse:
    answers.undo(participant, _read(_About, request).question)
    return _turn(participant)


@participant_view
@require_POST
def problem(request: HttpRequest, participant: Participant) -> JsonResponse:
    message = _read(_Problem, request)
    answers.report_problem(participant, message.question, message.problem)
    return _turn(participant)


@participant_view
@require_POST
def draft(request: HttpRequest, participant: Participant) -> JsonResponse:
    message = _read(_Draft, request)
    answers.save_draft(participant, message.question, message.work, message.revision)
    return JsonResponse({})


@participant_view
@require_POST
def practise(request: HttpRequest, participant: Participant) -> JsonResponse:
    notes = practice.judge(participant.task, _read(_Practice, request).answers)
    path.record_practice(participant, passed=all(note.right is not False for note in notes))
    again = participant.step == Step.PRACTICE
    passed = not again and participant.ending != Ending.FAILED_PRACTICE
    return JsonResponse({"passed": passed, "again": again, "notes": [asdict(n) for n in notes]})


def _turn(participant: Participant) -> JsonResponse:
    if participant.step in (Step.COMMENT, Step.DONE):
        # Another tab has finished. A refusal here would roll back this tab's late answer.
        work = Work(Outcome.FINISHED, [], participant.done, participant.share, may_complete=True)
    else:
        work = leases.lease(participant)
    return JsonResponse(asdict(payloads.turn_of(participant, work, home_of(participant))))


def _read(form: type[_Message], request: HttpRequest) -> _Message:
    try:
        return parse(form, _JSON.validate_json(request.body))
    except ValidationError:
        raise InvalidAnswer("request", "is not valid JSON") from None
