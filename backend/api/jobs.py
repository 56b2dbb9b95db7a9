"""How the background work on a dataset or a campaign stands."""

from rest_framework.request import Request
from rest_framework.response import Response

from backend.api.base import Endpoint
from backend.api.parsing import Output, described
from backend.jobs import progress


class Job(Output):
    title: str
    done: int
    total: int
    seconds_left: int | None
    failure: str | None
    """Why it failed. A failed job waits for a retry."""


class Jobs(Output):
    unfinished: list[Job]


class CampaignJobs(Endpoint):
    @described("campaigns_jobs", Jobs)
    def get(self, request: Request, id: int) -> Response:
        """The campaign's background work that is waiting, running or failed."""
        return _jobs(self.campaign(id).topic)


class DatasetJobs(Endpoint):
    @described("datasets_jobs", Jobs)
    def get(self, request: Request, id: int) -> Response:
        """The import's progress, or the cause of its failure."""
        return _jobs(self.dataset(id).topic)


class RetryCampaign(Endpoint):
    @described("campaigns_retry", Jobs)
    def post(self, request: Request, id: int) -> Response:
        """Run the campaign's failed jobs again."""
        topic = self.campaign(id).topic
        progress.retry_failed([topic])
        return _jobs(topic)


class RetryDataset(Endpoint):
    @described("datasets_retry", Jobs)
    def post(self, request: Request, id: int) -> Response:
        """Run the import's failed jobs again."""
        topic = self.dataset(id).topic
        progress.retry_failed([topic])
        return _jobs(topic)


def _jobs(topic: str) -> Response:
    return Response(Jobs(unfinished=jobs_of(topic)).model_dump())


def jobs_of(topic: str) -> list[Job]:
    return [
        Job(
            title=job.title,
            done=job.done,
            total=job.total,
            seconds_left=None if job.time_left is None else round(job.time_left.total_seconds()),
            failure=job.failure or None,
        )
        for job in progress.unfinished([topic])
    ]
