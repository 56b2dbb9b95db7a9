import json
from dataclasses import astuple

import pytest

from backend.datasets.readers.boxes import read_boxes
from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.understanding import Reading
from discovery import pictures
from discovery.errors import InputError
from discovery.scenes import Box, SceneGraph, SceneObject, SceneRelation
from tests.discovery.test_pictures import photo_with_red_corner, red_box

INDEX = ItemIndex(["a.jpg", "b.jpg", "c.jpg"])


def annotation(id=1, **changes):
    return {"id": id, "image_id": 5, "category_id": 1, "bbox": [0, 0, 100, 40], **changes}


@pytest.fixture
def coco(write):
    def coco(*annotations, relations=()):
        content = {
            "images": [
                {"id": 5, "file_name": "a.jpg", "width": 400, "height": 200},
                {"id": 6, "file_name": "photos/c.jpg", "width": 400, "height": 200},
            ],
            "categories": [{"id": 1, "name": "sink"}, {"id": 2, "name": "tap"}],
            "annotations": annotations,
            "relations": [
                {"subject_id": subject, "predicate": "on", "object_id": target}
                for subject, target in relations
            ],
        }
        return write(json.dumps(content), "boxes.json")

    return coco


def test_boxes_attributes_and_relations_become_scene_graphs(coco):
    path = coco(
        annotation(7, bbox=[9, 9, 0, 0]),
        annotation(8, attributes=["white"]),
        annotation(
            9,
            category_id=2,
            bbox=[200, 100, 205, 100],
            score=0.5,
            attributes={"open": True, "occluded": False, "colour": "red"},
        ),
        relations=[(9, 8), (7, 8)],
    )
    sink = SceneObject("sink", Box(0, 0, 0.25, 0.2), ("white",))
    tap = SceneObject("tap", Box(0.5, 0.5, 1, 1), ("open", "red"), 0.5)
    graph = SceneGraph((sink, tap), (SceneRelation(1, "on", 0),))
    assert read_boxes(path, INDEX, Reading()) == [graph, None, SceneGraph()]


@pytest.mark.parametrize("orientation", [1, 5, 6, 7, 8])
def test_a_box_on_the_stored_pixels_of_a_turned_photo_follows_the_picture(coco, orientation):
    data = photo_with_red_corner(orientation)
    graph = read_boxes(coco(annotation()), INDEX, Reading(), [pictures.measure(data)] * 3)[0]
    assert astuple(graph.objects[0].box) == pytest.approx(red_box(pictures.decode(data)), abs=0.01)


def test_a_size_that_is_not_the_pictures_is_refused(coco):
    with pytest.raises(InputError, match=r"images\[0\]: .* the picture is 200 by 400"):
        read_boxes(coco(annotation()), INDEX, Reading(), [pictures.Shape(200, 400)] * 3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"image_id": 9}, ": no image has the id 9"),
        ({"category_id": 9}, ": no category has the id 9"),
        ({"bbox": [300, 100, 390, 190]}, ": the box .* does not lie in its 400 by 200 image"),
        ({"bbox": [0.1, 0.1, 0.5, 0.5]}, ": the boxes are fractions"),
        ({"bbox": [1, 2, 3]}, r"\.bbox: not valid COCO"),
    ],
)
def test_a_bad_annotation_is_named(coco, changes, message):
    with pytest.raises(InputError, match=rf"boxes\.json, annotations\[0\]{message}"):
        read_boxes(coco(annotation(**changes)), INDEX, Reading())


@pytest.mark.parametrize("relation", [(1, 2), (1, 1), (1, 3)])
def test_a_relation_must_join_two_boxes_of_one_image(coco, relation):
    with pytest.raises(InputError, match=r"relations\[0\]"):
        read_boxes(
            coco(annotation(1), annotation(2, image_id=6), relations=[relation]), INDEX, Reading()
        )
