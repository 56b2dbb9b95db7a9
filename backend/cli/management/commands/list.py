from collections.abc import Sequence
from typing import Any

from backend.campaigns.models import Campaign
from backend.cli.base import ProductCommand
from backend.datasets.models import Dataset


class Command(ProductCommand):
    def handle(self, **_: Any) -> None:
        datasets = [
            (dataset.name, f"{dataset.size:,}", dataset.kind, dataset.state)
            for dataset in Dataset.objects.order_by("pk")
        ]
        self.table("datasets", ("Dataset", "Items", "Kind", "State"), datasets)
        self.stdout.write()
        campaigns = [
            (
                str(campaign.pk),
                campaign.name,
                campaign.dataset.name,
                "paused" if campaign.paused else campaign.stage,
                "simulated" if campaign.crowd.simulated else "live",
            )
            for campaign in Campaign.objects.select_related(
                "crowd", "classifier__dataset"
            ).order_by("pk")
        ]
        self.table("campaigns", ("Campaign", "Name", "Dataset", "Stage", "Crowd"), campaigns)

    def table(self, what: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        if not rows:
            self.stdout.write(f"No {what} yet.")
            return
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        for row in (header, *rows):
            self.stdout.write("  ".join(map(str.ljust, row, widths)).rstrip())
