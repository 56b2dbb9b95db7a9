from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from backend.accounts.access import anyone_has_signed_in
from backend.backups.archive import restore
from backend.cli.base import ProductCommand
from backend.datasets.models import Dataset
from backend.jobs.heartbeat import staffed_queues
from backend.jobs.watching import remove_all_unfinished
from discovery.errors import InputError


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="written by `backup`")

    def handle(self, *, file: Path, **_: Any) -> None:
        if Dataset.objects.exists() or anyone_has_signed_in():
            raise InputError("This home is in use. Restore into an empty home and database.")
        if staffed_queues():
            raise InputError("Stop the server and the workers before restoring.")
        restore(file)
        remove_all_unfinished()
        self.stdout.write(f"Restored {file}.")
