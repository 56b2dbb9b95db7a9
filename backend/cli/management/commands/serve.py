from argparse import ArgumentParser
from typing import Any

from backend.accounts import access
from backend.cli import serving
from backend.cli.base import ProductCommand
from backend.jobs.supervisor import reserved


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        serving.add_address_options(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        with reserved(host, port):
            links = []
            if not access.anyone_has_signed_in():
                links.append(("Sign in (works once)", access.new_sign_in_path(access.researcher())))
            serving.serve(host, port, links)
