import csv
import json

import numpy as np
import openpyxl
import pytest

from backend.datasets.readers.class_lists import ClassList
from backend.datasets.readers.classes import reconcile_classes
from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.predictions import read_predictions
from discovery.errors import InputError
from tests.backend.datasets.readers.helpers import told


def read(path, index, *others, reading=None):
    file = read_predictions(path, index, reading := reading or told())
    classes = reconcile_classes([*others, file.class_list], reading)
    return classes.names, file.resolve(classes)


def listing(*names):
    return ClassList.of_model("the model", names)


def scored(write, heading, **by_class):
    rows = [(name, score) for name, scores in by_class.items() for score in scores]
    lines = [f"i{at},{name},{score}" for at, (name, score) in enumerate(rows)]
    path = write("\n".join([f"id,prediction,{heading}", *lines]))
    return path, ItemIndex([f"i{at}" for at in range(len(rows))])


@pytest.mark.parametrize(
    "text",
    [
        "id,prediction,confidence\nc,dog,0.6\na,cat,0.9",
        "filename,Predicted Class,Score (%),label\nc,dog,60,cat\na,cat,90%,cat",
        "id,label,score\nc,dog,0.6\na,cat,0.9",
        "id,cat,dog,note\nc,0.4,0.6,\na,0.9,0.1,blurred",
        "id,cat,dog\nc,40,60\na,90,10",
        "Unnamed: 0,id,P(cat),P(dog),width,label\n0,c,0.4,0.6,640,1\n1,a,0.9,0.1,640,0",
        "id,prediction,confidence\nc,dog,0.6\nb,,\na,cat,0.9",
        "id,prediction,Confidence (%)\nc,dog,0.6\na,cat,0.9",
        "id,cat (%),dog (%)\nc,40,60\na,90,10",
        "id,label_1,score_1,label_2,score_2\nc,dog,.6,cat,.2\na,cat,.9,,",
        "id,top1,top2,top1_prob,top2_prob,label\nc,dog,cat,.6,.2,cat\na,cat,dog,.9,.05,cat",
        "id,intent_1,p_1,intent_2,p_2\nc,dog,.6,cat,.4\na,cat,.9,dog,.1",
        "id,top1_idx,top1_name,top1_p,top2_idx,top2_name,top2_p\nc,7,dog,.6,3,cat,.4\na,3,cat,.9,7,dog,.1",
        "id,Top1Class,Top1Conf\nc,dog,.6\na,cat,.9",
        "id,label,score,label_2,score_2\nc,dog,.6,cat,.2\na,cat,.9,dog,.05",
        "id,label_0,label_1,p_cat,p_dog\nc,0,1,.4,.6\na,1,0,.9,.1",
        "id;labels;scores\nc;['dog', 'cat'];[0.6, 0.4]\na;['cat', 'dog'];[0.9, 0.1]",
        "id;out_top\nc;[{'label': 'dog', 'score': 0.6}]\na;[{'label': 'cat', 'score': 0.9}]",
        "id;probs\nc;{'cat': 0.4, 'dog': 0.6}\na;{'cat': 0.9, 'dog': 0.1}",
        "id,label,model_prediction,score\nc,cat,dog,.6\na,dog,cat,.9",
        "id,label,top1_label,confidence\nc,cat,dog,.6\na,dog,cat,.9",
        "id,label,score,model\nc,dog,.6,bert\na,cat,.9,bert",
        "id,.pred_class,.pred_cat,.pred_dog\nc,dog,.4,.6\na,cat,.9,.1",
        "id,pred_prob_cat,pred_prob_dog\nc,.4,.6\na,.9,.1",
        "id,label_top1,prob_top1,label_top2,prob_top2\nc,dog,.6,cat,.4\na,cat,.9,dog,.1",
        "id,first_label,first_score,second_label,second_score\nc,dog,.6,cat,.4\na,cat,.9,dog,.1",
        "id,label,score,label.1,score.1\nc,dog,.6,cat,.4\na,cat,.9,dog,.1",
        "id;top\nc;[('dog', 0.6), ('cat', 0.4)]\na;[('cat', 0.9), ('dog', 0.1)]",
        "id;labels;scores\nc;['dog' 'cat'];[0.6 0.4]\na;['cat' 'dog'];[9.e-01 1.e-01]",
        "id;labels;scores\nc;[np.str_('dog')];[np.float32(0.6)]\na;[np.str_('cat')];[0.9]",
        "id;pet\nc;[{'label': 'dog', 'score': 0.6}]\na;[{'label': 'cat', 'score': 0.9}]",
        "id;label;score;top\nc;dog;.6;[('cat',.4),('dog',.6)]\na;cat;.9;[('cat',.9),('dog',.1)]",
        "id,pred,prob_cat,prob_dog\nc,Dog,0.4,0.6\na,cat,0.9,0.1",
    ],
)
def test_each_layout_gives_predictions_in_the_order_of_the_items(write, index, text):
    names, predictions = read(write(text), index)
    assert names == ("cat", "dog")
    assert predictions.predicted.tolist() == [0, -1, 1]
    np.testing.assert_allclose(predictions.confidence, [0.9, np.nan, 0.6])


