"""Has the causes tested on the model once the answers are in, and again if they change."""

import json

from annotation.models import CONCEPT_TASKS, Question
from backend.campaigns import artefacts, jobs
from backend.campaigns.explain import cases
from backend.campaigns.models import Campaign
from backend.campaigns.state import State
from backend.datasets.artefacts import Format
from backend.datasets.computed import digest_of
from discovery.characterize.measuring import Measurements

MEASUREMENTS = Format("measurements", Measurements)


def advance(state: State) -> bool:
    """Returns whether the test is still to come."""
    campaign = state.campaign
    if campaign.explain_ended and jobs.failed(jobs.MEASURE, campaign):
        # The researcher has chosen to finish with the causes untested.
        return False
    source = source_of(state)
    measured = artefacts.find(campaign, MEASUREMENTS)
    if source == (measured.source if measured else ""):
        return False
    if not jobs.outstanding(jobs.MEASURE, campaign):
        jobs.soon(jobs.MEASURE, campaign.pk)
    return True


def source_of(state: State) -> str:
    """A digest of what the causes rest on; empty if no concept question has an answer."""
    answered = Question.objects.filter(
        crowd=state.campaign.pk, task__in=CONCEPT_TASKS, verdict__isnull=False
    )
    markings = list(answered.order_by("pk").values_list("subject", "verdict"))
    if not markings:
        return ""
    fitting = [each.position for each in cases.current(state)]
    ingredients = [markings, fitting, state.campaign.stored_vocabulary]
    return digest_of(json.dumps(ingredients, sort_keys=True).encode())


def stored(campaign: Campaign) -> Measurements | None:
    measured = artefacts.read(campaign, MEASUREMENTS)
    return measured.value if measured else None
