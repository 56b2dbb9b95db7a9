from argparse import ArgumentParser
from typing import Any

from backend.cli.base import ProductCommand
from backend.jobs.broker import work
from backend.jobs.models import WORKER_QUEUES
from backend.jobs.supervisor import follow_supervisor


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "queue", choices=WORKER_QUEUES, help="light: the search and results; model: inference"
        )

    def handle(self, *, queue: str, **_: Any) -> None:
        follow_supervisor()
        work(queue)
