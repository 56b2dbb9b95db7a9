"""What a command creates is either finished or removed, even if the command is killed."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from backend.campaigns import control
from backend.campaigns.models import Campaign
from backend.datasets.models import Dataset
from backend.datasets.removal import discard
from backend.jobs.heartbeat import SILENCE
from backend.jobs.progress import cancel, wait_for
from backend.jobs.running import Claim
from backend.jobs.watching import Watch
from backend.loop import screening
from backend.loop.comparing import request
from backend.loop.models import Comparison

Work = TypeVar("Work", Dataset, Campaign, Comparison)


@contextmanager
def all_or_nothing(create: Callable[[], Work]) -> Iterator[Work]:
    """Gives what `create` made, and removes it again unless the block ends well."""
    watch = Watch(uuid.uuid4().hex)
    with watch.held():
        with transaction.atomic():
            work = create()
            watch.cover(work.topic)
        try:
            yield work
        except BaseException:
            remove(work.topic)
            raise


def remove_if_abandoned(claim: Claim, *, work: str, token: str) -> None:
    watch = Watch(token)
    if watch.is_held(claim.job):
        claim.give_back(due_at=timezone.now() + SILENCE)
    # A command that succeeds withdraws this job before it lets go of its lock.
    elif claim.row.exists():
        remove(work)
        watch.forget()


def remove(topic: str) -> None:
    kind, pk = topic.split(":")
    if kind == "campaign":
        for campaign in Campaign.objects.filter(pk=int(pk)):
            control.delete(campaign)
    elif kind == "comparison":
        for comparison in Comparison.objects.filter(pk=int(pk)):
            _finish_simulated_tiebreak(comparison)
            request.delete(comparison)
    else:
        # The workers may have finished the import, and someone may have launched a campaign on it.
        unused = Dataset.objects.filter(pk=int(pk)).exclude(classifiers__campaigns__isnull=False)
        for dataset in unused:
            for each in dataset.screenings.all():
                screening.delete(each)
            discard(dataset)


def _finish_simulated_tiebreak(comparison: Comparison) -> None:
    """Its people stopped with the command. Other comparisons share its answers, so it stays."""
    for tiebreak in comparison.tiebreaks.filter(campaign__crowd__simulated=True):
        campaign = tiebreak.campaign
        cancel(campaign.topic)
        control.finish(campaign)
        wait_for([campaign.topic])
