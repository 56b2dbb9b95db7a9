"""Handing out questions: each open slot to one person, for a limited time."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation import checks, settling
from annotation.errors import Refused
from annotation.models import Crowd, Participant, Question, Slot, Step, Task
from annotation.signals import announce
from annotation.tasks import RULES

# Waiting is paid time, so after this long a person may complete.
PATIENCE = timedelta(seconds=60)
LOW_QUEUE = 3


class Outcome(StrEnum):
    WORKING = "working"
    HELD_BY_OTHERS = "held_by_others"
    CHOOSING = "choosing"
    PAUSED = "paused"
    SHARE_DONE = "share_done"
    FINISHED = "finished"


@dataclass(frozen=True)
class Work:
    """`slots` are the participant's leases, with their questions, in the order to be shown."""

    outcome: Outcome
    slots: list[Slot]
    done: int
    share: int
    may_complete: bool = False


def lease(participant: Participant, count: int | None = None) -> Work:
    """Renews the participant's leases and tops them up to `count`, by default the task's number."""
    with transaction.atomic():
        participant.lock()
        if participant.step != Step.QUESTIONS:
            raise Refused("Questions come after consent, the instructions and the practice.")
        work, running_low = _lease(participant, count or RULES[participant.task].HELD)
    if running_low:
        announce(participant.crowd_id)
    return work


@transaction.atomic
def renew(participant: Participant) -> None:
    participant.lock()
    _renew(participant)


@transaction.atomic
def release(participant: Participant) -> None:
    """Gives the participant's questions back to the crowd. A late answer is still accepted."""
    participant.lock()
    held = participant.slots.filter(state=Slot.State.LEASED)
    for question in settling.locked(Question.objects.filter(pk__in=held.values("question"))):
        held.filter(question=question).update(state=Slot.State.LAPSED)
        settling.resettle(participant.crowd, question)


def given_question(participant: Participant, token: str, *, lock: bool = False) -> Question:
    """The question with this token, if the participant has ever been handed it."""
    rows = Question.objects.filter(token=token.replace("\0", ""), slots__participant=participant)
    try:
        return (settling.locked(rows) if lock else rows).get()
    except Question.DoesNotExist:
        raise Refused("You have not been given this question.") from None


def expiry(participant: Participant) -> datetime:
    return timezone.now() + participant.crowd.lease_length(participant.task)


def _lease(participant: Participant, count: int) -> tuple[Work, bool]:
    crowd = participant.crowd
    if participant.done >= participant.share:
        return _idle(participant, Outcome.SHARE_DONE), False
    if crowd.state == Crowd.State.FINISHED or participant.standing != Participant.Standing.GOOD:
        return _idle(participant, Outcome.FINISHED), False

    # Before reclaiming, or two people with expired leases could each wait for the other.
    _renew(participant)
    # A simulation's result must not depend on how fast it runs.
    if not crowd.simulated:
        _reclaim_expired(participant)
    mine = participant.slots.filter(state__in=[Slot.State.LEASED, Slot.State.LAPSED])
    slots = list(mine.select_related("question").order_by("turn"))
    held = [slot for slot in slots if slot.state == Slot.State.LEASED]
    lapsed = [slot for slot in slots if slot.state == Slot.State.LAPSED]

    room = min(count, participant.share - participant.done) - len(held)
    running_low = False
    if room > 0 and crowd.state == Crowd.State.OPEN:
        taken = _retake(participant, lapsed, room)
        taken += _take(participant, room - len(taken), participant.done + len(held) + len(taken))
        held += taken
        if taken:
            participant.waiting_since = None
            participant.save(update_fields=["turns", "waiting_since"])
        running_low = participant.task in crowd.coming and (not held or _few_left(participant))
    if held:
        return Work(Outcome.WORKING, held, participant.done, participant.share), running_low
    return _idle(participant, _why_idle(participant)), running_low


def _few_left(participant: Participant) -> bool:
    unstarted = Slot.objects.filter(
        crowd=participant.crowd_id,
        task=participant.task,
        state=Slot.State.OPEN,
        priority__lt=settling.URGENT,
    )
    return not unstarted[LOW_QUEUE:].exists()


