"""The main job on small cuts of public data, with the default models."""

import csv
import json
import zipfile

import numpy as np
import pytest
from django.core.management import call_command
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from backend.campaigns.models import Campaign
from backend.datasets import storage
from backend.datasets.contents import items_at
from tests.backend.helpers import table

pytestmark = pytest.mark.django_db

PHOTOS = 300


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def command(*arguments):
    call_command(*map(str, arguments))


@pytest.fixture
def places(shared_data, tmp_path):
    """The first photos by name, which says nothing of their class."""
    whole = shared_data / "places"
    with zipfile.ZipFile(whole / "photos.zip") as archive:
        kept = set(sorted(archive.namelist())[:PHOTOS])
        archive.extractall(tmp_path / "photos", kept)
    for name in ("predictions.csv", "truth.csv"):
        write_table(tmp_path / name, [row for row in table(whole / name) if row["id"] in kept])
    boxes = json.loads((whole / "model-boxes.json").read_text())
    boxes["images"] = [image for image in boxes["images"] if image["file_name"] in kept]
    ids = {image["id"] for image in boxes["images"]}
    boxes["annotations"] = [each for each in boxes["annotations"] if each["image_id"] in ids]
    (tmp_path / "boxes.json").write_text(json.dumps(boxes))
    return tmp_path


def person_support(places, dataset, *options):
    out = places / dataset
    command(
        *("simulate", dataset, "--truth", places / "truth.csv", "--out", out),
        *("--truth-boxes", places / "boxes.json", "--explain-budget", 30, *options),
    )
    for spot in table(out / "blind_spots.csv"):
        if (spot["sign"], spot["concept"], spot["class"]) == ("spurious", "person", "kindergarten"):
            return int(spot["id"]), int(spot["support"])
    return None, 0


def test_people_are_found_to_pull_photos_towards_kindergarten(places, shared_data):
    command("import", "places", places / "photos", "--model", shared_data / "places" / "model")
    rank, support = person_support(places, "places", "--stages", "find,explain", "--budget", 100)
    assert rank in (1, 2, 3)

    given = {row["id"]: row["prediction"] for row in table(places / "predictions.csv")}
    campaign = Campaign.objects.get()
    dataset, predicted = campaign.dataset, storage.load_array(campaign.classifier.predicted)
    same = [
        dataset.classes[predicted[item.position]] == given[item.key] for item in dataset.items.all()
    ]
    assert np.mean(same) >= 0.99

    # The same errors again, each with the heat map of an error of another predicted class.
    chosen = sorted(campaign.representatives.all(), key=lambda each: predicted[each.position])
    donors = np.roll(chosen, len(chosen) // 2)
    (places / "maps").mkdir()
    items = items_at(dataset, [each.position for each in chosen])
    for item, donor in zip(items, donors, strict=True):
        (places / "maps" / f"{item.key}.png").write_bytes(storage.read(donor.heat_map))
    command(
        *("import", "swapped", places / "photos"),
        *("--model", shared_data / "places" / "model", "--heatmaps", places / "maps"),
    )
    _, swapped = person_support(places, "swapped", "--stages", "find,explain", "--budget", 100)
    assert swapped <= 0.7 * support


def test_find_on_film_reviews_beats_asking_at_random(shared_data, tmp_path):
    rows = table(shared_data / "text" / "pang05_polarity.csv")
    np.random.default_rng(0).shuffle(rows)
    audited, training = rows[:250], rows[250:3250]
    classifier = make_pipeline(CountVectorizer(), LogisticRegression(max_iter=1000))
    classifier.fit([row["text"] for row in training], [row["label"] for row in training])
    scores = classifier.predict_proba([row["text"] for row in audited])
    predictions = [
        {"id": row["id"], **dict(zip(classifier.classes_, score, strict=True))}
        for row, score in zip(audited, scores, strict=True)
    ]
    sentences = write_table(tmp_path / "sentences.csv", audited)
    command(
        "import", "pang05", sentences, "--predictions", write_table(tmp_path / "p.csv", predictions)
    )
    command("simulate", "pang05", "--truth", sentences, "--budget", 45, "--out", tmp_path / "out")

    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    searched = [
        row for row in table(tmp_path / "out" / "queries.csv") if row["drawn_by"] == "search"
    ]
    true_rate = summary["simulation"]["scores"]["true_error_rate"]
    assert summary["pool_size"] == (scores.max(axis=1) > 0.65).sum()
    assert np.mean([row["is_error"] == "true" for row in searched]) > 2 * true_rate
    assert summary["error_rate"]["low"] < true_rate < summary["error_rate"]["high"]
