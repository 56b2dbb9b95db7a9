"""Keeps each of Blindspotter's own hub models at the revision that this home first used.

Embeddings, second opinions and detections are then comparable from one job, dataset and campaign
to the next. An audited model is pinned at each import instead, since its new versions are wanted.
"""

from collections.abc import Iterable

from backend.datasets.models import HubModel
from discovery import hub


def revision_of(model: str) -> str:
    """The commit to use, recorded now if it is the first time; empty for a folder."""
    if not hub.is_hub_name(model):
        return ""
    if known := recorded([model]):
        return known[model]
    revision = hub.current_revision(model)
    # Of two jobs that get here together, both take the first one's answer.
    return HubModel.objects.get_or_create(name=model, defaults={"revision": revision})[0].revision


def pinned(model: str) -> str:
    """`owner/model@commit` for a hub name, and a folder as it is."""
    return hub.at_revision(model, revision_of(model))


def recorded(models: Iterable[str]) -> dict[str, str]:
    """The commit of each of those models that has been used."""
    found = HubModel.objects.filter(name__in=models).order_by("name")
    return dict(found.values_list("name", "revision"))