def test_json_lines_may_nest_the_probabilities(write, index):
    names, predictions = read(write('{"id":"b","probs":{"cat":0.2,"dog":0.8}}', "p.jsonl"), index)
    assert names[predictions.predicted[1]] == "dog"


@pytest.mark.parametrize(
    "text", ["id,cat,dog,emu\na,0.1,0.8,0.1", "id,pred,score,cat,dog,emu\na,dog,0.8,0.1,0.8,0.1"]
)
def test_a_class_that_is_never_predicted_still_exists(write, index, text):
    names, predictions = read(
        write(text), index, listing("yak", "dog"), reading=told(new_classes=True)
    )
    assert names == ("yak", "dog", "cat", "emu")
    np.testing.assert_allclose(predictions.probabilities[0], [0, 0.8, 0.1, 0.1])


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ("2.3,-1.1,0.4", "column 'x' holds '2.3', which is not a probability .* logits"),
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


@pytest.mark.parametrize(
    "output",
    [
        {"labels": ["dog", "cat"], "scores": [0.75, 0.25], "sequence": "Woof."},
        {"predictions": [{"label": "cat", "score": 0.25}, {"label": "dog", "score": 0.75}]},
        {"top_2": [{"score": 0.75, "label": "dog"}, {"score": 0.25, "label": "cat"}]},
        {"result": [[{"label": "dog", "score": 0.75}, {"label": "cat", "score": 0.25}]]},
    ],
)
def test_a_pipelines_lists_give_every_probability(write, index, output):
    names, predictions = read(write(json.dumps({"id": "a", **output}), "p.jsonl"), index)
    assert names[predictions.predicted[0]] == "dog"
    assert dict(zip(names, predictions.probabilities[0], strict=True)) == {"cat": 0.25, "dog": 0.75}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("cat,.5,cat,.4", "comes twice"),
        ("cat,.9,dog,.8", "more than 1"),
        ("cat,.2,dog,.7", "highest"),
    ],
)
def test_pairs_that_are_no_ranking_need_a_choice(write, index, row, cause):
    path = write(f"id,pred_1,conf_1,pred_2,conf_2\na,emu,.6,yak,.1\nb,{row}\nc,yak,.6,emu,.1")
    with pytest.raises(InputError, match=f"row 3: .*{cause}.*'predictions:prediction=pred_1'"):
        read(path, index)
    names, found = read(
        path, index, reading=told(column=["prediction=pred_1", "confidence=conf_1"])
    )
    assert [names[at] for at in found.predicted] == ["emu", "cat", "yak"]


@pytest.mark.parametrize(
    "text",
    [
        "id,label_0,label_1,p_0,p_1\na,1,0,.9,.1\nb,0,1,.2,.8",
        "id;labels;probs\na;[1, 0];[0.9, 0.1]\nb;[0, 1];[0.2, 0.8]",
    ],
)
def test_true_labels_one_to_a_column_are_no_ranks(write, index, text):
    names, found = read(write(text), index)
    assert (names, found.predicted.tolist()) == (("0", "1"), [0, 1, -1])


def test_sorted_scores_without_their_classes_are_no_probabilities(write, index):
    with pytest.raises(InputError, match=r"seem to be ranks.*confidence=p1"):
        read(write("id,pred,p1,p2,p3\na,3,.8,.1,.1\nb,2,.6,.3,.1"), index)


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("best;next;a;b", ("cat;dog;.8;.2", "dog;cat;.6;.4"), "seem to be ranks"),
        ("label;predicted_pet;score", ("0;cat;.8", "1;dog;.7"), "prediction=predicted_pet"),
        ("label;pred_ok;score", ("0;1;.8", "1;0;.7"), "'label', 'pred_ok' could each be"),
        ("label;score;class_1;p_1", ("cat;.8;dog;.8", "cat;.7;cat;.7"), "confidence=p_1"),
        ("target;prob", ("0;.8", "1;.7"), "no `prediction` column.*among 'target',"),
        ("pred;score", ("['cat', 'dog'];.8", "['dog', 'cat'];.7"), "among 'pred.0', 'pred.1',"),
    ],
)
def test_a_column_that_may_not_be_the_prediction_needs_a_choice(write, header, rows, cause):
    path = write("\n".join([f"id;{header}", *(f"i{at};{rows[at % 2]}" for at in range(4))]))
    with pytest.raises(InputError, match=cause):
        read(path, ItemIndex([f"i{at}" for at in range(4)]))


ALIASES = ["text", "label", "score", "image", "id", "name", "prediction", "confidence", "index"]
UNKNOWNS = ["none", "unknown", "NA", "null", "other", "nan", "-1"]


