"""Notices the death of a command, however it dies, so that its unfinished work can be removed.

The command queues a job to remove the work, keeps putting that job off, and withdraws it when it
succeeds. It also holds a lock in its home, which tells the processes there at once that it has
died, or that it has only been suspended. A process with another home goes by the job's due time.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from backend.jobs.heartbeat import SILENCE, beating
from backend.jobs.models import Job
from backend.jobs.queueing import JobKind
from backend.jobs.running import run

REMOVE = JobKind("command.remove-unfinished", "Removing what a stopped command left")
# Another process that is only trying the lock has let go by then.
LOCK_WAIT_SECONDS = 0.1


class Watch:
    """One command's hold on the work of one topic."""

    def __init__(self, token: str) -> None:
        self.token = token
        self._folder: Path = settings.HOME / "commands" / token
        self._lock = FileLock(self._folder / "lock", timeout=LOCK_WAIT_SECONDS)

    def cover(self, topic: str) -> None:
        """Call it in the transaction that creates the work."""
        REMOVE.enqueue(topic, delay=SILENCE, work=topic, token=self.token)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Unless the block ends well, the job stays queued."""
        ours = _watched().filter(arguments__token=self.token)
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with self._lock, beating(lambda: ours.update(due_at=timezone.now() + SILENCE)):
                yield
                ours.delete()
        finally:
            if not ours.exists():
                self.forget()

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def is_held(self, job: Job) -> bool:
        if not self._folder.exists():
            return job.due_at > timezone.now()
        try:
            with self._lock:
                return False
        except Timeout:
            return True


def command_is_alive(topic: str) -> bool | None:
    """Whether the command that works on the topic still runs. None if no command does."""
    job = _watched().filter(topic=topic).first()
    return Watch(job.arguments["token"]).is_held(job) if job else None


def remove_abandoned() -> None:
    """Do now what the workers would do once each dead command had been silent for long enough."""
    for job in _watched().filter(state=Job.State.WAITING):
        if not Watch(job.arguments["token"]).is_held(job):
            Job.objects.filter(pk=job.pk).update(due_at=timezone.now())
            run(job.pk)


def _watched() -> QuerySet[Job]:
    return Job.objects.filter(kind=REMOVE.name, state__in=[Job.State.WAITING, Job.State.RUNNING])
