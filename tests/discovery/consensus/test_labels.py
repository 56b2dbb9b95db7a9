import numpy as np
import pytest

from benchmarks.consensus.sets import crowd_sets
from discovery.consensus.agreement import interval_alpha, nominal_alpha
from discovery.consensus.dawid_skene import dawid_skene
from discovery.consensus.redundancy import Belief, Expectation, weigh


def simulate(seed, classes, skill, items=300, each=3):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=items)
    item = np.repeat(np.arange(items), each)
    people = np.concatenate([random.permutation(len(skill))[:each] for _ in range(items)])
    knows = random.random(len(item)) < np.array(skill)[people]
    return (
        truth,
        item,
        people,
        np.where(knows, truth[item], random.integers(classes, size=len(item))),
    )


@pytest.mark.parametrize("classes", [2, 5, 1000])
def test_guessers_are_found_and_confidence_is_honest(classes):
    truth, items, people, labels = simulate(0, classes, [0.9] * 7 + [0] * 3)
    fit = dawid_skene(items, people, labels, classes=classes)
    assert fit.accuracy[7:].max() < 0.6 < 0.8 < fit.accuracy[:7].min()
    right = np.mean(fit.labels == truth)
    votes = labels.reshape(-1, 3)
    assert right > np.mean(np.where(votes[:, 1] == votes[:, 2], votes[:, 1], votes[:, 0]) == truth)
    assert fit.confidence.mean() == pytest.approx(right, abs=0.04)


def test_people_with_one_answer_each_get_the_majority():
    labels = np.array([0, 0, 1, 1, 1, 0, 2, 2, 2])
    fit = dawid_skene(np.repeat([0, 1, 2], 3), np.arange(9), labels, classes=3)
    assert fit.labels.tolist() == [0, 1, 2]
    assert fit.confidence[0] < fit.confidence[2] < 1


def test_gold_lets_one_careful_person_outweigh_two_who_always_say_the_same():
    truth = np.arange(40) % 2
    labels = np.stack([truth, np.zeros(40, int), np.zeros(40, int)], axis=1).ravel()
    known = np.where(np.arange(40) < 12, truth, -1)
    fit = dawid_skene(
        np.repeat(np.arange(40), 3), np.tile([0, 1, 2], 40), labels, classes=2, known=known
    )
    assert fit.labels.tolist() == truth.tolist()


@pytest.mark.parametrize("seed", range(30))
def test_any_table_gives_probabilities_whatever_the_order_of_its_rows(seed):
    random = np.random.default_rng(seed)
    classes, size = int(random.choice([1, 2, 7, 50])), int(random.integers(1, 40))
    items, people = (np.unique(random.integers(9, size=size), return_inverse=True)[1] for _ in "ab")
    labels, order = random.integers(classes, size=size), random.permutation(size)
    fit = dawid_skene(items, people, labels, classes=classes)
    assert ((fit.confidence > 0) & (fit.confidence <= 1)).all()
    assert ((fit.accuracy > 0) & (fit.accuracy < 1)).all()
    again = dawid_skene(items[order], people[order], labels[order], classes=classes)
    assert again.accuracy == pytest.approx(fit.accuracy, abs=1e-3)


def test_real_answers_settle_better_than_by_majority(shared_data):
    def accuracies(crowd):
        votes = np.zeros((len(crowd.truth), crowd.classes))
        np.add.at(votes, (crowd.items, crowd.labels), 1)
        fit = dawid_skene(crowd.items, crowd.people, crowd.labels, classes=crowd.classes)
        return np.mean(votes.argmax(axis=1) == crowd.truth), np.mean(fit.labels == crowd.truth)

    majority, ours = np.mean([accuracies(crowd) for crowd in crowd_sets()], axis=0)
    assert ours > majority + 0.03


def test_weighing_is_bayes_rule():
    assert weigh(["a"], [0.9], 2) == Belief("a", pytest.approx(0.9))
    assert weigh(["a", "a"], [0.9, 0.9], 2) == Belief("a", pytest.approx(0.81 / 0.82))
    assert weigh(["a", "b", "b"], [0.99, 0.6, 0.6], 2).label == "a"


def test_a_rare_surprise_takes_more_answers_to_believe():
    belief = weigh(["b"] * 3, [0.8] * 3, 2, Expectation("a", 0.02, in_sample=True))
    assert belief == Belief("b", pytest.approx(64 / (64 + 49)), pytest.approx(np.log(64)))
    assert weigh("abb", [0.8] * 3, 2, Expectation("a", 0.02, in_sample=True)).label == "b"


@pytest.mark.parametrize("classes", [2, 8, 1000])
def test_a_refit_learns_how_often_expectations_fail_in_the_sample_and_outside_it(classes):
    truth, items, people, labels = simulate(1, classes, [0.8] * 10, items=1000, each=5)
    in_sample = np.arange(1000) % 2 == 0
    wrong = np.arange(1000) < np.where(in_sample, 50, 600)
    expected = (truth + wrong) % classes
    fit = dawid_skene(
        items, people, labels, classes=classes, expected=expected, in_sample=in_sample
    )
    assert fit.surprise_rates == pytest.approx((0.6, 0.05), abs=0.02)
    assert fit.log_ratio[~wrong].mean() < -3 < 3 < fit.log_ratio[wrong].mean()


def test_a_lucky_run_makes_nobody_an_expert_where_people_are_alike():
    _, items, people, labels = simulate(0, 2, [0.6] * 100, each=7)
    fit = dawid_skene(items, people, labels, classes=2)
    assert fit.crowd_accuracy == pytest.approx(0.8, abs=0.02)
    assert fit.accuracy.max() < 0.9 < fit.own_accuracy.max()


def test_alpha_matches_krippendorffs_worked_example():
    """Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert nominal_alpha(units) == pytest.approx(0.743, abs=5e-4)
    assert interval_alpha([list(map(int, unit)) for unit in units]) == pytest.approx(
        0.849, abs=5e-4
    )
    assert nominal_alpha(["aa", "aa"]) is nominal_alpha(["a", "b"]) is None
