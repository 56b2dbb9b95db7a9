"""The job that checks a new version's files against the audited dataset, and stores them."""

from pathlib import Path
from typing import Any

import numpy as np

from backend.datasets import storage
from backend.datasets.contents import class_lists_of, index_of
from backend.datasets.importing import preparing
from backend.datasets.importing.classifier import keep_model
from backend.datasets.importing.request import ImportFiles
from backend.datasets.models import Dataset
from backend.datasets.readers import columns
from backend.datasets.readers.classes import Classes, ClassList, reconcile_classes
from backend.datasets.readers.files import some
from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.predictions import read_predictions
from backend.datasets.readers.tables import open_table
from backend.jobs.running import Claim
from backend.loop.comparing.request import CLASSIFY, JUDGE, VersionFiles
from backend.loop.models import Comparison
from discovery.arrays import Bools
from discovery.errors import InputError


def read(claim: Claim, *, comparison: int, files: dict[str, Any]) -> None:
    found = Comparison.objects.filter(pk=comparison).first()
    if found is None:
        return
    given, classifier, dataset = VersionFiles(**files), found.classifier, found.campaign.dataset
    path = storage.local_path if given.uploaded else Path
    index, notices = index_of(dataset), list[str]()

    seen = np.zeros(dataset.size, bool)
    if given.retrained_on:
        seen = _named_in(path(given.retrained_on), index, dataset)
        if not seen.any():
            name = Path(given.retrained_on).name
            notices.append(f"{name} names no item of {dataset.name}, so none was left out.")
    file = read_predictions(path(given.predictions), index) if given.predictions else None
    lists = [file.class_list] if file else []
    if given.model:
        # Only a comparison with a model pays for loading torch.
        from backend.loop.model_jobs import classes_of

        keep_model(classifier, ImportFiles("", model=given.model, uploaded=given.uploaded))
        lists.insert(0, classes_of(classifier))
    classes = _audited_classes(dataset, lists)
    notices += classes.notices
    if given.model:
        classifier.outputs = [classes.names[at] for at in classes.positions(lists[0])]
    if file:
        new = file.resolve(classes)
        notices += new.notices
        preparing.store_predictions(classifier, new.predicted, new.confidence, new.probabilities)

    found.files = {"retrained_on": storage.save_array(f"{found.folder}/retrained_on", seen)}
    found.notices = notices
    with claim.finishing():
        classifier.save()
        found.save(update_fields=["files", "notices"])
        if file:
            JUDGE.enqueue(found.topic, comparison=comparison)
        else:
            preparing.enqueue_chunks(CLASSIFY, dataset, found.topic, comparison=comparison)
    storage.remove_folder(f"{found.folder}/uploads")


def _audited_classes(dataset: Dataset, lists: list[ClassList]) -> Classes:
    classes = reconcile_classes(*class_lists_of(dataset), *lists)
    if foreign := classes.names[len(dataset.classes) :]:
        raise InputError(
            f"The new version has the class {some(foreign)}, which participants were never "
            "offered, so their answers cannot judge it. Import it and audit it afresh."
        )
    return classes


def _named_in(path: Path, index: ItemIndex, dataset: Dataset) -> Bools:
    """With their byte-identical twins. Other ids are passed over: a training set has many."""
    table = open_table(path, columns.ID)
    id_column, named = index.id_column(table), np.zeros(len(index), bool)
    for block in table.blocks():
        for id in block.texts(id_column):
            # The repair list puts an apostrophe before an id that looks like a formula.
            found = index.candidates(id) or index.candidates(id.removeprefix("'"))
            named[[at for at in found if at < len(index)]] = True
    groups = storage.load_array(dataset.groups)
    return np.isin(groups, groups[named])
