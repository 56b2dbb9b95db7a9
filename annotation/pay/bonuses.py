"""Bonuses. Prolific pays a batch again each time it is told to, so each is sent at most once."""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone

from annotation.models import Bonus, Ending, Study, Submission
from annotation.pay import costs
from annotation.platforms.prolific_api import (
    MOST_BONUSES,
    Prolific,
    ProlificDeferral,
    ProlificRefusal,
)
from discovery.errors import InputError

State = Bonus.State

TOP_UP = "top-up"
# How long a payment may take to show before the researcher can declare it lost.
SHOWS_WITHIN = timedelta(hours=1)


@transaction.atomic
def grant(study: Study, amounts: Mapping[Submission, int], *, key: str) -> None:
    """Queues bonuses within the cap. Granting again under the same key adds nothing."""
    study.funding.lock()
    Bonus.objects.bulk_create(
        [Bonus(submission=to, amount=amount, key=key) for to, amount in amounts.items() if amount],
        ignore_conflicts=True,
    )
    costs.check_cap(study.funding)


def top_ups(study: Study) -> dict[Submission, int]:
    """What each person who completed is still owed, for the median to reach the minimum pay."""
    if not (shortfall := costs.shortfall(study)):
        return {}
    counts = Q(bonuses__key__startswith=TOP_UP) & ~Q(bonuses__state=State.FAILED)
    completed = study.submissions.filter(ending=Ending.COMPLETED).exclude(
        status__in=Submission.GONE
    )
    return {
        submission: shortfall.top_up - submission.had
        for submission in completed.annotate(had=Sum("bonuses__amount", filter=counts, default=0))
        if submission.had < shortfall.top_up
    }


@transaction.atomic
def top_up(study: Study, *, confirmed_total: int, key: str) -> None:
    study.funding.lock()
    owed = top_ups(study)
    if owed and sum(owed.values()) != confirmed_total:
        raise InputError("The top-up has changed since you saw it. Please confirm it again.")
    grant(study, owed, key=f"{TOP_UP} {key}")


def record_top_ups(amounts: Mapping[Submission, int], *, key: str) -> None:
    """For those paid on Prolific's own site. The money has gone, so the cap cannot refuse it."""
    Bonus.objects.bulk_create(
        [
            Bonus(submission=to, amount=amount, key=f"{TOP_UP} {key}", state=State.PAID)
            for to, amount in amounts.items()
        ],
        ignore_conflicts=True,
    )


def is_overdue(bonus: Bonus) -> bool:
    waited = timezone.now() - bonus.sent_at if bonus.sent_at else timedelta()
    return bonus.state in (State.UNKNOWN, State.SENT) and waited > SHOWS_WITHIN


def write_off(bonus: Bonus) -> None:
    """The researcher has made sure on Prolific that an overdue bonus was not paid."""
    if is_overdue(bonus):
        row = Bonus.objects.filter(pk=bonus.pk, state=bonus.state)
        row.update(state=State.FAILED, failure="You found that it was not paid.")


def send(prolific: Prolific, study: Study) -> None:
    ours = Bonus.objects.filter(submission__study=study).select_related("submission").order_by("pk")
    in_flight = ours.filter(state__in=[State.UNKNOWN, State.SENT])
    for bonus in in_flight:
        if _times_paid(prolific, bonus) > bonus.paid_before:
            Bonus.objects.filter(pk=bonus.pk).update(state=State.PAID)

    # One at a time for a person, or a payment that shows up could be either of two.
    queued = ours.filter(state=State.QUEUED).exclude(submission__in=in_flight.values("submission"))
    batch = list({bonus.submission_id: bonus for bonus in queued.reverse()}.values())
    if batch:
        _pay(prolific, study, batch[:MOST_BONUSES])


def _pay(prolific: Prolific, study: Study, batch: list[Bonus]) -> None:
    rows = Bonus.objects.filter(pk__in=[bonus.pk for bonus in batch])
    queued = rows.filter(state=State.QUEUED)
    for bonus in batch:
        bonus.paid_before = _times_paid(prolific, bonus)
    amounts = {bonus.submission.external_id: bonus.amount for bonus in batch}
    try:
        prepared = prolific.prepare_bonuses(study.external_id, amounts)
    except ProlificRefusal as refusal:
        queued.update(state=State.FAILED, failure=str(refusal))
        return
    if round(prepared.amount) != sum(amounts.values()):
        ours, theirs = map(study.funding.money, (sum(amounts.values()), prepared.amount))
        queued.update(state=State.FAILED, failure=f"Prolific made {ours} into {theirs}.")
        return

    # Durable: this must be on disk before any money moves.
    with transaction.atomic(durable=True):
        if queued.update(state=State.UNKNOWN, sent_at=timezone.now()) != len(batch):
            transaction.set_rollback(True)
            return
        Bonus.objects.bulk_update(batch, ["paid_before"])
    unknown = rows.filter(state=State.UNKNOWN)
    try:
        prolific.pay_bonuses(prepared.id)
    except ProlificDeferral:
        unknown.update(state=State.QUEUED, sent_at=None)
        raise
    except ProlificRefusal as refusal:
        unknown.update(state=State.FAILED, failure=str(refusal))
    else:
        unknown.update(state=State.SENT)


def _times_paid(prolific: Prolific, bonus: Bonus) -> int:
    paid = prolific.submission(bonus.submission.external_id).bonus_payments or []
    return [round(amount) for amount in paid].count(bonus.amount)
