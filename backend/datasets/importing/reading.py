"""The job that checks every file of an import and stores what they hold."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from backend.datasets import revisions, storage
from backend.datasets.importing import preparing
from backend.datasets.importing.classifier import Trial, keep_model, try_model
from backend.datasets.importing.items import Content, store_items, store_pictures, text_contents
from backend.datasets.importing.request import ImportFiles
from backend.datasets.models import Classifier, Dataset
from backend.datasets.readers.boxes import read_boxes
from backend.datasets.readers.classes import Classes, ClassList, read_classes, reconcile_classes
from backend.datasets.readers.embeddings import read_embeddings
from backend.datasets.readers.files import some
from backend.datasets.readers.folders import PictureFiles
from backend.datasets.readers.heatmaps import open_heatmaps
from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.labels import read_labels
from backend.datasets.readers.predictions import Predictions, read_predictions
from backend.datasets.readers.sources import ItemTable, open_source
from backend.jobs.running import Claim
from discovery.arrays import Ints
from discovery.errors import InputError


@dataclass
class Tables:
    """The predictions, labels and classes, in one list of classes."""

    classes: Classes
    numbered: ClassList | None
    predictions: Predictions | None = None
    labels: Ints | None = None
    notices: list[str] = field(default_factory=list)


def read(claim: Claim, *, dataset: int, files: dict[str, Any]) -> None:
    Importer(claim, Dataset.objects.get(pk=dataset), ImportFiles(**files)).run()


class Importer:
    def __init__(self, claim: Claim, dataset: Dataset, files: ImportFiles) -> None:
        self.claim, self.dataset, self.files = claim, dataset, files
        self.source = open_source(self.path(files.source))
        carried = isinstance(self.source, ItemTable) and self.source.has_predictions
        self.predictions_file = files.predictions or (files.source if carried else "")
        self.classifier = Classifier(
            dataset=dataset, name=Path(files.model or self.predictions_file).name
        )

    def path(self, name: str) -> Path:
        return storage.local_path(name) if self.files.uploaded else Path(name)

    def run(self) -> None:
        dataset, files, source = self.dataset, self.files, self.source
        dataset.kind = self.checked_kind()
        # An earlier attempt may have died half way.
        dataset.items.all().delete()
        dataset.classifiers.all().delete()
        storage.remove_folder(f"{dataset.folder}/pictures")

        # The tables and the model come first: a mistake there should not cost an hour of pictures.
        trial = None
        if files.model:
            keep_model(self.classifier, files)
            trial = try_model(self.classifier, source)
        others = source.others if isinstance(source, PictureFiles) else []
        index = ItemIndex(source.ids, others)
        tables = self.read_tables(index, trial)
        if trial:
            self.note(
                *trial.assumptions, *trial.agreement_notices(tables.classes, tables.predictions)
            )
            self.classifier.outputs = trial.outputs(tables.classes)

        if isinstance(source, PictureFiles):
            contents = store_pictures(self.claim, dataset, source)
            if len(contents) < len(source):
                index = ItemIndex([content.key for content in contents], list(dataset.skipped))
                tables = self.read_tables(index, trial)
        else:
            contents = text_contents(source)
            self.note_table(source)
        self.note(*tables.notices)
        self.store(index, contents, tables)

    def checked_kind(self) -> Dataset.Kind:
        files, name = self.files, Path(self.files.source).name
        if not self.predictions_file and not files.model:
            raise InputError(f"There is nothing to audit in {name}: give predictions or a model.")
        if isinstance(self.source, PictureFiles):
            return Dataset.Kind.IMAGES
        if files.boxes or files.heatmaps:
            raise InputError(f"Boxes and heat maps are for pictures, and {name} is a table.")
        if self.source.has_texts:
            return Dataset.Kind.TEXTS
        if not files.embeddings or files.model:
            raise InputError(
                f"{name} has no `text` column. A table of ids alone needs embeddings and "
                "predictions, and cannot be given to a model."
            )
        return Dataset.Kind.IDS

    def read_tables(self, index: ItemIndex, trial: Trial | None) -> Tables:
        files = self.files
        described = read_classes(self.path(files.classes)) if files.classes else None
        named = self.predictions_file
        predictions = read_predictions(self.path(named), index) if named else None
        labels = read_labels(self.path(files.labels), index) if files.labels else None
        lists = [described, *(each and each.class_list for each in (trial, predictions, labels))]
        given = [each for each in lists if each]
        classes = reconcile_classes(*given)
        numbered = next((each for each in given if each.numbers), described)
        tables = Tables(classes, numbered, notices=[*classes.notices])
        if len(classes.names) < 2:
            tables.notices.append(
                f"The only class is {some(classes.names)}, so participants can only agree or say "
                "“none of these”. Name the other classes in a classes file."
            )
        if predictions:
            tables.predictions = resolved = predictions.resolve(classes)
            tables.notices += resolved.notices
            if len(resolved.missing) == len(index):
                raise InputError(f"{Path(named).name} has a prediction for no readable item.")
            if resolved.missing:
                tables.notices.append(
                    f"{Path(named).name} has no prediction for {some(resolved.missing)}. "
                    "No campaign will include them."
                )
        if labels:
            tables.labels = labels.resolve(classes)
            tables.notices += labels.notices
        return tables

    def store(self, index: ItemIndex, contents: list[Content], tables: Tables) -> None:
        dataset, classifier, files = self.dataset, self.classifier, self.files
        classes = tables.classes
        dataset.size, dataset.classes = len(contents), list(classes.names)
        described = zip(classes.names, classes.descriptions, strict=True)
        dataset.descriptions = {name: words for name, words in described if words}
        if numbered := tables.numbered:
            names = [classes.names[at] for at in classes.positions(numbered)]
            dataset.numbered_classes = {"names": names, "numbers": list(numbered.numbers)}

        self.store_embeddings(index)
        graphs = None
        if files.boxes:
            shapes = [content.shape for content in contents if content.shape]
            graphs = read_boxes(self.path(files.boxes), index, shapes)
            dataset.has_boxes = True
        if found := tables.predictions:
            preparing.store_predictions(
                classifier, found.predicted, found.confidence, found.probabilities
            )
        classifier.has_heat_maps = bool(files.heatmaps)
        classifier.save()
        if files.heatmaps:
            self.store_heat_maps(index)
        labels = tables.labels if tables.labels is not None else np.full(len(contents), -1)
        store_items(self.claim, dataset, contents, labels, graphs)

        with self.claim.finishing():
            dataset.state = Dataset.State.PREPARING
            dataset.save()
            preparing.start(dataset, classifier)

    def store_embeddings(self, index: ItemIndex) -> None:
        dataset = self.dataset
        if not self.files.embeddings:
            pictures = dataset.kind == Dataset.Kind.IMAGES
            dataset.embedder = settings.IMAGE_EMBEDDER if pictures else settings.TEXT_EMBEDDER
            dataset.embedder_revision = revisions.revision_of(dataset.embedder)
            return
        path = self.path(self.files.embeddings)
        embeddings = read_embeddings(path, index)
        if embeddings.missing:
            raise InputError(f"{path.name} has no vector for {some(embeddings.missing)}.")
        self.note(*embeddings.notices)
        dataset.embeddings = storage.save_array(f"{dataset.folder}/embeddings", embeddings.vectors)

    def store_heat_maps(self, index: ItemIndex) -> None:
        maps = open_heatmaps(self.path(self.files.heatmaps), index)
        for position, heat in maps:
            storage.write_heat_map(self.classifier.heat_map_name(position), heat)
        if maps.missing:
            self.note(f"There is no heat map for {some(maps.missing)}.")

    def note_table(self, table: ItemTable) -> None:
        self.note(*table.notices)
        if table.label_column and self.files.labels != self.files.source:
            self.note(
                f"The column {table.label_column!r} of {Path(self.files.source).name} was "
                "ignored. To use it as the true labels, give that file as the labels too."
            )

    def note(self, *notices: str) -> None:
        self.dataset.notices = list(dict.fromkeys([*self.dataset.notices, *notices]))
