"""The participant's path: consent, instructions, practice, questions, comment, completion.

Each function acts only at its own step, so a repeated or forged request cannot skip one.
"""

from django.db import transaction
from django.utils import timezone

from annotation import leases
from annotation.answers import remark
from annotation.errors import Refused
from annotation.models import CONCEPT_TASKS, Ending, Link, Participant, Step
from annotation.platforms import PLATFORMS
from annotation.platforms.protocol import Completion

PRACTICE_TRIES = 2
RELATED_TASK = "You have done a related task in this study, so you cannot do this one."


@transaction.atomic
def consent(participant: Participant, agreed: bool) -> None:
    if not _is_at(participant, Step.CONSENT):
        return
    if agreed:
        participant.consent_text = participant.crowd.consent_text
        participant.consented_at = timezone.now()
        _move(participant, Step.INSTRUCTIONS)
    else:
        _move(participant, Step.DONE, Ending.NO_CONSENT)


@transaction.atomic
def finish_instructions(participant: Participant) -> None:
    if _is_at(participant, Step.INSTRUCTIONS):
        _move(participant, Step.PRACTICE)


@transaction.atomic
def record_practice(participant: Participant, passed: bool) -> None:
    if not _is_at(participant, Step.PRACTICE):
        return
    participant.practice_tries += 1
    if passed:
        _move(participant, Step.QUESTIONS)
    elif participant.practice_tries < PRACTICE_TRIES:
        _move(participant, Step.PRACTICE)
    else:
        _move(participant, Step.DONE, Ending.FAILED_PRACTICE)


def finish_questions(participant: Participant) -> None:
    """Moves on to the comment, if the share is done, work has run out or the wait was too long."""
    with transaction.atomic():
        if not _is_at(participant, Step.QUESTIONS):
            return
        may_complete = leases.lease(participant).may_complete
        if may_complete:
            _move(participant, Step.COMMENT)
    if not may_complete:
        raise Refused("There are still questions for you.")
    leases.release(participant)


@transaction.atomic
def complete(participant: Participant, comment: str = "") -> None:
    if _is_at(participant, Step.COMMENT):
        participant.comment = f"{participant.comment}\n{remark(comment)}".strip()
        _move(participant, Step.DONE, Ending.COMPLETED)


@transaction.atomic
def leave(participant: Participant, link: Link) -> None:
    """Ends the visit of someone whose platform no longer has them at work through this link."""
    participant.lock()
    if participant.link_id == link.pk and participant.step != Step.DONE:
        leases.release(participant)
        finished = participant.step == Step.COMMENT or participant.done >= participant.share
        _move(participant, Step.DONE, Ending.COMPLETED if finished else Ending.LEFT)


def completion(participant: Participant) -> Completion:
    """The code to show at the end, and where to send the person."""
    if participant.step != Step.DONE or participant.link is None:
        raise Refused("The completion code comes at the end.")
    return PLATFORMS[participant.link.platform].completion(participant.link, participant)


def may_do(participant: Participant, task: str) -> bool:
    """Nobody does both concept tasks, since one would colour their answers to the other."""
    return task not in CONCEPT_TASKS or participant.concept_task in ("", task)


def begin(participant: Participant, task: str) -> None:
    """Starts a new share for a participant whose row is locked or not yet saved."""
    if not may_do(participant, task):
        raise Refused(RELATED_TASK)
    if task in CONCEPT_TASKS:
        participant.concept_task = task
    practised = participant.task == task and participant.ending == Ending.COMPLETED
    participant.task, participant.share = task, participant.crowd.share(task)
    participant.done, participant.practice_tries, participant.waiting_since = 0, 0, None
    if not participant.consented_at:
        _move(participant, Step.CONSENT)
    else:
        _move(participant, Step.QUESTIONS if practised else Step.INSTRUCTIONS)


def _is_at(participant: Participant, step: Step) -> bool:
    """False if the step is behind them. Refuses if it is still ahead."""
    participant.lock()
    if Step.values.index(participant.step) < Step.values.index(step):
        raise Refused("Please finish the earlier steps first.")
    return participant.step == step


def _move(participant: Participant, step: Step, ending: str = "") -> None:
    participant.step, participant.ending, participant.active_at = step, ending, timezone.now()
    participant.save()
    if ending:
        places = participant.submissions.filter(study__link=participant.link_id)
        places.update(ending=ending, ended_at=participant.active_at)
