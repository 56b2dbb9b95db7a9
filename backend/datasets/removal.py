"""Removing a dataset, with everything that was stored for it."""

from django.db import transaction

from backend.datasets import computed, storage
from backend.datasets.models import Dataset
from backend.jobs.progress import cancel


def discard(dataset: Dataset) -> None:
    """Drop an unfinished import. What was computed for it stays, so that the next try resumes."""
    with transaction.atomic():
        cancel(dataset.topic)
        Dataset.objects.filter(pk=dataset.pk).delete()
    storage.remove_folder(dataset.folder)


def remove(dataset: Dataset) -> None:
    discard(dataset)
    computed.forget_unused()
