from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.db import connections
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from backend.cli import serving
from backend.cli.base import ProductCommand
from backend.jobs import ports
from backend.jobs.supervisor import follow_supervisor

# Requests mostly wait on the database, and each thread keeps a connection to it.
THREADS = 8


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        serving.add_address_options(parser)
        parser.add_argument("--processes", type=int, default=1, help="default: %(default)s")

    def handle(self, *, host: str, port: int, processes: int, **_: Any) -> None:
        # A supervisor holds the port for its child.
        holding = nullcontext() if follow_supervisor() else ports.holding(host, port)
        # The server forks, and a connection must not cross a fork.
        connections.close_all()
        server = Granian(
            "backend.wsgi.application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=processes,
            blocking_threads=THREADS,
            # Counts open connections, of which each participant's browser keeps several.
            backpressure=4096,
            respawn_failed_workers=True,
            log_level=LogLevels.error,
        )
        # Granian's own loader would look for `backend` in the current folder first.
        with holding:
            server.serve(target_loader=import_string)
