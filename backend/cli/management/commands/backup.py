from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from backend.backups.archive import back_up, is_backup
from backend.cli.base import ProductCommand
from backend.cli.outputs import Output


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="the ZIP file to write")

    def handle(self, *, file: Path, **_: Any) -> None:
        with Output({file: is_backup}, private=True).opened(file) as draft:
            back_up(draft)
        self.stdout.write(f"Wrote {file}. It holds the secret key and participants' data.")
