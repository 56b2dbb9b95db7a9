import csv
import json
import os

import numpy as np
import pytest
import torch
import torchvision
import transformers
from PIL import Image

from discovery.errors import InputError
from discovery.perception.classifiers import classify, classify_masked, load_classifier
from discovery.perception.preprocessing import Preprocessing
from discovery.pictures import decode
from discovery.scenes import Box
from tests.discovery.perception.models import (
    blotches,
    encoded,
    saved,
    seasoned,
    timm_folder,
    turned_photo,
    with_red,
)

RED, PLAIN = encoded(with_red((0, 0, 100, 50))), encoded(Image.new("RGB", (90, 70), "grey"))


def predicted(scores):
    return [scores.classes[at] for at in scores.probabilities.argmax(1)]


def plainly(network, transform, images):
    with torch.no_grad():
        output = network(torch.stack([transform(decode(image)) for image in images]))
    return pytest.approx(getattr(output, "logits", output).softmax(1).numpy(), abs=1e-3)


def test_places_model_reproduces_its_published_predictions(shared_data, places):
    with (shared_data / "places" / "predictions.csv").open() as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    scores = classify(list(places.values()), str(shared_data / "places" / "model"))
    assert predicted(scores) == [rows[name]["prediction"] for name in places]
    confidences = [float(rows[name]["confidence"]) for name in places]
    assert scores.probabilities.max(1) == pytest.approx(confidences, abs=1e-3)


def test_timm_folder_is_built_with_its_model_args(tmp_path):
    model, network = timm_folder(tmp_path, channels=(8, 8, 16, 16))
    transform = load_classifier(model).gradient_network.preprocessing.transform
    scores = classify(blotches(3), model)
    assert scores.classes == ("plain", "red")
    assert scores.probabilities == plainly(network, transform, blotches(3))


def test_torchvision_folder_takes_its_class_count_from_the_weights(tmp_path):
    network = seasoned(torchvision.models.mobilenet_v3_small(num_classes=3))
    sizes = {"crop_size": 64, "resize_size": 64}
    model = saved(tmp_path, network, architecture="mobilenet_v3_small", preprocessing=sizes)
    transform = torchvision.models.MobileNet_V3_Small_Weights.DEFAULT.transforms(**sizes)
    scores = classify(blotches(3), model)
    assert scores.classes == ("0", "1", "2")
    assert scores.probabilities == plainly(network, transform, blotches(3))


def test_transformers_folder_uses_its_own_processor(tmp_path):
    config = transformers.ResNetConfig(
        hidden_sizes=[8, 16], depths=[1, 1], id2label={0: "cat", 1: "dog"}
    )
    network = seasoned(transformers.ResNetForImageClassification(config))
    processor = transformers.ConvNextImageProcessor(size={"shortest_edge": 48})
    network.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    change_config(tmp_path, attn_implementation="the_folder_does_not_choose")
    scores = classify(blotches(3), str(tmp_path))
    transform = Preprocessing.of_processor(processor).transform
    assert scores.classes == ("cat", "dog")
    assert scores.probabilities == plainly(network, transform, blotches(3))


def test_hub_text_classifier_reads_texts_of_any_length():
    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    scores = classify(["A joy.", "Dull, dull and dull. " * 300, "I loved it all."], model)
    assert predicted(scores) == ["POSITIVE", "NEGATIVE", "POSITIVE"]
    with pytest.raises(InputError, match="classifies texts"):
        classify([RED], model)


def test_hub_imagenet_model_has_distinct_class_names():
    classes = classify([RED], "timm/resnet18.a1_in1k").classes
    assert len(set(classes)) == 1000
    assert classes[1].startswith("goldfish")


@pytest.mark.parametrize("name", ["module", "with_softmax", "with_one_output", "with_sigmoid"])
def test_module_may_end_in_logits_probabilities_or_one_output(red_finder, name):
    scores = classify([RED, PLAIN], f"{red_finder}:{name}")
    assert predicted(scores) == ["red", "plain"]
    assert scores.probabilities[1, 0] == pytest.approx(1 / (1 + np.exp(-1)), abs=1e-4)


@pytest.mark.parametrize("name", ["function", "factory"])
def test_function_is_given_pictures(red_finder, name):
    scores = classify([RED, PLAIN], f"{red_finder}:{name}")
    assert predicted(scores) == ["1", "0"]


@pytest.mark.parametrize("name", ["module", "function"])
def test_masking_hides_the_box_of_the_upright_picture(red_finder, name):
    boxes = [[Box(0.7, 0, 1, 0.3)], [Box(0, 0, 0.3, 0.3)], []]
    scores = classify_masked([turned_photo()] * 3, boxes, f"{red_finder}:{name}")
    assert scores.probabilities.argmax(1).tolist() == [0, 1, 1]


def test_model_retrained_in_place_is_loaded_again(tmp_path):
    model, _ = timm_folder(tmp_path, channels=(8, 8, 8, 8))
    first = load_classifier(model)
    assert load_classifier(model) is first
    os.utime(tmp_path / "model.safetensors", (0, 0))
    assert load_classifier(model) is not first


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def other(): pass", "no function named f"),
        ("def f(): return 3", "returned int"),
        ("import not_installed", "ModuleNotFoundError"),
        ("def f(items): return [[2.3, -1.1]]", "apply a softmax"),
        ("def f(items): return [[float('nan'), 1]]", "not probabilities"),
        ("def f(items): return [0.5]", "one row an item"),
        ("def f(items): raise ConnectionError('down')", "failed on a batch.*down"),
    ],
)
def test_faulty_script_is_explained(tmp_path, source, message):
    (tmp_path / "m.py").write_text(source)
    with pytest.raises(InputError, match=message):
        classify(["text"], f"{tmp_path}/m.py:f")


def change_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda at: (at / "config.json").unlink(), "config.json"),
        (lambda at: (at / "config.json").write_text("{"), "unreadable config.json"),
        (lambda at: (at / "model.safetensors").rename(at / "model.pth"), "no .safetensors"),
        (lambda at: (at / "model.safetensors").write_bytes(b"cut"), "could not be loaded"),
        (lambda at: change_config(at, architecture="resnet19"), "neither timm nor torchvision"),
        (lambda at: change_config(at, num_classes=5), "size mismatch"),
        (lambda at: change_config(at, label_names=["one"]), "2 outputs, but 1 classes"),
    ],
)
def test_faulty_folder_is_explained(tmp_path, damage, message):
    model, _ = timm_folder(tmp_path, channels=(8, 8, 8, 8))
    damage(tmp_path)
    with pytest.raises(InputError, match=message):
        classify([RED], model)


def test_missing_folder_is_explained(tmp_path):
    with pytest.raises(InputError, match="not a folder here"):
        classify([RED], str(tmp_path / "absent"))


def test_hub_model_without_a_trained_head_is_refused():
    with pytest.raises(InputError, match="no weights for classifier"):
        classify(["text"], "sentence-transformers/all-MiniLM-L6-v2")


def test_code_in_a_model_folder_is_never_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    code = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    model = saved(tmp_path, torch.nn.Linear(1, 1), model_type="own", auto_map=code)
    with pytest.raises(InputError, match="custom code"):
        classify(["text"], model)
    assert not (tmp_path / "ran").exists()
