import csv

import numpy as np
import pytest

from backend.datasets.readers.classes import ClassList, reconcile_classes
from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.predictions import read_predictions
from discovery.errors import InputError


def read(path, index, *others):
    file = read_predictions(path, index)
    classes = reconcile_classes(*others, file.class_list)
    return classes.names, file.resolve(classes)


@pytest.mark.parametrize(
    "text",
    [
        "id,prediction,confidence\nc,dog,0.6\na,cat,0.9",
        "filename,Predicted Class,Score (%),label\nc,dog,60,cat\na,cat,90%,cat",
        "id,label,score\nc,dog,0.6\na,cat,0.9",
        "id,cat,dog,note\nc,0.4,0.6,\na,0.9,0.1,blurred",
        "id,cat,dog\nc,40,60\na,90,10",
        "Unnamed: 0,id,P(cat),P(dog),width,label\n0,c,0.4,0.6,640,1\n1,a,0.9,0.1,640,0",
        "id,pred,prob_cat,prob_dog\nc,Dog,0.4,0.6\na,cat,0.9,0.1",
    ],
)
def test_each_layout_gives_predictions_in_the_order_of_the_items(write, index, text):
    names, predictions = read(write(text), index)
    assert (names, predictions.missing) == (("cat", "dog"), ("b",))
    assert predictions.predicted.tolist() == [0, -1, 1]
    np.testing.assert_allclose(predictions.confidence, [0.9, np.nan, 0.6])


def test_json_lines_may_nest_the_probabilities(write, index):
    names, predictions = read(write('{"id":"b","probs":{"cat":0.2,"dog":0.8}}', "p.jsonl"), index)
    assert names[predictions.predicted[1]] == "dog"


@pytest.mark.parametrize(
    "text", ["id,cat,dog,emu\na,0.1,0.8,0.1", "id,pred,score,cat,dog,emu\na,dog,0.8,0.1,0.8,0.1"]
)
def test_a_class_that_is_never_predicted_still_exists(write, index, text):
    names, predictions = read(write(text), index, ClassList("labels", ("yak", "dog")))
    assert names == ("yak", "dog", "cat", "emu")
    np.testing.assert_allclose(predictions.probabilities[0], [0, 0.8, 0.1, 0.1])


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ("2.3,-1.1,0.4", "'2.3' in column 'x' is not a probability .* logits"),
        ("0.5,0.5,0.5", "the probabilities of 'x', 'y', 'z' add up to 1.5"),
        ("0.5,NaN,0.5", "column 'y' holds 'NaN'"),
        ("0.5,,0.5", "column 'y' is empty"),
    ],
)
def test_scores_that_are_not_probabilities_are_refused(write, index, scores, cause):
    with pytest.raises(InputError, match=f"table.csv, row 3: {cause}"):
        read(write(f"id,x,y,z\na,1,0,0\nb,{scores}"), index)


def test_rounding_in_a_sum_is_fine(write, index):
    _, predictions = read(write("id,x,y,z\na,1.0000001,0,0\nb,0.33,0.33,0.33"), index)
    assert predictions.confidence[:2].tolist() == [1, 0.33]


@pytest.mark.parametrize("value", ["85", "-0.2", "inf"])
def test_a_confidence_outside_zero_to_one_is_refused(write, index, value):
    with pytest.raises(InputError, match=f"row 2: .*'{value}'"):
        read(write(f"id,prediction,confidence\na,cat,{value}"), index)


def test_the_probability_of_class_one_is_converted_with_a_notice(write, index):
    _, predictions = read(write("id,prediction,confidence\na,0,0.02\nb,1,0.9\nc,0,0.4"), index)
    np.testing.assert_allclose(predictions.confidence, [0.98, 0.9, 0.6])
    assert "1 minus the score" in predictions.notices[0]


def test_low_confidence_needs_more_than_two_classes(write, index):
    path = write("id,prediction,confidence\na,cat,0.9\nb,dog,0.4\nc,cat,0.3")
    with pytest.raises(InputError, match=r"row 3: the confidence is 0\.4"):
        read(path, index)
    _, predictions = read(path, index, ClassList("classes", ("cat", "dog", "emu")))
    assert (predictions.confidence.tolist(), predictions.notices) == ([0.9, 0.4, 0.3], ())


@pytest.mark.parametrize(("name", "converted"), [("kaggle13", True), ("pang05", False)])
def test_published_predictions_are_read_as_their_authors_meant(shared_data, write, name, converted):
    with (shared_data / "published" / f"{name}Out.csv").open() as file:
        header, *rows = csv.reader(file)
    text = "\n".join(",".join([str(id), *row]) for id, row in [("id", header), *enumerate(rows)])
    _, predictions = read(write(text), ItemIndex([str(id) for id in range(len(rows))]))
    assert predictions.confidence.min() >= 0.5
    assert bool(predictions.notices) == converted


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_rows_land_on_their_items(write, seed):
    rng = np.random.default_rng(seed)
    expected = rng.dirichlet(np.ones(rng.integers(2, 30)), size=3000)
    lines = ["id," + ",".join(f"p_{k}" for k in range(expected.shape[1]))]
    lines += [
        f"i{at}," + ",".join(f"{p:.7f}" for p in expected[at]) for at in rng.permutation(3000)
    ]
    _, predictions = read(write("\n".join(lines)), ItemIndex([f"i{at}" for at in range(3000)]))
    np.testing.assert_allclose(predictions.probabilities, expected, atol=1e-6)
    assert (predictions.predicted == expected.argmax(axis=1)).all()
