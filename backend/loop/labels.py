"""The labels that a campaign can vouch for."""

import numpy as np

from annotation import verdicts
from backend.campaigns.models import Campaign
from backend.campaigns.preparing import known_labels
from backend.datasets import storage
from backend.loop.models import Tiebreak
from discovery.arrays import Ints
from discovery.search.evidence import CANT_TELL, NONE_OF_THESE, UNASKED


def tiebreak_of(audit: Campaign) -> Campaign | None:
    """None until a comparison with this audit has asked."""
    found = Tiebreak.objects.select_related("campaign__crowd").filter(audit=audit).first()
    return found.campaign if found else None


def settled_labels(campaign: Campaign, *, even_doubtful: bool = False) -> Ints:
    """By position: the imported or inherited label, or else the settled verdict of the campaign
    or its tie-break. Byte-identical items share one. A verdict that awaits another person is none.

    One that was settled in doubt is no label either, except to compare versions: most of those go
    against the old version, so leaving them out would flatter it.
    """
    dataset = campaign.dataset
    groups, by_group = storage.load_array(dataset.groups), np.full(dataset.size, UNASKED)
    classes: dict[str | None, int] = {name: at for at, name in enumerate(dataset.classes)}
    for source in filter(None, (campaign, tiebreak_of(campaign))):
        for verdict in verdicts.labels(source.crowd):
            if not (verdict.confirmed or even_doubtful):
                continue
            label = CANT_TELL if verdict.cant_tell else classes.get(verdict.label, NONE_OF_THESE)
            by_group[groups[verdict.subject]] = label
    known = known_labels(campaign)
    return np.where(known == UNASKED, by_group[groups], known)
