"""A throw-away Blindspotter: filled from this process, then served by `serve`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
import httpx

from benchmarks.deployment.program import Program


@contextmanager
def fresh_home() -> Iterator[Program]:
    """Import whatever needs Django's models inside this."""
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(folder))
        program.run("list")
        os.environ["BLINDSPOTTER_HOME"] = str(program.home)
        os.environ["DJANGO_SETTINGS_MODULE"] = "backend.settings"
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        django.setup()
        yield program


@contextmanager
def served(program: Program) -> Iterator[tuple[httpx.Client, int]]:
    """A client of its API, and the id of the process above all of the server's."""
    headers = {"Authorization": f"Bearer {program.run('api-token').strip()}"}
    with program.serving() as server:
        address = f"{server.url}/api/v1/"
        client = httpx.Client(base_url=address, headers=headers, timeout=180, trust_env=False)
        yield client, server.process.pid
