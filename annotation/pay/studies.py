"""Drafting, publishing, pausing and stopping a crowd's studies."""

from collections.abc import Callable, Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.models import Bonus, Crowd, Ending, Funding, Link, Study, Submission
from annotation.models.crowd import new_code
from annotation.models.pay import LEAST_HOURLY_PAY
from annotation.pay import costs
from annotation.platforms import prolific_api
from annotation.platforms.prolific import PLACEHOLDERS
from discovery.errors import InputError

Wanted = Study.Wanted

# Without the API, only silence tells that someone has given up.
GIVEN_UP_AFTER = timedelta(hours=1)


@transaction.atomic
def draft(funding: Funding, questions: Mapping[str, int], url_of: Callable[[Link], str]) -> None:
    """Saves the terms, and drafts a study on them for each task that has no live one.

    `questions` is how many each task has left. Nothing is spent.
    """
    crowd, least = funding.crowd, LEAST_HOURLY_PAY[funding.currency]
    if crowd.simulated:
        raise InputError("A simulated campaign cannot recruit people.")
    if funding.hourly_pay < least:
        raise InputError(f"Prolific's minimum pay is {funding.money(least)} an hour.")
    before = Funding.objects.select_for_update(no_key=True).filter(pk=crowd.pk).first()
    if before and before.currency != funding.currency and costs.committed(before):
        raise InputError("The currency cannot change once money is committed.")
    funding.save()
    costs.check_cap(funding)
    for offer in costs.estimate(funding, questions):
        study = funding.studies.filter(link__task=offer.task).exclude(wanted=Wanted.STOPPED).first()
        if study is None and questions[offer.task]:
            link = Link.objects.create(
                crowd=crowd,
                platform=Link.Platform.PROLIFIC,
                task=offer.task,
                completion_code=new_code(),
                attention_checks=True,
            )
            study = Study(funding=funding, link=link)
        # One that is run by hand stays a draft here, and is known to be live once someone comes.
        if study and study.wanted == Wanted.DRAFT and not (study.pk and study.submissions.exists()):
            study.by_hand = not (study.external_id or prolific_api.is_configured())
            study.minutes, study.reward, study.places = offer.minutes, offer.reward, offer.places
            study.save()
    address(funding, url_of)


def address(funding: Funding, url_of: Callable[[Link], str]) -> None:
    """Brings the URL of each unpublished study up to date, since a tunnel's address can change."""
    for study in funding.studies.filter(status__in=["", "UNPUBLISHED"]).select_related("link"):
        study.url = f"{url_of(study.link)}?{PLACEHOLDERS}"
        study.save(update_fields=["url"])


def drafts(funding: Funding) -> list[Study]:
    found = funding.studies.filter(wanted=Wanted.DRAFT, by_hand=False)
    return list(found.select_related("link").order_by("pk"))


def price(funding: Funding) -> int:
    """What publishing the drafts commits, with the fee."""
    return funding.with_fee(sum(study.places * study.reward for study in drafts(funding)))


@transaction.atomic
def publish(funding: Funding, *, confirmed_total: int) -> None:
    """Lets each draft go live as soon as its task has questions."""
    funding.lock()
    if not (confirmed := drafts(funding)):
        return
    if confirmed_total != price(funding):
        raise InputError("The total has changed since you saw it. Please confirm it again.")
    funding.studies.filter(pk__in=[study.pk for study in confirmed]).update(wanted=Wanted.RUNNING)
    costs.check_cap(funding)


def pause(study: Study) -> None:
    Study.objects.filter(pk=study.pk, wanted=Wanted.RUNNING).update(wanted=Wanted.PAUSED)


def resume(study: Study) -> None:
    live = Study.objects.filter(pk=study.pk, wanted__in=[Wanted.RUNNING, Wanted.PAUSED])
    live.update(wanted=Wanted.RUNNING, paused_here=True)


def stop(study: Study) -> None:
    """For good. People at work may finish, and are paid."""
    Study.objects.filter(pk=study.pk).update(wanted=Wanted.STOPPED)
    Link.objects.filter(pk=study.link_id).update(is_open=False)


def check_can_delete(crowd: Crowd) -> None:
    """Deleting the crowd would leave a study taking money, or people unpaid and unrecorded."""
    if any(map(is_unfinished, Study.objects.filter(funding=crowd.pk))):
        raise InputError(
            "This campaign has a Prolific study that is live or has payments outstanding. "
            "Stop the study, let people at work finish, and review everyone first."
        )


def is_unfinished(study: Study) -> bool:
    if study.by_hand:
        lately = timezone.now() - GIVEN_UP_AFTER
        return study.submissions.filter(ending="", participant__active_at__gt=lately).exists()
    owed = study.submissions.filter(
        Q(status__in=[*Submission.AT_WORK, Submission.AWAITING_REVIEW])
        | Q(status__in=Submission.OPEN, decision=Submission.Decision.APPROVE)
        | Q(status=Submission.TIMED_OUT, ending=Ending.COMPLETED, decision="")
        | Q(bonuses__state__in=[Bonus.State.QUEUED, Bonus.State.UNKNOWN, Bonus.State.SENT])
    )
    return (
        study.wanted in (Wanted.RUNNING, Wanted.PAUSED)
        or study.status in Study.LIVE
        or owed.exists()
    )
