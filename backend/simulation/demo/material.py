"""Writes the demo's dataset, as files that any user could import."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from backend.simulation.demo.decor import DECOR
from backend.simulation.demo.furniture import FURNITURE
from backend.simulation.demo.rooms import CLASSES, ROOMS, biased_plan, fair_plan
from backend.simulation.demo.scenes import Scene, draw_scene

PHOTO_SIZE = (320, 240)
_INPUT_SIZE = (96, 72)
_TRAINING_SCENES = 6000
_EPOCHS = 2
_PROBE_SCENES = 3000


@dataclass(frozen=True)
class Material:
    """Where the files are."""

    folder: Path

    @property
    def photos(self) -> Path:
        return self.folder / "photos"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def embeddings(self) -> Path:
        return self.folder / "embeddings.npz"

    @property
    def boxes(self) -> Path:
        return self.folder / "boxes.json"

    @property
    def truth(self) -> Path:
        return self.folder / "truth.csv"

    @property
    def classes(self) -> Path:
        return self.folder / "classes.csv"


def write_demo(folder: Path, seed: int = 0, size: int = 2000) -> Material:
    """Draws `size` fair scenes to audit, and trains the classifier on other, biased ones."""
    from sklearn.linear_model import Ridge

    from discovery.perception.training import train

    random = Random(f"training {seed}")
    pixels = np.empty((_TRAINING_SCENES, _INPUT_SIZE[1], _INPUT_SIZE[0], 3), dtype=np.uint8)
    labels = np.empty(_TRAINING_SCENES, dtype=np.int64)
    contents = np.empty((_TRAINING_SCENES, len(FURNITURE)))
    for at in range(_TRAINING_SCENES):
        scene = draw_scene(biased_plan(random), random, _INPUT_SIZE[0])
        pixels[at], labels[at] = np.asarray(scene.picture), CLASSES.index(scene.label)
        contents[at] = furniture_in(scene)
    classifier = train(pixels, labels, CLASSES, epochs=_EPOCHS, seed=seed)

    material = Material(folder)
    classifier.save(material.model)
    small = {
        id: np.asarray(scene.picture.resize(_INPUT_SIZE, Image.Resampling.BICUBIC))
        for id, scene in write_scenes(material, seed, size)
    }
    # A stand-in for a general-purpose embedder: a guess at each photo's furniture, learnt from
    # the training scenes alone.
    probe = Ridge().fit(classifier.features(pixels[:_PROBE_SCENES]), contents[:_PROBE_SCENES])
    vectors = probe.predict(classifier.features(np.stack(list(small.values()))))
    np.savez(material.embeddings, ids=list(small), vectors=vectors.astype(np.float32))
    return material


def furniture_in(scene: Scene) -> list[bool]:
    names = {thing.name for thing in scene.objects}
    return [name in names for name in FURNITURE]


def write_scenes(material: Material, seed: int, size: int) -> Iterator[tuple[str, Scene]]:
    """Writes each photo as it is yielded, and after the last the boxes, truth and classes."""
    material.photos.mkdir(parents=True, exist_ok=True)
    random = Random(f"audit {seed}")
    width, height = PHOTO_SIZE
    categories = {name: number for number, name in enumerate(sorted(FURNITURE | DECOR), 1)}
    images, truth = [], []
    annotations: list[dict[str, object]] = []
    for number in range(1, size + 1):
        id, scene = f"room-{number:04}.jpg", draw_scene(fair_plan(random), random, width)
        scene.picture.save(material.photos / id, quality=90, subsampling=0)
        truth.append((id, scene.label))
        images.append({"id": number, "file_name": id, "width": width, "height": height})
        for thing in scene.objects:
            box = thing.box
            fractions = (box.left, box.top, box.right - box.left, box.bottom - box.top)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": categories[thing.name],
                    "bbox": np.multiply(fractions, PHOTO_SIZE * 2).round(1).tolist(),
                    "attributes": thing.attributes,
                }
            )
        yield id, scene
    coco = {
        "info": {"description": "Rooms drawn by Blindspotter's demo"},
        "images": images,
        "categories": [{"id": number, "name": name} for name, number in categories.items()],
        "annotations": annotations,
    }
    material.boxes.write_text(json.dumps(coco), encoding="utf-8")
    write_table(material.truth, ("id", "label"), truth)
    descriptions = [(name, room.description) for name, room in ROOMS.items()]
    write_table(material.classes, ("name", "description"), descriptions)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
