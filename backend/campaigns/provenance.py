"""What a campaign ran with, noted at its start: settings and libraries change afterwards."""

from dataclasses import dataclass
from importlib.metadata import version

from django.conf import settings
from pydantic import TypeAdapter

from backend.campaigns.models import Campaign, Product

LIBRARIES = ("blindspotter", "numpy", "scikit-learn", "timm", "torch", "transformers")


@dataclass(frozen=True)
class Provenance:
    detector: str
    region_namer: str
    versions: dict[str, str]
    # Of the arrays that the search has stored.
    search_format: int


_PROVENANCE = TypeAdapter(Provenance)


def current(search_format: int) -> Provenance:
    versions = {name: version(name) for name in LIBRARIES}
    return Provenance(settings.DETECTOR, settings.REGION_NAMER, versions, search_format)


def of(campaign: Campaign) -> Provenance:
    """Of a campaign that has been prepared."""
    return _PROVENANCE.validate_python(campaign.products.get(kind=Product.Kind.SEARCH).value)
