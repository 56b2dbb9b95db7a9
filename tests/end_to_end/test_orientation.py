"""A photo that is stored on its side: everything must agree on where its red corner is."""

import io
import json

import pytest
from django.core.management import call_command
from PIL import Image

from backend.datasets import storage
from backend.datasets.models import Dataset
from backend.jobs.progress import wait_for
from discovery.scenes import Box
from tests.annotation.pages.driver import Person
from tests.backend.helpers import launched, small_plan

MODEL = """
import numpy as np

def redness(pictures):
    corners = [np.asarray(each.resize((4, 8)), float)[:2, 2:] for each in pictures]
    red = [np.clip((each[..., 0] - each[..., 2]).mean() / 255, 0.01, 0.99) for each in corners]
    return [[1 - each, each] for each in red]
"""
# Stored at the top left, which orientation 6 turns to the top right.
CORNER = Box(0.5, 0, 1, 0.25)


@pytest.mark.django_db(transaction=True)
def test_page_model_heat_map_box_and_export_agree(tmp_path, page, live_server):
    photo, exif = Image.new("RGB", (400, 200), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 100, 100))
    exif[0x0112] = 6
    (tmp_path / "photos").mkdir()
    photo.save(tmp_path / "photos" / "turned.jpg", exif=exif)
    files = {
        "model.py": MODEL,
        "classes.csv": "name\nplain\nflagged\n",
        "labels.csv": "id,label\nturned.jpg,plain\n",
        "embeddings.csv": "id,x,y\nturned.jpg,1,0\n",
        "boxes.json": json.dumps(
            {"images": [{"id": 1, "file_name": "turned.jpg"}], "annotations": [], "categories": []}
        ),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    options = [f"--{name.split('.')[0]}={tmp_path / name}" for name in files if name != "model.py"]
    call_command(
        "import", "turned", tmp_path / "photos", f"--model={tmp_path}/model.py:redness", *options
    )
    dataset = Dataset.objects.get()
    assert dataset.classes[storage.load_array(dataset.classifiers.get().predicted)[0]] == "flagged"

    campaign = launched(dataset, small_plan(concept_answers=1))
    heat = storage.read_heat_map(campaign.representatives.get().heat_map)
    assert heat.shape[0] == 2 * heat.shape[1]
    assert heat[CORNER.pixels(*heat.shape)].mean() > 3 * heat.mean()

    person = Person(page)
    person.enter(f"{live_server.url}/p/{campaign.crowd.link.token}/?task=really_knows")
    person.question()
    shown = Image.open(io.BytesIO(page.locator(".frame.plain").screenshot())).convert("RGB")
    assert shown.height == pytest.approx(2 * shown.width, abs=3)
    red, _, blue = shown.getpixel((0.8 * shown.width, 0.12 * shown.height))
    assert red > 200 > 50 > blue
    person.click("Use box A")
    assert person.drawn_boxes()[0].overlap(CORNER) > 0.4
    person.click("Remove box 1")
    person.drag(person.spot(0.5, 0.25), person.spot(1.02, -0.02))
    person.type("flag")
    person.rate("flag", 2)
    person.click("Submit")
    person.sees("Almost done")

    wait_for([campaign.topic])
    call_command("export", campaign.pk, "--out", tmp_path / "out")
    coco = json.loads((tmp_path / "out" / "concepts.coco.json").read_text())
    assert [(image["width"], image["height"]) for image in coco["images"]] == [(200, 400)]
    assert coco["annotations"][0]["bbox"] == pytest.approx([100, 0, 100, 100], abs=1)
