import socket
from argparse import ArgumentParser
from typing import Any

from backend.cli.base import ProductCommand
from backend.jobs.heartbeat import alive_since
from backend.jobs.models import SCHEDULER, WORKER_QUEUES, Worker
from discovery.errors import InputError


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role", choices=[*WORKER_QUEUES, SCHEDULER])

    def handle(self, *, role: str, **_: Any) -> None:
        here = Worker.objects.filter(queue=role, name__endswith=f"@{socket.gethostname()}")
        if not here.filter(heartbeat_at__gt=alive_since()).exists():
            raise InputError(f"No `{role}` process on this host has been heard from lately.")
