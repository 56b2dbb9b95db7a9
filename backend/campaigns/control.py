"""What a researcher does to a campaign once it is launched."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction

from annotation import crowds
from annotation.models import Crowd
from annotation.pay.studies import check_can_delete
from backend.campaigns import jobs
from backend.campaigns.models import PLAN, VOCABULARY, Campaign
from backend.datasets import removal, storage
from backend.datasets.models import Dataset
from backend.jobs.progress import cancel
from discovery.characterize.names import Vocabulary
from discovery.errors import InputError


def pause(campaign: Campaign) -> None:
    """Hand out no more questions. People may still answer those they hold."""
    with changing(campaign):
        if campaign.stage == Campaign.Stage.FINISHED:
            raise InputError(f"{campaign} is finished, so there is nothing to pause.")
        crowds.set_state(campaign.crowd, Crowd.State.PAUSED)


def resume(campaign: Campaign) -> None:
    with changing(campaign):
        if campaign.paused:
            crowds.set_state(campaign.crowd, Crowd.State.OPEN)


def end_find(campaign: Campaign) -> None:
    """Go on to Explain with the answers so far."""
    with changing(campaign):
        campaign.find_ended = True


def finish(campaign: Campaign) -> None:
    """Ask nothing more, and report on the answers so far."""
    with changing(campaign):
        campaign.find_ended = campaign.explain_ended = True
        crowds.set_state(campaign.crowd, Crowd.State.FINISHED)


def extend(campaign: Campaign, *, budget: int | None, explain_budget: int | None) -> None:
    """Raise either budget to a new total. A finished campaign opens again."""
    with changing(campaign):
        plan = campaign.plan
        if budget is not None and budget != plan.search.budget:
            if not plan.find or budget < plan.search.budget:
                raise InputError("Find's budget can only be raised, in a campaign that has Find.")
            plan = replace(plan, search=replace(plan.search, budget=budget))
            campaign.find_ended = False
        if explain_budget is not None and explain_budget != plan.explain_budget:
            if not plan.explain or plan.scope != "errors" or explain_budget < plan.explain_budget:
                raise InputError(
                    "Explain's budget can only be raised, in a campaign that explains the errors."
                )
            plan = replace(plan, explain_budget=explain_budget)
            campaign.explain_ended = False
        campaign.stored_plan = PLAN.dump_python(plan, mode="json")


def refresh_results(campaign: Campaign) -> None:
    jobs.soon(jobs.SUMMARISE, campaign.pk)


def set_vocabulary(campaign: Campaign, vocabulary: Vocabulary) -> None:
    with changing(campaign):
        campaign.stored_vocabulary = VOCABULARY.dump_python(vocabulary, mode="json")


def delete(campaign: Campaign) -> None:
    """Remove the campaign with its participants and all their answers."""
    check_can_delete(campaign.crowd)
    folder = campaign.folder
    with transaction.atomic():
        cancel(campaign.topic)
        Crowd.objects.filter(pk=campaign.pk).delete()
    storage.remove_folder(folder)


def delete_dataset(dataset: Dataset) -> None:
    campaigns = Campaign.objects.filter(classifier__dataset=dataset)
    # All first, so that a refusal leaves every campaign whole.
    for campaign in campaigns:
        check_can_delete(campaign.crowd)
    for campaign in campaigns:
        delete(campaign)
    removal.remove(dataset)


def lock(campaign: Campaign) -> None:
    """Take the campaign's row for this transaction, and read it and its crowd afresh."""
    rows = Campaign.objects.select_related("crowd", "classifier__dataset")
    campaign.refresh_from_db(from_queryset=rows.select_for_update(of=["self"], no_key=True))


@contextmanager
def changing(campaign: Campaign) -> Iterator[None]:
    """Saves what the block changes, and has the campaign act on it."""
    with transaction.atomic():
        lock(campaign)
        yield
        campaign.save()
        jobs.soon(jobs.ADVANCE, campaign.pk)
