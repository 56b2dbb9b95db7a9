import time
from typing import Any

from backend.cli.base import ProductCommand
from backend.jobs.heartbeat import on_duty
from backend.jobs.models import SCHEDULER
from backend.jobs.sweeper import SWEEP_SECONDS, sweep


class Command(ProductCommand):
    def handle(self, **_: Any) -> None:
        with on_duty(SCHEDULER):
            while True:
                sweep()
                time.sleep(SWEEP_SECONDS)
