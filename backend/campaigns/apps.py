from typing import Any

from django.apps import AppConfig


class CampaignsConfig(AppConfig):
    name = "backend.campaigns"

    def ready(self) -> None:
        from annotation.signals import crowd_changed
        from backend.campaigns import jobs

        def advance_soon(*, crowd_id: int, **_: Any) -> None:
            jobs.soon(jobs.ADVANCE, crowd_id)

        crowd_changed.connect(advance_soon, weak=False, dispatch_uid=self.name)
