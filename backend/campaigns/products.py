"""Storing and reading what jobs make for a campaign."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from django.db import transaction

from backend.campaigns.models import Campaign, Product
from backend.datasets import storage
from discovery.arrays import Ints
from discovery.search.evidence import UNASKED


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


def inherited_labels(campaign: Campaign) -> Ints:
    """Earlier campaigns' verdicts by position, and UNASKED where there is none."""
    product = find(campaign, Product.Kind.INHERITED)
    labels: Ints = (
        arrays_of(product)["labels"] if product else np.full(campaign.dataset.size, UNASKED)
    )
    return labels


def changing_files() -> list[str]:
    """The files that a running campaign soon replaces, and then removes."""
    kinds = [Product.Kind.RESULTS, Product.Kind.OPINIONS]
    current = Product.objects.filter(kind__in=kinds).values_list("files", flat=True)
    return [file for files in current for file in files.values()]
