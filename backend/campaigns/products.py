"""Storing and reading what jobs make for a campaign."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.db import transaction

from backend.campaigns.models import Campaign, Product
from backend.datasets import storage


def find(campaign: Campaign, kind: Product.Kind) -> Product | None:
    return campaign.products.filter(kind=kind).first()


def arrays_of(product: Product, *names: str) -> dict[str, Any]:
    """The named arrays, or all of them."""
    return {name: storage.load_array(product.files[name]) for name in names or product.files}


def save_arrays(campaign: Campaign, arrays: Mapping[str, Any]) -> dict[str, str]:
    """Do this before the transaction, and hand the result to `record`."""
    folder = campaign.folder
    return {name: storage.save_array(f"{folder}/{name}", array) for name, array in arrays.items()}


def record(
    campaign: Campaign,
    kind: Product.Kind,
    files: Mapping[str, str] | None = None,
    *,
    value: Any = None,
    source: str = "",
) -> None:
    product = find(campaign, kind) or Product(campaign=campaign, kind=kind)
    for stale in product.earlier_files.values():
        transaction.on_commit(partial(storage.remove, stale))
    product.earlier_files, product.files = product.files, dict(files or {})
    product.value, product.source = value, source
    product.save()


def changing_files() -> list[str]:
    """The files that a running campaign soon replaces, and then removes."""
    kinds = [Product.Kind.RESULTS, Product.Kind.OPINIONS]
    current = Product.objects.filter(kind__in=kinds).values_list("files", flat=True)
    return [file for files in current for file in files.values()]
