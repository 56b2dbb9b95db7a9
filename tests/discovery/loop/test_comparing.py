from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binomtest

from discovery.loop.overall import overall
from discovery.loop.spots import Kind, spot_change
from discovery.loop.versions import Pair, Version, as_confident
from discovery.search.evidence import CANT_TELL, UNASKED

SIZE, CLASSES, THRESHOLD = 2000, 4, 0.65
SPURIOUS, MISSED = Kind(0, missed=False), Kind(1, missed=True)


class World:
    """A cue in some items of class 1 pulls towards class 0. The audit seeks out those errors."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.truth = self.random.integers(CLASSES, size=SIZE)
        self.cued = (self.truth == 1) & (self.random.random(SIZE) < 0.6)

    def version(self, pull, temperature=1):
        logits = 4 * np.eye(CLASSES)[self.truth] + self.random.normal(size=(SIZE, CLASSES))
        logits[self.cued, 0] += pull
        probabilities = softmax(logits / temperature, axis=1)
        return probabilities.argmax(1), probabilities.max(1)

    def pair(self, old_pull, new_pull, temperature=1):
        predicted, confidence = self.version(old_pull)
        old = Version(predicted, confidence > THRESHOLD)
        pool = np.flatnonzero(old.confident)
        sampled = np.isin(np.arange(SIZE), self.random.choice(pool, 200, replace=False))
        searched = old.confident & (predicted != self.truth) & (self.random.random(SIZE) < 0.8)
        labels = np.where(sampled | searched, self.truth, UNASKED)
        chances = np.where(old.confident, np.where(predicted == self.truth, 0.01, 0.9), np.nan)
        predicted, confidence = self.version(new_pull, temperature)
        new = Version(predicted, as_confident(confidence, THRESHOLD, old))
        return Pair(old, new, labels, np.zeros(SIZE, bool), sampled, chances)

    def change(self, pair, kind):
        return spot_change(pair, kind, self.cued, tests=2)


@pytest.mark.parametrize("kind", [SPURIOUS, MISSED])
@pytest.mark.parametrize("temperature", [0.3, 1, 10])
def test_another_seed_corrects_many_known_errors_and_changes_no_blind_spot(kind, temperature):
    for world in map(World, range(40)):
        change = world.change(world.pair(4, 4, temperature), kind)

        assert change.corrected > change.errors / 4
        assert change.verdict == "remains"


def test_leaving_out_the_old_errors_does_not_make_a_blind_spot_grow():
    for world in map(World, range(40)):
        pair = world.pair(4, 4)
        pair = replace(pair, retrained_on=pair.wrong(pair.old) & ~pair.sampled)

        assert world.change(pair, SPURIOUS).verdict == "remains"


@pytest.mark.parametrize("kind", [SPURIOUS, MISSED])
@pytest.mark.parametrize(
    ("old", "new", "verdict"), [(6, 0, "fixed"), (6, 4, "shrunk"), (3, 8, "grown")]
)
def test_a_real_change_is_reported_and_its_bounds_hold(kind, old, new, verdict):
    world = World(0)
    pair = world.pair(old, new)
    change = world.change(pair, kind)

    def only_in(version, other):
        concerned = (world.truth if kind.missed else version.predicted) == kind.class_index
        wrong = version.confident & (version.predicted != world.truth)
        spared = (other.predicted == kind.class_index) == kind.missed
        return np.sum(concerned & wrong & spared)

    assert change.verdict == verdict
    assert change.gone <= only_in(pair.old, pair.new) <= change.gone_at_most
    assert change.come - 1 <= only_in(pair.new, pair.old) <= change.come_at_most


def test_unlabelled_suspects_show_a_repair_when_the_known_errors_were_trained_on():
    world = World(0)
    pair = world.pair(6, 0)
    pair = replace(pair, retrained_on=pair.wrong(pair.old))
    uncalibrated = replace(pair, error_probability=np.full(SIZE, np.nan))

    assert world.change(pair, SPURIOUS).verdict == "shrunk"
    assert world.change(uncalibrated, SPURIOUS).verdict == "unknown"


def test_errors_used_for_retraining_prove_nothing():
    world = World(0)
    pair = world.pair(6, 0)
    change = world.change(replace(pair, retrained_on=world.cued), SPURIOUS)

    assert (change.verdict, change.errors) == ("unknown", 0)


def test_withheld_predictions_cannot_hide_new_errors():
    world = World(0)
    pair = world.pair(4, 4)
    labelled = pair.labels >= 0
    new = Version(np.where(labelled, pair.new.predicted, -1), pair.new.confident & labelled)

    for kind in (SPURIOUS, MISSED):
        assert world.change(replace(pair, new=new), kind).verdict == "remains"


def test_overall_verdict_is_mcnemars_on_the_sample_alone():
    # Nine corrected, one broken, ten right in both, one that nobody could tell, and 30 searched.
    old = np.array([1] * 9 + [0] * 12 + [1] * 30)
    new = np.array([0] * 9 + [1] + [0] * 41)
    labels, confident = np.array([0] * 20 + [CANT_TELL] + [0] * 30), np.ones(51, bool)
    versions = Version(old, confident), Version(new, confident)
    pair = Pair(*versions, labels, ~confident, np.arange(51) < 21, np.full(51, np.nan))
    result = overall(pair)

    assert (result.verdict, result.items, result.corrected, result.broken) == ("better", 20, 9, 1)
    assert result.p_value == pytest.approx(binomtest(1, 10).pvalue)
    assert result.low < result.change == -0.4 < result.high < 0
    assert overall(replace(pair, old=pair.new, new=pair.old)).verdict == "worse"
    assert overall(replace(pair, new=pair.old)).verdict == "undecided"
    assert overall(replace(pair, sampled=~confident)) is None
