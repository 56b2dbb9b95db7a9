"""The broker that needs no set-up: kombu's SQLAlchemy transport on a SQLite file of its own."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from queue import Empty
from typing import Any

from kombu import Connection
from kombu.transport import TRANSPORT_ALIASES, sqlalchemy
from sqlalchemy import text

from backend.jobs.models import WORKER_QUEUES

TRANSPORT_ALIASES["embedded"] = f"{__name__}:Transport"

_OLDEST = text(
    "SELECT m.id, m.payload FROM kombu_message m JOIN kombu_queue q ON q.id = m.queue_id"
    " WHERE q.name = :queue ORDER BY m.id LIMIT 1"
)
_REMOVE = text("DELETE FROM kombu_message WHERE id = :id")


class Channel(sqlalchemy.Channel):  # type: ignore[misc]
    def _get(self, queue: str) -> Any:
        # The stock method takes the write lock at each poll, and keeps every message for ever.
        try:
            oldest = self.session.execute(_OLDEST, {"queue": queue}).first()
            if oldest is None or not self.session.execute(_REMOVE, {"id": oldest.id}).rowcount:
                raise Empty
            return json.loads(oldest.payload)
        finally:
            self.session.commit()


class Transport(sqlalchemy.Transport):  # type: ignore[misc]
    Channel = Channel
    # Set here because the transport hands its options to SQLAlchemy, which refuses this one.
    polling_interval = 0.04


def url(home: Path) -> str:
    return f"embedded+sqlite:///{_file(home)}"


def reset(home: Path) -> None:
    """Start an empty broker. Nothing is lost, since the job table says what is left to do."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{_file(home)}{suffix}").unlink(missing_ok=True)
    with closing(sqlite3.connect(_file(home))) as database:
        database.execute("PRAGMA journal_mode=WAL")
    # Workers that start together would race to create the tables and the queues.
    with Connection(url(home)) as connection:
        for queue in WORKER_QUEUES:
            connection.default_channel.queue_declare(queue)


def _file(home: Path) -> Path:
    return home / "broker.sqlite3"
