"""Other tools can read concepts.coco.json. CVAT reads COCO through Datumaro."""

import json
import os
import subprocess

import pytest

from backend.campaigns.results import results_of
from backend.reports.coco import attribute_object, coco_of
from tests.backend.helpers import imported, simulated, small_plan
from tests.conftest import need

READ = """
import json, sys
import datumaro

dataset = datumaro.Dataset.import_from(sys.argv[1], "coco_instances")
labels = dataset.categories()[datumaro.AnnotationType.label]
boxes = [
    [box.id, item.id, labels[box.label].name, box.attributes, list(map(float, box.get_bbox()))]
    for item in dataset
    for box in item.annotations
]
print(json.dumps(sorted(boxes)))
"""


@pytest.fixture
def exported(db, sample, tmp_path):
    """From a campaign in which every object is clean and white."""
    boxes = json.loads(sample.boxes.read_text())
    for annotation in boxes["annotations"]:
        annotation["attributes"] = ["clean", "white"]
    (tmp_path / "boxes.json").write_text(json.dumps(boxes))
    dataset = imported(sample, boxes=tmp_path / "boxes.json")
    coco = coco_of(results_of(simulated(dataset, sample, small_plan(12, explain_budget=3))))
    # Where COCO's layout has it.
    path = tmp_path / "annotations" / "instances_default.json"
    (tmp_path / "images" / "default").mkdir(parents=True)
    path.parent.mkdir()
    path.write_text(json.dumps(coco))
    return coco, path


def test_datumaro_reads_every_box_with_its_name_and_attributes(exported):
    python = os.environ.get("DATUMARO_PYTHON")
    need(python, "a Python that has Datumaro, named by DATUMARO_PYTHON")
    coco, path = exported
    read = subprocess.run([python, "-I", "-c", READ, path], capture_output=True, text=True)
    assert read.returncode == 0, read.stderr
    files = {image["id"]: image["file_name"].rpartition(".")[0] for image in coco["images"]}
    names = {category["id"]: category["name"] for category in coco["categories"]}
    assert json.loads(read.stdout) == [
        [
            *(each["id"], files[each["image_id"]], names[each["category_id"]]),
            each["attributes"] | {"is_crowd": False},
            pytest.approx(each["bbox"], abs=0.02),
        ]
        for each in coco["annotations"]
    ]


def test_it_has_what_cvat_requires_and_can_be_imported_again(exported, sample):
    coco, path = exported
    assert coco["licenses"] == [] and coco["info"]
    assert all(each["segmentation"] == [] for each in coco["annotations"])
    graphs = [item.graph for item in imported(sample, "again", boxes=path).items.all()]
    found = {thing.attributes for graph in graphs if graph for thing in graph.objects}
    assert ("clean", "white") in found


def test_no_attribute_takes_the_place_of_a_field_when_fiftyone_flattens_them():
    words = ["area", "clean", "id", "label", "rating", "1.5 m", "$"]
    attributes = attribute_object([*words, "light blue"])
    assert attributes.pop("light blue") is True
    assert sorted(attributes.values()) == sorted(words)
