from argparse import ArgumentParser
from typing import Any

from backend.accounts import access
from backend.cli.base import ProductCommand


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", help="default: the first administrator")

    def handle(self, *, user: str | None, **_: Any) -> None:
        self.stdout.write(access.new_api_token(access.researcher(user), "From the command line"))
