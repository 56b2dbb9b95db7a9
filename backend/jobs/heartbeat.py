"""How a process shows that it, and the job that it runs, are alive."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import Error as DatabaseFault
from django.db import connection
from django.utils import timezone

from backend.jobs.models import Worker

logger = logging.getLogger(__name__)

BEAT = timedelta(seconds=4)
# Several missed beats, so that a busy database is not taken for a death.
SILENCE = timedelta(seconds=30)


def process_name(pid: int | None = None) -> str:
    return f"{pid or os.getpid()}@{socket.gethostname()}"[:120]


def alive_since() -> datetime:
    return timezone.now() - SILENCE


def staffed_queues() -> set[str]:
    alive = Worker.objects.filter(heartbeat_at__gt=alive_since())
    return set(alive.values_list("queue", flat=True))


@contextmanager
def on_duty(queue: str) -> Iterator[None]:
    """Keep this process listed as serving the queue."""

    def report() -> None:
        state = {"queue": queue, "heartbeat_at": timezone.now()}
        Worker.objects.update_or_create(name=process_name(), defaults=state)

    report()
    with beating(report):
        yield


@contextmanager
def beating(beat: Callable[[], object]) -> Iterator[None]:
    """Call `beat` from a thread every few seconds, for as long as the block runs."""
    stopped = threading.Event()

    def keep_beating() -> None:
        while not stopped.wait(BEAT.total_seconds()):
            try:
                beat()
            except DatabaseFault as error:
                logger.warning("Missed a heartbeat: %s", error)
            finally:
                connection.close()

    threading.Thread(target=keep_beating, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