@pytest.mark.parametrize("seed", range(60))
def test_any_class_name_survives_any_layout(write, seed):
    rng = np.random.default_rng(seed)
    names = rng.choice([*ALIASES, *UNKNOWNS, "cat"], rng.integers(3, 6), replace=False).tolist()
    scores = rng.dirichlet(np.ones(len(names)), size=30)
    ranked = [[(names[at], row[at]) for at in np.argsort(-row)] for row in scores]
    header, rows = [
        (names, scores.tolist()),
        ([f"p_{name}" for name in names], scores.tolist()),
        (["label", "score"], [row[0] for row in ranked]),
        (["label_1", "score_1", "label_2", "score_2"], [row[0] + row[1] for row in ranked]),
    ][seed % 4]
    lines = [["id", *header], *([f"i{at}", *rows[at]] for at in rng.permutation(30))]
    path = write("\n".join(",;\t"[seed % 3].join(map(str, line)) for line in lines))
    found, predictions = read(path, ItemIndex([f"i{at}" for at in range(30)]))
    assert [found[at] for at in predictions.predicted] == [row[0][0] for row in ranked]
    np.testing.assert_allclose(predictions.confidence, scores.max(axis=1))


def test_a_cell_that_shows_a_percentage_is_divided_once(tmp_path, index):
    workbook = openpyxl.Workbook()
    for row in (["id", "prediction", "Confidence (%)"], ["a", "cat", 0.93], ["b", "cat", 71]):
        workbook.active.append(row)
    workbook.active["C2"].number_format = "0%"
    workbook.save(tmp_path / "p.xlsx")
    np.testing.assert_allclose(read(tmp_path / "p.xlsx", index)[1].confidence[:2], [0.93, 0.71])


def test_the_probability_of_class_one_is_converted_with_a_notice(write, reading):
    _, found = read(*scored(write, "confidence", no=[0.02, 0.4], yes=[0.9]), reading=reading)
    np.testing.assert_allclose(found.confidence, [0.98, 0.6, 0.9])
    assert "1 minus the score" in reading.notices[0]


@pytest.mark.parametrize(
    ("heading", "low", "high"),
    [("score", [0.55, 0.6, 0.7], [0.75, 0.8, 0.95]), ("confidence", [0.35, 0.6], [0.8, 0.9])],
    ids=["a raised threshold", "a lowered threshold"],
)
def test_scores_with_two_readings_need_a_choice(write, heading, low, high):
    file = scored(write, heading, no=low, yes=high)
    with pytest.raises(InputError, match=r"--confidence-of prediction.*--confidence-of 'yes'"):
        read(*file)
    assert (
        read(*file, reading=told(confidence_of="prediction"))[1].confidence.tolist() == low + high
    )
    flipped = read(*file, reading=told(confidence_of="Yes"))[1].confidence
    np.testing.assert_allclose(flipped, [1 - score for score in low] + high)


@pytest.mark.parametrize("threshold", [0.05, 0.3, 0.5, 0.8, 0.95])
@pytest.mark.parametrize("of_class_one", [False, True])
def test_binary_scores_at_any_threshold_are_read_right_or_refused(write, threshold, of_class_one):
    accepted = 0
    for seed in range(10):
        p = np.random.default_rng(seed).beta(0.7, 0.7, 200).round(2 + seed % 3)
        no, yes = p[p < threshold], p[p >= threshold]
        file = scored(write, "score", no=no if of_class_one else (1 - no).round(4), yes=yes)
        try:
            np.testing.assert_allclose(read(*file)[1].confidence, [*(1 - no), *yes], atol=1e-9)
            accepted += 1
        except InputError as error:
            assert "--confidence-of" in str(error)
    assert accepted == 10 or (of_class_one and threshold == 0.95)


def test_low_confidence_that_no_threshold_explains_needs_more_than_two_classes(write):
    file = scored(write, "confidence", cat=[0.9, 0.35], dog=[0.4])
    with pytest.raises(InputError, match=r"from 0\.35 to 0\.9 for 'cat'"):
        read(*file)
    assert read(*file, listing("cat", "dog", "emu"))[1].confidence.tolist() == [0.9, 0.35, 0.4]


@pytest.mark.parametrize(("name", "converted"), [("kaggle13", True), ("pang05", False)])
def test_published_predictions_are_read_as_their_authors_meant(shared_data, write, name, converted):
    with (shared_data / "published" / f"{name}Out.csv").open() as file:
        header, *rows = csv.reader(file)
    text = "\n".join(",".join([str(id), *row]) for id, row in [("id", header), *enumerate(rows)])
    index = ItemIndex([str(id) for id in range(len(rows))])
    _, predictions = read(write(text), index, reading=(reading := told()))
    assert predictions.confidence.min() >= 0.5
    assert bool(reading.notices) == converted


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
