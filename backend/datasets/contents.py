"""Reads items back, as the models and the pages need them."""

from collections.abc import Iterable, Sequence

from backend.datasets import storage
from backend.datasets.computed import LOOKUP
from backend.datasets.models import Dataset, Item
from backend.datasets.readers.classes import ClassList
from backend.datasets.readers.index import ItemIndex


def items_at(dataset: Dataset, positions: Iterable[int]) -> list[Item]:
    """In the order of `positions`."""
    wanted = [int(position) for position in positions]
    found = {
        item.position: item
        for start in range(0, len(wanted), LOOKUP)
        for item in dataset.items.filter(position__in=wanted[start : start + LOOKUP])
    }
    return [found[position] for position in wanted]


def keys_at(dataset: Dataset, positions: Sequence[int]) -> list[str]:
    """The ids of up to LOOKUP items, in the order of `positions`."""
    keys = dict(dataset.items.filter(position__in=positions).values_list("position", "key"))
    return [keys[position] for position in positions]


def images_of(dataset: Dataset, items: Sequence[Item]) -> list[bytes]:
    return [storage.read(dataset.picture_name(item.digest)) for item in items]


def texts_or_images(dataset: Dataset, items: Sequence[Item]) -> list[str] | list[bytes]:
    if dataset.kind == Dataset.Kind.IMAGES:
        return images_of(dataset, items)
    return [item.text for item in items]


def column(dataset: Dataset, field: str) -> list[str]:
    """One text field of every item, in order."""
    return list(dataset.items.order_by("position").values_list(field, flat=True).iterator())


def index_of(dataset: Dataset) -> ItemIndex:
    """For reading a later file against the dataset."""
    return ItemIndex(column(dataset, "key"), list(dataset.skipped))


def class_lists_of(dataset: Dataset) -> list[ClassList]:
    """To put before a later file's classes when reconciling, so that stored positions hold."""
    origin = f"the dataset {dataset.name}"
    lists = [ClassList(origin, tuple(dataset.classes))]
    if numbered := dataset.numbered_classes:
        names, numbers = tuple(numbered["names"]), tuple(numbered["numbers"])
        lists.append(ClassList(origin, names, numbers=numbers, complete=not numbers))
    return lists
