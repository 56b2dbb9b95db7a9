import json

import pytest
from django.core.management import call_command

from backend.campaigns.models import Campaign
from discovery.errors import InputError
from discovery.search.settings import STRATEGIES
from tests.backend.helpers import imported, table

pytestmark = pytest.mark.django_db


@pytest.fixture
def simulate(dataset, sample, tmp_path_factory):
    def run(*options, truth=sample.truth):
        out = tmp_path_factory.mktemp("results") / "made" / "here"
        defaults = ("--budget", 15, "--second-opinion", "none", "--truth", truth, "--out", out)
        call_command("simulate", "rooms", *map(str, (*defaults, *options)))
        return out

    return run


def summary(out):
    return json.loads((out / "summary.json").read_text())


def test_files_agree_with_each_other_and_with_the_truth(simulate, sample, dataset):
    out = simulate()
    truth = {row["id"]: row["label"] for row in table(sample.truth)}
    queries, items, figures = table(out / "queries.csv"), table(out / "items.csv"), summary(out)
    assert [int(row["rank"]) for row in queries] == list(range(1, 16))
    for row in queries:
        assert row["label"] == truth[row["id"]]
        assert row["is_error"] == str(row["label"] != row["prediction"]).lower()
    assert figures["errors_found"] == sum(row["is_error"] == "true" for row in queries)
    assert (figures["asked"], figures["pool_size"], figures["simulated"]) == (15, len(items), True)
    labelled = {row["id"]: row["flagged"] for row in items if row["label"]}
    assert labelled == {row["id"]: row["is_error"] for row in queries}
    assert not dataset.items.exclude(label="").exists()


def test_same_seed_gives_the_same_result_and_another_seed_another(simulate):
    noisy = ("--stages", "find,explain", "--explain-budget", 3, "--accuracy", 0.8, "--parallel", 4)
    first, again, other = (simulate(*noisy, "--seed", seed) for seed in (1, 1, 2))
    for name in ("queries.csv", "items.csv", "triples.csv", "answers.csv", "concepts.coco.json"):
        assert (first / name).read_text() == (again / name).read_text()
    assert (first / "queries.csv").read_text() != (other / "queries.csv").read_text()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_spends_the_budget(simulate, sample, strategy):
    if "similarity" in strategy:
        imported(sample, "training")
    reference = ("--reference", "training") if "similarity" in strategy else ()
    out = simulate("--strategy", strategy, "--budget", 6, "--random-share", 0, *reference)
    assert len({row["id"] for row in table(out / "queries.csv")}) == 6
    assert summary(out)["error_rate"] is None
    assert strategy != "upper-bound" or summary(out)["errors_found"] == 6


def test_truth_of_unasked_items_cannot_reach_the_search(simulate, sample, tmp_path):
    first = simulate()
    asked = {row["id"] for row in table(first / "queries.csv")}
    rows = [(r["id"], r["label"] if r["id"] in asked else "bedroom") for r in table(sample.truth)]
    (tmp_path / "other.csv").write_text("\n".join(map(",".join, [("id", "label"), *rows])))
    second = simulate(truth=tmp_path / "other.csv")
    assert table(first / "items.csv") == table(second / "items.csv")


def test_bansal_weld_preset_searches_one_class_on_raw_pixels(simulate):
    out = simulate("--preset", "bansal-weld", "--critical-class", "living room")
    assert {row["prediction"] for row in table(out / "queries.csv")} == {"living room"}
    assert summary(out)["settings"]["search"]["features"] == "pixels"


def test_truth_that_lacks_pool_items_is_refused_before_launch(simulate, sample, tmp_path):
    (tmp_path / "few.csv").write_text("\n".join(sample.truth.read_text().splitlines()[:50]))
    with pytest.raises(InputError, match=r"few\.csv has no label for 'room-00"):
        simulate(truth=tmp_path / "few.csv")
    assert not Campaign.objects.exists()


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--budget", 0, "budget must be between 1"),
        ("--accuracy", 90, "accuracy must be between 0 and 1"),
        ("--threshold", 65, "threshold must be"),
        ("--stages", "fix", "--stages takes"),
    ],
)
def test_setting_out_of_range_is_refused(simulate, option, value, message):
    with pytest.raises(InputError, match=message):
        simulate(option, value)


def test_export_writes_what_simulate_wrote(simulate, tmp_path):
    out = simulate()
    call_command("export", str(summary(out)["campaign"]), "--out", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in out.iterdir()}
    assert table(tmp_path / "items.csv") == table(out / "items.csv")
