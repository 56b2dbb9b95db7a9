"""The indoor photos: the audited set with its truth and boxes, and the training set."""

import csv
import json
from collections import defaultdict
from functools import cache
from zipfile import ZipFile

import numpy as np

from benchmarks.harness import DATA
from discovery.scenes import Box, SceneGraph, SceneObject

PLACES = DATA / "places"
CLASSES = json.loads((PLACES / "model" / "config.json").read_text())["label_names"]


@cache
def files(archive):
    """Each photo's bytes by name, in the order of the names. A photo's number is its place here."""
    with ZipFile(PLACES / archive) as photos:
        return {name: photos.read(name) for name in sorted(photos.namelist())}


def images(photos):
    every = list(files("photos.zip").values())
    return [every[photo] for photo in photos]


@cache
def true_labels():
    with (PLACES / "truth.csv").open() as table:
        labels = {row["id"]: row["label"] for row in csv.DictReader(table)}
    return np.array([CLASSES.index(labels[name]) for name in files("photos.zip")])


def training_labels():
    folders = (name.partition("/")[0].replace("_", " ") for name in files("train.zip"))
    return np.array([CLASSES.index(folder) for folder in folders])


@cache
def true_boxes(source):
    """A graph for each photo that `source`, "model" or "human", has boxes on, by number."""
    coco = json.loads((PLACES / f"{source}-boxes.json").read_text())
    names = {each["id"]: each["name"] for each in coco["categories"]}
    objects = defaultdict(list)
    for each in coco["annotations"]:
        left, top, width, height = (value / 128 for value in each["bbox"])
        box = Box(max(left, 0), max(top, 0), min(left + width, 1), min(top + height, 1))
        if box.area:
            objects[each["image_id"]].append(SceneObject(names[each["category_id"]], box))
    numbers = {name: number for number, name in enumerate(files("photos.zip"))}
    return {
        numbers[image["file_name"]]: SceneGraph(tuple(objects[image["id"]]))
        for image in coco["images"]
    }
