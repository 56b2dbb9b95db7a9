"""One study: its state, each person's work and time, and the decisions and bonuses on them."""

import re
import secrets

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize

from annotation import review
from annotation.models import Bonus, Ending, Study, Submission
from annotation.models.pay import LEAST_HOURLY_PAY
from annotation.pay import bonuses, costs, decisions, studies
from annotation.platforms.prolific_api import bonus_lines
from backend.campaigns.models import Campaign
from backend.recruitment import syncing
from backend.recruitment.forms import BonusForm
from backend.recruitment.views.page import campaign_page, chosen_ids, done, paged, show
from discovery.errors import InputError

_STEERING = {"pause": studies.pause, "resume": studies.resume, "stop": studies.stop}


@campaign_page
def study(request: HttpRequest, campaign: Campaign, study: int) -> HttpResponse:
    found = get_object_or_404(Study.objects.filter(funding=campaign.pk), pk=study)
    if request.method == "POST":
        message = _act(request, found)
        syncing.soon(campaign)
        return done(request, message)

    money = found.funding.money
    submissions = found.submissions.select_related("participant").prefetch_related("bonuses")
    page = paged(request, submissions.order_by("pk"))
    people = [each.participant for each in page if each.participant]
    records = {
        each.participant.pk: each for each in review.records(campaign.crowd, people, found.task)
    }
    shortfall, owed = costs.shortfall(found), bonuses.top_ups(found)
    return show(
        request,
        campaign,
        "study",
        title=f"{found.link.get_task_display()} study",
        study=found,
        reward=money(found.reward),
        page=page,
        rows=[
            (
                each,
                records.get(each.participant_id),
                [
                    (bonus, money(bonus.amount), bonuses.is_overdue(bonus))
                    for bonus in each.bonuses.all()
                ],
            )
            for each in page
        ],
        approvable=decisions.approvable(found).count(),
        shortfall=shortfall,
        hourly_pay=shortfall and money(shortfall.hourly_pay),
        least_pay=money(LEAST_HOURLY_PAY[found.funding.currency]),
        owed=sum(owed.values()),
        top_up=money(found.funding.with_fee(sum(owed.values()))),
        categories=decisions.REJECTION_CATEGORIES,
        key=secrets.token_hex(16),
        **(_to_paste(found, owed) if found.by_hand else {}),
    )


def _act(request: HttpRequest, study: Study) -> str:
    action, key = request.POST.get("action", ""), request.POST.get("key", "")[:32]
    chosen = study.submissions.filter(pk__in=chosen_ids(request, "submission"))
    if action in _STEERING:
        _STEERING[action](study)
        return "The link is closed to new people." if study.by_hand else "Prolific is being told."
    if study.by_hand and action == "paid_by_hand":
        bonuses.record_top_ups(_as_shown(study, request.POST.get("paid", "")), key=key)
        return "The top-ups are recorded as paid."
    if study.by_hand:
        raise InputError("This study is paid on Prolific's own site.")
    if action == "approve_completed":
        action, chosen = Submission.Decision.APPROVE, decisions.approvable(study)
    if action in Submission.Decision.values:
        message, category = (
            request.POST.get("message", "").strip(),
            request.POST.get("category", ""),
        )
        count = decisions.decide(chosen, action, message.replace("\0", ""), category)
        if not count:
            raise InputError("Tick at least one person who is not decided yet.")
        return f"{count} decision{pluralize(count)} will be sent to Prolific."
    if action == "bonus":
        form = BonusForm(request.POST)
        if not (form.is_valid() and chosen):
            raise InputError("Tick who gets the bonus, and give an amount from 0.01 to 1,000.")
        bonuses.grant(study, dict.fromkeys(chosen, form.cleaned_data["amount"]), key=key)
        return "The bonus will be sent."
    if action == "top_up":
        bonuses.top_up(study, confirmed_total=sum(chosen_ids(request, "owed")), key=key)
        return "The top-up will be sent."
    for bonus in Bonus.objects.filter(submission__study=study, pk__in=chosen_ids(request, "lost")):
        bonuses.write_off(bonus)
    return "Checking with Prolific."


def _to_paste(study: Study, owed: dict[Submission, int]) -> dict[str, str]:
    """For the bulk approval and bulk bonus boxes on Prolific's site."""
    completed = study.submissions.filter(ending=Ending.COMPLETED).order_by("pk")
    known = completed.filter(participant__isnull=False)
    ids = dict(known.values_list("pk", "participant__external_id"))
    # An erased person is known only by their submission.
    erased = completed.filter(participant__isnull=True).values_list("external_id", flat=True)
    return {
        "completed_ids": "\n".join(ids.values()),
        "erased_ids": "\n".join(erased),
        "top_up_lines": bonus_lines(
            {ids.get(to.pk, to.external_id): due for to, due in owed.items()}
        ),
        "paid": " ".join(f"{to.pk}:{due}" for to, due in owed.items()),
    }


def _as_shown(study: Study, paid: str) -> dict[Submission, int]:
    """The top-ups on the page that was pasted from. More may have come due since."""
    amounts = {int(pk): int(due) for pk, due in re.findall(r"\b(\d{1,17}):(\d{1,7})\b", paid)}
    return {to: amounts[to.pk] for to in study.submissions.all() if to.pk in amounts}
