"""Object recall against the boxes that people drew on MiniPlaces photos."""

import argparse

from benchmarks.harness import print_table
from benchmarks.perception.photos import SMALL, photos, places_boxes
from discovery.characterize.names import BUILT_IN, split_attributes
from discovery.graphs.selection import for_participant
from discovery.perception import defaults
from discovery.perception.detector import load_detector
from discovery.perception.namer import find_regions
from discovery.perception.scene_graphs import distinct
from discovery.scenes import SceneGraph

# The namer's thresholds were chosen while looking at the first photos, so those are left out.
LOOKED_AT = 40
SAME_BOX = 0.5


def kind(thing) -> str:
    return BUILT_IN.broader(split_attributes(thing.name)[1])


def matches(drawn, found) -> int:
    """Each found object can account for one drawn box."""
    unused = list(found)
    for thing in drawn:
        fits = [it for it in unused if kind(it) == kind(thing)]
        best = max(fits, key=lambda it: it.box.overlap(thing.box), default=None)
        if best and best.box.overlap(thing.box) >= SAME_BOX:
            unused.remove(best)
    return len(found) - len(unused)


def scores(truth, results):
    pairs = list(zip(truth, results, strict=True))
    hits, shown = sum(matches(*pair) for pair in pairs), sum(map(len, results))
    names = [({*map(kind, drawn)}, {*map(kind, found)}) for drawn, found in pairs]
    named = sum(len(drawn & found) for drawn, found in names)
    return [
        f"{shown / len(results):.1f}",
        f"{hits / sum(map(len, truth)):.3f}",
        f"{named / sum(len(drawn) for drawn, _ in names):.3f}",
        f"{hits / shown:.3f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    drawn, files = places_boxes("human-boxes.json"), photos(SMALL)
    ids = sorted(drawn)[LOOKED_AT:][: parser.parse_args().count]
    images, truth = [files[it] for it in ids], [drawn[it] for it in ids]
    detected = load_detector(defaults.DETECTOR).detect(images)
    named = [find_regions([image], defaults.REGION_NAMER)[0].objects() for image in images]
    both = [distinct(first + second) for first, second in zip(detected, named, strict=True)]
    print_table(
        [f"{len(ids)} photos", "Objects a photo", "Box recall", "Name recall", "Box precision"],
        [
            ["Detector alone", *scores(truth, detected)],
            ["With the namer", *scores(truth, both)],
            [
                "Cut for a participant",
                *scores(truth, [for_participant(SceneGraph(it)).objects for it in both]),
            ],
        ],
    )


if __name__ == "__main__":
    main()
