"""Notices the death of a command, however it dies, so that its unfinished work can be removed.

The command queues a job to remove the work, keeps putting that job off, and withdraws it when it
succeeds. It also holds a lock in its home, and a process that finds the lock free makes the job
due. Silence alone proves little, since the command may be suspended, or its machine asleep.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from backend.jobs.heartbeat import alive_since, beating
from backend.jobs.models import Job
from backend.jobs.queueing import JobKind
from backend.jobs.running import run

REMOVE = JobKind("command.remove-unfinished", "Removing what a stopped command left")
# The silence after which a command is given up although nobody can see its lock.
PATIENCE = timedelta(days=7)
# Another process that is only trying the lock has let go by then.
LOCK_WAIT_SECONDS = 0.1


class Watch:
    """One command's hold on the work of one topic."""

    def __init__(self, token: str) -> None:
        self.token = token
        self._folder: Path = settings.HOME / "commands" / token
        self._lock = FileLock(self._folder / "lock", timeout=LOCK_WAIT_SECONDS)

    def cover(self, topic: str, *, temporary: bool = False) -> None:
        """Call it in the transaction that creates the work."""
        REMOVE.enqueue(topic, delay=PATIENCE, token=self.token, temporary=temporary)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Unless the block ends well, the job stays queued."""
        ours = _watched().filter(arguments__token=self.token)
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with self._lock, beating(lambda: ours.update(due_at=timezone.now() + PATIENCE)):
                yield
                ours.delete()
        finally:
            if not ours.exists():
                self.forget()

    def topics(self) -> list[str]:
        """What it covers. Work whose transaction never committed is not among them."""
        return list(_watched().filter(arguments__token=self.token).values_list("topic", flat=True))

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def is_held(self) -> bool | None:
        """Whether the command lives. None if its lock is in another home, or another user's."""
        if not self._folder.exists():
            return None
        try:
            with self._lock:
                return False
        except Timeout:
            return True
        except OSError:
            return None


def command_is_alive(topic: str) -> bool | None:
    """Whether the command that works on the topic still runs. None if no command does."""
    job = _watched().filter(topic=topic).first()
    if job is None:
        return None
    held = Watch(job.arguments["token"]).is_held()
    return job.due_at - PATIENCE > alive_since() if held is None else held


def give_up_silent() -> None:
    """Has the workers clear up after the commands that have fallen silent and are dead."""
    _give_up_dead(_watched().filter(due_at__lt=alive_since() + PATIENCE))


def remove_all_unfinished() -> None:
    """Clears up in a restored database, in which no command is at work."""
    _watched().update(due_at=timezone.now())
    remove_abandoned()


def remove_abandoned() -> None:
    """Clears up here and now after every command that is dead."""
    _give_up_dead(_watched())
    for job in _watched().filter(due_at__lte=timezone.now()):
        run(job.pk)


def _give_up_dead(jobs: QuerySet[Job]) -> None:
    for job in jobs:
        watch = Watch(job.arguments["token"])
        if watch.is_held() is False:
            Job.objects.filter(pk=job.pk).update(due_at=timezone.now())
            watch.forget()


def _watched() -> QuerySet[Job]:
    return Job.objects.filter(kind=REMOVE.name, state__in=[Job.State.WAITING, Job.State.RUNNING])
