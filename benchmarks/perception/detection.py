"""From files to boxes: our detector against the stock transformers pipeline."""

import argparse
import io

import transformers
from PIL import Image, ImageOps

from benchmarks.harness import print_table, timed
from benchmarks.perception.photos import FULL_SIZE, SMALL, photos
from discovery.perception import defaults
from discovery.perception.detector import load_detector
from discovery.scenes import Box, SceneObject

CONFIDENT = 0.9
SAME_BOX = 0.5


def stock_objects(pipeline, image):
    picture = ImageOps.exif_transpose(Image.open(io.BytesIO(image)))
    width, height = picture.size
    objects = []
    for found in pipeline(picture, threshold=CONFIDENT):
        left, top, right, bottom = found["box"].values()
        box = Box(left / width, top / height, right / width, bottom / height)
        objects.append(SceneObject(found["label"], box))
    return objects


def kept(expected, found) -> str:
    hits = [
        any(it.name == thing.name and it.box.overlap(thing.box) >= SAME_BOX for it in ours)
        for theirs, ours in zip(expected, found, strict=True)
        for thing in theirs
    ]
    return f"{sum(hits)} of {len(hits)}"


def compare(pipeline, images):
    detector = load_detector(defaults.DETECTOR)
    stock_objects(pipeline, images[0])
    theirs, expected = timed(lambda: [stock_objects(pipeline, image) for image in images])
    for mode, quick in [("full", False), ("quick", True)]:
        detector.detect(images[:1], quick)
        ours, found = timed(lambda quick=quick: detector.detect(images, quick))
        rates = [f"{len(images) / seconds:.2f}" for seconds in (theirs, ours)]
        yield [mode, *rates, f"{theirs / ours:.1f}×", kept(expected, found)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    count = parser.parse_args().count
    pipeline = transformers.pipeline("object-detection", defaults.DETECTOR)
    print_table(
        ["Photos", "Mode", "Stock, images/s", "Ours, images/s", "Ratio", "Confident boxes kept"],
        [
            [name, *row]
            for name, archive in [("128 px", SMALL), ("full size", FULL_SIZE)]
            for row in compare(pipeline, list(photos(archive, count).values()))
        ],
    )


if __name__ == "__main__":
    main()
