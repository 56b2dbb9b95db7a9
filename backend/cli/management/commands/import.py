from argparse import ArgumentParser
from typing import Any

from backend.cli.base import ProductCommand
from backend.cli.importing import add_import_options, files_from, import_dataset


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="what to call the dataset")
        add_import_options(parser)

    def handle(self, *, name: str, **options: Any) -> None:
        import_dataset(name, files_from(options))
