from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from backend.backups.archive import back_up
from backend.cli.base import ProductCommand


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="the ZIP file to write")

    def handle(self, *, file: Path, **_: Any) -> None:
        back_up(file)
        self.stdout.write(f"Wrote {file}. It holds the secret key and participants' data.")