def _renew(participant: Participant) -> None:
    participant.slots.filter(state=Slot.State.LEASED).update(expires_at=expiry(participant))


def _reclaim_expired(participant: Participant) -> None:
    expired = Slot.objects.filter(
        crowd=participant.crowd_id, state=Slot.State.LEASED, expires_at__lte=timezone.now()
    )
    if not expired.exists():
        return
    # Whoever has one of these rows locked is answering or renewing it.
    rows = expired.select_related("question").select_for_update(skip_locked=True, no_key=True)
    for slot in rows.order_by("expires_at"):
        slot.state = Slot.State.LAPSED
        slot.save(update_fields=["state"])
        settling.resettle(participant.crowd, slot.question)


def _retake(participant: Participant, lapsed: list[Slot], room: int) -> list[Slot]:
    """Someone who comes back gets their old questions and drafts, if those are still wanted."""
    mine = {slot.question_id: slot for slot in lapsed if slot.task == participant.task}
    if not mine:
        return []
    wanted = Slot.objects.filter(question__in=mine, state=Slot.State.OPEN).order_by("pk")
    taken: list[Slot] = []
    for spare in wanted.select_related("question").select_for_update(skip_locked=True, no_key=True):
        if len(taken) < room and (slot := mine.pop(spare.question_id, None)):
            spare.delete()
            taken.append(_hand_over(slot, participant))
    return taken


def _take(participant: Participant, room: int, ahead: int) -> list[Slot]:
    """`ahead` is how much of their share is answered or held already."""
    candidates = (
        _open_to(participant)
        .select_related("question")
        .select_for_update(skip_locked=True, of=["self"], no_key=True)
        .order_by("-priority", "pk")
    )
    taken: list[Slot] = []
    # One at a time, since two of the first slots may belong to one question.
    while len(taken) < room and (slot := candidates.first()):
        check = checks.due(participant, ahead + len(taken) + 1)
        taken.append(_hand_over(check or slot, participant))
    return taken


def _hand_over(slot: Slot, participant: Participant) -> Slot:
    participant.turns += 1
    slot.participant, slot.turn, slot.state = participant, participant.turns, Slot.State.LEASED
    slot.leased_at, slot.expires_at = timezone.now(), expiry(participant)
    changed = ["participant", "turn", "state", "leased_at", "expires_at"]
    slot.save(update_fields=changed if slot.pk else None)
    return slot


def _open_to(participant: Participant) -> QuerySet[Slot]:
    return _unseen(participant).filter(state=Slot.State.OPEN)


def _unseen(participant: Participant) -> QuerySet[Slot]:
    """The slots of the questions that this person may still be asked."""
    seen = Slot.objects.filter(subject=OuterRef("subject"), participant=participant)
    # A concept question shows the item's class, so it rules out the oracle's; not the reverse.
    if participant.task != Task.ORACLE:
        seen = seen.filter(task=participant.task)
    slots = Slot.objects.filter(~Exists(seen), crowd=participant.crowd_id, task=participant.task)
    if not participant.address:
        return slots
    # One visitor in two browsers must not confirm their own answer.
    nearby = Slot.objects.filter(
        question=OuterRef("question"), participant__address=participant.address
    )
    return slots.filter(~Exists(nearby))


def _why_idle(participant: Participant) -> Outcome:
    if participant.crowd.state == Crowd.State.PAUSED:
        return Outcome.PAUSED
    # An open slot that could not be taken is being taken by someone else just now.
    if (
        _open_to(participant).exists()
        or _unseen(participant).filter(state=Slot.State.LEASED).exists()
    ):
        return Outcome.HELD_BY_OTHERS
    return Outcome.CHOOSING if participant.task in participant.crowd.coming else Outcome.FINISHED


def _idle(participant: Participant, outcome: Outcome) -> Work:
    now = timezone.now()
    if participant.waiting_since is None:
        participant.waiting_since = now
        participant.save(update_fields=["waiting_since"])
    over = outcome in (Outcome.SHARE_DONE, Outcome.FINISHED)
    may_complete = over or now - participant.waiting_since >= PATIENCE
    return Work(outcome, [], participant.done, participant.share, may_complete)
