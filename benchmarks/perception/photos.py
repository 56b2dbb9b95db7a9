"""The photos that these benchmarks share."""

import json
import zipfile
from collections import defaultdict

from benchmarks.harness import DATA
from discovery.scenes import Box, SceneObject

SMALL = DATA / "places" / "photos.zip"
FULL_SIZE = DATA / "relations" / "vrd.zip"


def photos(archive, count=None) -> dict[str, bytes]:
    """The first JPEG files by name. Their names say nothing of what they show."""
    with zipfile.ZipFile(archive) as files:
        names = sorted(name for name in files.namelist() if name.endswith(".jpg"))
        return {name: files.read(name) for name in names[:count]}


def places_boxes(file: str) -> dict[str, list[SceneObject]]:
    coco = json.loads((DATA / "places" / file).read_text())
    names = {it["id"]: it["name"].replace("_", " ") for it in coco["categories"]}
    images = {it["id"]: it for it in coco["images"]}
    objects = defaultdict(list)
    for drawn in coco["annotations"]:
        image, (x, y, across, down) = images[drawn["image_id"]], drawn["bbox"]
        width, height = image["width"], image["height"]
        box = Box(x / width, y / height, (x + across) / width, (y + down) / height)
        objects[image["file_name"]].append(SceneObject(names[drawn["category_id"]], box))
    return dict(objects)
