"""Changes to a campaign that cannot invalidate an answer: its name, readers and concept names."""

from collections.abc import Iterable
from dataclasses import replace

from django.contrib.auth.models import User

from backend.campaigns import control
from backend.campaigns.models import Campaign
from discovery.errors import InputError


def rename(campaign: Campaign, name: str) -> None:
    campaign.name = name
    campaign.save(update_fields=["name"])


def share(campaign: Campaign, readers: Iterable[User]) -> None:
    campaign.shared_with.set(readers)


def merge_concept(campaign: Campaign, name: str, into: str) -> None:
    vocabulary = campaign.vocabulary
    if vocabulary.split(name) == vocabulary.split(into):
        raise InputError(f"“{name}” and “{into}” already count as one concept.")
    control.set_vocabulary(campaign, replace(vocabulary, merges={**vocabulary.merges, name: into}))


def split_concept(campaign: Campaign, name: str) -> None:
    vocabulary = campaign.vocabulary
    splits = tuple(dict.fromkeys([*vocabulary.splits, name]))
    apart = replace(vocabulary, splits=splits)
    before, after = (each.broader(each.split(name)[1]) for each in (vocabulary, apart))
    if before == after:
        raise InputError(f"“{name}” is only a form of “{before}”, or has been merged into it.")
    control.set_vocabulary(campaign, apart)


def restore_concept(campaign: Campaign, name: str) -> None:
    """Undo the merge or the split of this name."""
    vocabulary = campaign.vocabulary
    merges = {source: into for source, into in vocabulary.merges.items() if source != name}
    splits = tuple(other for other in vocabulary.splits if other != name)
    control.set_vocabulary(campaign, replace(vocabulary, merges=merges, splits=splits))
