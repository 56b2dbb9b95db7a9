"""What a campaign ran with, noted at its start: settings and libraries change afterwards."""

from dataclasses import dataclass
from importlib.metadata import version

from django.conf import settings

from backend.campaigns.models import Campaign
from backend.datasets.artefacts import Format
from discovery.search import preparation

LIBRARIES = ("blindspotter", "numpy", "scikit-learn", "timm", "torch", "transformers")


@dataclass(frozen=True)
class Provenance:
    detector: str
    region_namer: str
    versions: dict[str, str]


# Made once, as the campaign starts: the search's groundwork, and what it ran with.
SEARCH = Format("search", Provenance, preparation.ARRAYS)


def current() -> Provenance:
    versions = {name: version(name) for name in LIBRARIES}
    return Provenance(settings.DETECTOR, settings.REGION_NAMER, versions)


def of(campaign: Campaign) -> Provenance:
    """Of a campaign that has been prepared."""
    return SEARCH.read(campaign.artefacts.get(kind=SEARCH.name)).value
