"""Keeps the model under audit, and tries it on a few items before anything depends on it."""

import hashlib
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.core.files import File
from django.core.files.storage import default_storage

from backend.datasets import storage
from backend.datasets.importing.request import ImportFiles
from backend.datasets.models import Classifier
from backend.datasets.readers.classes import Classes, ClassList
from backend.datasets.readers.files import quoted
from backend.datasets.readers.folders import PictureFiles
from backend.datasets.readers.predictions import Predictions
from backend.datasets.readers.sources import ItemTable
from discovery import pictures
from discovery.arrays import Ints
from discovery.errors import InputError

# A folder's configuration, weights and tokenizer; never its checkpoints or its code.
MODEL_SUFFIXES = {".json", ".safetensors", ".txt", ".model"}
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
HUB_NAME_LENGTH = 200
TRIED = 24
# Rounding moves a prediction or two; more means another model, or other preprocessing.
LEAST_AGREEMENT = 0.85


@dataclass(frozen=True)
class Trial:
    """What the model says of a few items, in its own classes."""

    class_list: ClassList
    positions: list[int]
    predicted: Ints

    def outputs(self, classes: Classes) -> list[str]:
        return [classes.names[at] for at in classes.positions(self.class_list)]

    def agreement_notices(self, classes: Classes, given: Predictions | None) -> list[str]:
        if given is None:
            return []
        theirs = given.predicted[self.positions]
        agreed = (classes.positions(self.class_list)[self.predicted] == theirs)[theirs >= 0]
        if agreed.sum() >= LEAST_AGREEMENT * len(agreed):
            return []
        return [
            f"The model agrees with the predictions on only {agreed.sum()} of {len(agreed)} items "
            "tried. Unless they come from this model, its heat maps will not explain them."
        ]


def checked_hub_name(name: str) -> str:
    """For a name that came over the web, which must never reach a file on this machine."""
    if len(name) > HUB_NAME_LENGTH or not HUB_NAME.fullmatch(name) or Path(name).exists():
        raise InputError(f"{quoted(name)} is not the name of a model on Hugging Face.")
    return name


def keep_model(classifier: Classifier, files: ImportFiles) -> None:
    """A folder is copied, so that retraining it in place cannot change what is being audited."""
    named = files.model
    if files.uploaded and not named.startswith(f"{classifier.dataset.folder}/"):
        checked_hub_name(named)
    elif (folder := storage.local_folder(named) if files.uploaded else Path(named)).is_dir():
        _copy_folder(classifier, folder)
        return
    # What a name or a function stands for may change unseen, so its results are never shared.
    classifier.reference, classifier.fingerprint = named, uuid.uuid4().hex
    if HUB_NAME.fullmatch(named):
        classifier.name = named


def try_model(classifier: Classifier, source: PictureFiles | ItemTable) -> Trial:
    # Only an import with a model pays for loading torch.
    from backend.datasets.model_jobs import classify_contents

    wanted = set(np.linspace(0, len(source) - 1, TRIED).astype(int).tolist())
    texts: dict[int, str] = {}
    images: dict[int, bytes] = {}
    if isinstance(source, ItemTable):
        texts = {at: text for at, text in enumerate(source.texts()) if at in wanted}
    else:
        for at, (_, read) in enumerate(source):
            if at in wanted or not images:
                with suppress(InputError):
                    pictures.measure(data := read())
                    images[at] = data
        if not images:
            raise InputError(f"No picture in {source.path.name} can be read.")
    scores = classify_contents(classifier, list(texts.values()) or list(images.values()))
    class_list = ClassList.of_model(f"the model {classifier.name}", scores.classes)
    return Trial(class_list, list(texts or images), scores.probabilities.argmax(axis=1))


def _copy_folder(classifier: Classifier, folder: Path) -> None:
    paths = sorted(p for p in folder.iterdir() if p.suffix in MODEL_SUFFIXES and p.is_file())
    if not any(path.name == "config.json" for path in paths):
        raise InputError(f"The model's folder {folder.name} has no config.json.")
    if not any(path.suffix == ".safetensors" for path in paths):
        raise InputError(
            f"The model's folder {folder.name} has no .safetensors weights. Other formats can run "
            "code when loaded, so save the weights with safetensors.torch.save_model."
        )
    classifier.stored_folder = f"{classifier.dataset.folder}/models/{uuid.uuid4().hex[:8]}"
    fingerprint = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            fingerprint.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
            default_storage.save(f"{classifier.stored_folder}/{path.name}", File(file))
    classifier.fingerprint = fingerprint.hexdigest()
