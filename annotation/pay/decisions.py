"""Approving, rejecting, and asking for a return. A person decides each; nothing is automatic."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.models import Ending, Funding, Study, Submission
from annotation.pay import costs
from annotation.platforms.prolific_api import MOST_APPROVALS, Prolific, ProlificRefusal
from discovery.errors import InputError

Decision = Submission.Decision

SHORTEST_REJECTION = 100
REJECTION_CATEGORIES = {"FAILED_CHECK": "Failed attention checks", "LOW_EFFORT": "Low effort"}


def approvable(study: Study) -> QuerySet[Submission]:
    """Those who completed by our own records. Having typed the right code is no proof."""
    return study.submissions.filter(
        ending=Ending.COMPLETED, decision="", status__in=Submission.OPEN
    )


@transaction.atomic
def decide(
    submissions: QuerySet[Submission], decision: str, message: str = "", category: str = ""
) -> int:
    """Records the decision for those still undecided or only asked to return. Returns how many."""
    if decision == Decision.REQUEST_RETURN and not message:
        raise InputError("Please tell them why you ask for a return.")
    if decision == Decision.REJECT and (
        len(message) < SHORTEST_REJECTION or category not in REJECTION_CATEGORIES
    ):
        raise InputError(
            f"A rejection needs a category, and {SHORTEST_REJECTION} characters of message."
        )
    funding = Funding.objects.filter(pk__in=submissions.values("study__funding")).first()
    if funding is None:
        return 0
    funding.lock()
    undecided = submissions.filter(
        decision__in=["", Decision.REQUEST_RETURN], status__in=Submission.OPEN
    ).exclude(decision=decision)
    # Any other approval pays for a place that is committed already.
    costs_more = (
        decision == Decision.APPROVE and undecided.filter(status=Submission.TIMED_OUT).exists()
    )
    count = undecided.update(
        decision=decision,
        message=message,
        rejection_category=category,
        decision_sent=False,
        failure="",
    )
    if costs_more:
        costs.check_cap(funding)
    return count


def send(prolific: Prolific, study: Study) -> None:
    # Prolific takes no approval or rejection for someone who is still at work.
    ended = Q(status__in=[Submission.AWAITING_REVIEW, Submission.TIMED_OUT])
    in_bulk = Q(decision=Decision.APPROVE, status=Submission.AWAITING_REVIEW)
    due = study.submissions.filter(ended | Q(decision=Decision.REQUEST_RETURN), decision_sent=False)
    for submission in due.exclude(decision="").exclude(in_bulk):
        _send_one(prolific, study, submission)
    # Approving is idempotent and this reply proves nothing, so it is repeated until it shows.
    approved = list(study.submissions.filter(in_bulk).values_list("external_id", flat=True))
    for start in range(0, len(approved), MOST_APPROVALS):
        prolific.approve_all(approved[start : start + MOST_APPROVALS])


def _send_one(prolific: Prolific, study: Study, submission: Submission) -> None:
    row = Submission.objects.filter(pk=submission.pk, decision=submission.decision)
    try:
        if submission.decision == Decision.APPROVE:
            # They may have timed out, and their place been refilled, since this was decided.
            with transaction.atomic():
                study.funding.lock()
                costs.check_cap(study.funding)
            prolific.approve(submission.external_id)
        elif submission.decision == Decision.REJECT:
            prolific.reject(
                submission.external_id, submission.message, submission.rejection_category
            )
        else:
            prolific.request_return(submission.external_id, submission.message)
    except (ProlificRefusal, InputError) as refusal:
        row.update(decision="", failure=str(refusal))
    else:
        row.update(decision_sent=True)
