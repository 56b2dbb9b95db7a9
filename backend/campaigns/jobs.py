"""A campaign's kinds of job."""

from datetime import timedelta

from backend.campaigns.models import Campaign, topic_of
from backend.jobs.models import Job, Queue
from backend.jobs.queueing import JobKind

_FIND, _EXPLAIN = "backend.campaigns.find", "backend.campaigns.explain"

PREPARE = JobKind("backend.campaigns.preparing.prepare", "Preparing the search", Queue.MODEL)
ADVANCE = JobKind("backend.campaigns.advancing.advance", "Choosing questions", paced=True)
CONSULT = JobKind(f"{_FIND}.model_jobs.consult", "Getting a second opinion", Queue.MODEL)
CHOOSE = JobKind(f"{_EXPLAIN}.choosing.choose", "Choosing representatives", Queue.MODEL)
SURVEY = JobKind(
    f"{_EXPLAIN}.model_jobs.survey", "Finding objects in the pool", Queue.MODEL, paced=True
)
DEPICT = JobKind(f"{_EXPLAIN}.model_jobs.depict", "Making scene graphs and heat maps", Queue.MODEL)
MEASURE = JobKind(f"{_EXPLAIN}.model_jobs.measure", "Testing the causes", Queue.MODEL)
SUMMARISE = JobKind("backend.campaigns.summarising.summarise", "Updating the results")


def soon(kind: JobKind, campaign_id: int, delay: timedelta = timedelta()) -> None:
    kind.enqueue(topic_of(campaign_id), delay=delay, campaign=campaign_id)


def failed(kind: JobKind, campaign: Campaign) -> bool:
    return Job.objects.filter(
        topic=campaign.topic, handler=kind.handler, state=Job.State.FAILED
    ).exists()


def outstanding(kind: JobKind, campaign: Campaign) -> bool:
    """Whether such a job waits, runs, or has failed and awaits a retry."""
    states = [Job.State.WAITING, Job.State.RUNNING, Job.State.FAILED]
    return Job.objects.filter(topic=campaign.topic, handler=kind.handler, state__in=states).exists()
