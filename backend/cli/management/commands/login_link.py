from argparse import ArgumentParser
from typing import Any

from backend.accounts import access
from backend.cli.base import ProductCommand
from backend.cli.serving import last_base_url


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", help="default: the first administrator")

    def handle(self, *, user: str | None, **_: Any) -> None:
        self.stdout.write(last_base_url() + access.new_sign_in_path(access.researcher(user)))
