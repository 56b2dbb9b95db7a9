import json
from dataclasses import replace

import numpy as np
import pytest

from annotation.models import Question
from backend.campaigns import control
from backend.campaigns.models import Campaign
from backend.campaigns.results import results_of
from backend.datasets.contents import column
from backend.datasets.models import Classifier
from backend.jobs.progress import wait_for
from backend.loop.comparing import follow_up, request
from backend.loop.models import Comparison
from backend.loop.repairs import repair_list
from backend.reports.tables import item_rows
from backend.simulation.demo.material import write_table
from discovery.errors import InputError
from tests.backend.helpers import simulated, small_plan, table


@pytest.fixture
def compare(run, tmp_path):
    def command(campaign, *options):
        said = run("compare", campaign.pk, *options, "--out", tmp_path / "out")
        return said, json.loads((tmp_path / "out" / "comparison.json").read_text())

    return command


def labels_of(campaign):
    return {row["id"]: row["label"] for row in item_rows(results_of(campaign)) if row["label"]}


def test_better_same_and_worse_versions(compare, explained, sample, truth, version, tmp_path):
    guard = "--fail-on-regression"
    said, better = compare(explained, "--predictions", version(truth), guard)
    changes = table(tmp_path / "out" / "item_changes.csv")
    plant = next(spot for spot in better["blind_spots"] if "plant" in spot["title"])

    assert better["simulated"] and "simulated" in said
    assert (better["overall"]["verdict"], better["overall"]["wrong_now"]) == ("better", 0)
    assert better["overall"]["items"] == sum(row["in_sample"] == "true" for row in changes) == 42
    assert {row["id"]: row["label"] for row in changes} == labels_of(explained)
    assert plant["verdict"] in ("shrunk", "fixed")
    assert len(table(tmp_path / "out" / "blind_spot_changes.csv")) == len(better["blind_spots"])

    _, same = compare(explained, "--predictions", sample.predictions, guard)
    assert same["overall"]["verdict"] == "undecided"
    assert {spot["verdict"] for spot in same["blind_spots"]} == {"remains"}

    worse = version(dict.fromkeys(truth, "bedroom"))
    assert compare(explained, "--predictions", worse)[1]["regression"]
    with pytest.raises(SystemExit) as stopped:
        compare(explained, "--predictions", worse, guard)
    assert stopped.value.code == 3


def test_learning_the_repair_list_by_heart_repairs_nothing(
    compare, run, explained, sample, truth, version, tmp_path
):
    run("repair_list", explained.pk, "--to-label", 20, "--out", tmp_path / "repairs.csv")
    listed, results = table(tmp_path / "repairs.csv"), results_of(explained)
    sampled = {row["id"] for row in item_rows(results, results.sample_rows)}
    errors = {row["id"] for row in item_rows(results, np.flatnonzero(results.errors))}
    confirmed = {row["id"]: row["label"] for row in listed if row["status"] == "confirmed"}

    assert confirmed == {id: truth[id] for id in errors - sampled} != {}
    assert [row["label"] for row in listed[len(confirmed) :]] == [""] * 20
    assert {row["simulated"] for row in listed} == {"true"}

    old = {row["id"]: row["prediction"] for row in table(sample.predictions)}
    learned = version(old | {row["id"]: truth[row["id"]] for row in listed})
    options = "--predictions", learned, "--retrained-on", tmp_path / "repairs.csv"
    _, outcome = compare(explained, *options)

    assert outcome["retrained_on"] == len(listed)
    assert (outcome["overall"]["items"], outcome["overall"]["corrected"]) == (len(sampled), 0)
    assert {spot["corrected"] for spot in outcome["blind_spots"] + outcome["classes"]} == {0}


def test_repair_list_keeps_back_part_of_each_blind_spot(live):
    results = results_of(live)
    ids = np.arange(len(results.positions)) % 2
    listed = np.isin(np.arange(len(ids)), repair_list(replace(results, blind_spot_ids=ids)))

    assert listed[~results.known & (ids == 0)].all()
    assert 0.25 < listed[~results.known & (ids == 1)].mean() < 0.75


def test_follow_up_reuses_every_label_and_skips_training_items(
    compare, live, truth, version, tmp_path
):
    paid = labels_of(live)
    trained = [id for id in truth if id not in paid][:5]
    write_table(tmp_path / "used.csv", ["id"], [[id] for id in [*trained, "elsewhere.jpg"]])
    options = "--predictions", version(truth), "--retrained-on", tmp_path / "used.csv"
    compare(live, *options, "--follow-up")
    follower = Campaign.objects.latest("pk")
    wait_for([follower.topic])
    keys = column(live.dataset, "key")
    asked = {keys[question.subject] for question in Question.objects.filter(crowd=follower.pk)}

    assert labels_of(follower) == paid
    assert asked and asked.isdisjoint(paid)
    assert {row["id"] for row in item_rows(results_of(follower))} == truth.keys() - set(trained)
    assert not live.dataset.items.exclude(label="").exists()
    assert follow_up.launch(Comparison.objects.get()) == follower

    request.delete(Comparison.objects.get())
    assert Campaign.objects.get(pk=follower.pk).classifier.predicted
    control.delete_dataset(live.dataset)
    assert not Classifier.objects.exists()


def test_simulated_verdicts_reach_only_a_simulated_follow_up(
    compare, dataset, sample, truth, version
):
    first = simulated(dataset, sample, small_plan(9, explain=False))
    with pytest.raises(InputError, match="needs --truth"):
        compare(first, "--predictions", version(truth), "--follow-up")
    compare(first, "--predictions", version(truth), "--follow-up", "--truth", sample.truth)
    second = Campaign.objects.latest("pk")

    assert second.crowd.simulated
    assert len(labels_of(second)) == 18
    assert labels_of(first).items() < labels_of(second).items()
    with pytest.raises(InputError, match="cannot become a live campaign's labels"):
        follow_up.launch(Comparison.objects.get())
    assert "passes over 9 items" in compare(second, "--predictions", sample.predictions)[0]


def test_new_version_may_be_a_model(compare, live, tmp_path):
    classes = live.dataset.classes
    row = [float(name == "bedroom") for name in classes]
    (tmp_path / "model.py").write_text(f"def predict(items):\n    return [{row}] * len(items)\n")
    compare(live, "--model", f"{tmp_path / 'model.py'}:predict")
    changes = table(tmp_path / "out" / "item_changes.csv")

    assert [row["new_prediction"] for row in changes] == ["bedroom"] * 15


def test_mistakes_are_named_and_leave_nothing(compare, live, sample, truth, version):
    with pytest.raises(InputError, match="predictions, or the model"):
        compare(live)
    with pytest.raises(InputError, match="garage"):
        compare(live, "--predictions", version(truth | {next(iter(truth)): "garage"}))
    with pytest.raises(InputError, match="no item has the id"):
        compare(live, "--predictions", version({"elsewhere.jpg": "kitchen"}))
    with pytest.raises(InputError, match="No labelled item is left"):
        compare(live, "--predictions", version(truth), "--retrained-on", sample.truth)
    assert (Comparison.objects.count(), Classifier.objects.count()) == (0, 1)


def test_a_pipeline_does_not_pass_without_a_random_sample(compare, dataset, sample):
    campaign = simulated(dataset, sample, small_plan(6, random_share=0, explain=False))

    with pytest.raises(InputError, match="cannot be ruled out"):
        compare(campaign, "--predictions", sample.predictions, "--fail-on-regression")
