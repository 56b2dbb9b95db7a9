"""How the background work for a dataset or a campaign stands."""

from dataclasses import dataclass

from backend.jobs.heartbeat import staffed_queues
from backend.jobs.models import WORKER_QUEUES
from backend.jobs.progress import Progress, unfinished


@dataclass(frozen=True)
class Work:
    jobs: list[Progress]
    # The queues that no worker serves.
    unstaffed: list[str]

    @property
    def failed(self) -> bool:
        return any(job.failure for job in self.jobs)


def work_on(topic: str) -> Work:
    return Work(unfinished([topic]), sorted(set(WORKER_QUEUES) - staffed_queues()))
