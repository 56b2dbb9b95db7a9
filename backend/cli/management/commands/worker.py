import os
from argparse import ArgumentParser
from typing import Any

from threadpoolctl import threadpool_limits

from backend.cli.base import ProductCommand
from backend.jobs.broker import work
from backend.jobs.models import WORKER_QUEUES, Queue
from backend.jobs.supervisor import follow_supervisor


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "queue", choices=WORKER_QUEUES, help="light: the search and results; model: inference"
        )

    def handle(self, *, queue: str, **_: Any) -> None:
        follow_supervisor()
        if queue == Queue.LIGHT:
            # Its matrices are small, and idle threads would spin on the web server's cores. The
            # variable reaches the libraries that are not loaded yet.
            os.environ["OMP_NUM_THREADS"] = "1"
            threadpool_limits(1)
        work(queue)
