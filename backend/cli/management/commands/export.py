from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from backend.campaigns import jobs
from backend.cli import campaigns
from backend.cli.base import ProductCommand
from backend.jobs.progress import wait_for


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        campaigns.add_campaign_argument(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")

    def handle(self, *, campaign: str, out: Path, **_: Any) -> None:
        found = campaigns.named_campaign(campaign)
        folder = campaigns.ResultFolder(out)
        # The latest answers, without waiting for models that may run for an hour.
        wait_for([found.topic], only=jobs.PREPARE)
        jobs.soon(jobs.SUMMARISE, found.pk)
        wait_for([found.topic], only=jobs.SUMMARISE)
        campaigns.report(found, folder)
