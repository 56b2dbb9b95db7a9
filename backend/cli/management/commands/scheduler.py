import time
from typing import Any

from backend.cli.base import ProductCommand
from backend.jobs.sweeper import SWEEP_SECONDS, sweep


class Command(ProductCommand):
    def handle(self, **_: Any) -> None:
        while True:
            sweep()
            time.sleep(SWEEP_SECONDS)
