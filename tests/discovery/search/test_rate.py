import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from discovery.search.rate import error_count_range, estimate_rate, prior_log_odds

SIZE = 5000
MODELS = {
    "perfect": lambda errors, random: errors,
    "half blind": lambda errors, random: errors * (random.random(SIZE) < 0.5),
    "false alarms": lambda errors, random: np.maximum(errors, random.random(SIZE) < 0.03),
    "useless": lambda errors, random: random.random(SIZE) ** 3,
    "contrary": lambda errors, random: 1 - errors,
}


def error_chances(log_ratios):
    return expit(log_ratios + prior_log_odds(log_ratios))


def simulate(rate, model, count=600):
    random = np.random.default_rng(0)
    errors = (np.arange(SIZE) < rate * SIZE).astype(float)
    chances = MODELS[model](errors, random)
    samples = (random.choice(SIZE, 100, replace=False) for _ in range(count))
    rates = [estimate_rate(errors[it], chances[it] - chances.mean(), SIZE) for it in samples]
    return np.array([(it.low, it.estimate, it.high) for it in rates]).T


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("rate", [0.01, 0.05, 0.3])
def test_the_interval_holds_the_truth_and_the_estimate_centres_on_it(rate, model):
    low, estimate, high = simulate(rate, model)

    assert np.mean((low <= rate) & (rate <= high)) >= 0.93
    assert estimate.mean() == pytest.approx(rate, abs=0.006)


def test_a_good_model_narrows_the_interval_but_never_to_nothing():
    good, useless = (np.ptp(simulate(0.3, it, 50), axis=0).mean() for it in ("perfect", "useless"))

    assert 0.45 * useless < good < 0.6 * useless


@pytest.mark.parametrize("errors", [0, 7, 100])
def test_without_a_model_it_is_clopper_and_pearsons_interval(errors):
    rate = estimate_rate((np.arange(100) < errors).astype(float), np.zeros(100), 10**9)

    assert (rate.low, rate.high) == pytest.approx(binomtest(errors, 100).proportion_ci(), abs=1e-6)
    assert rate.estimate == pytest.approx(errors / 100)


def test_items_without_a_verdict_widen_the_interval_both_ways():
    outcomes = np.repeat([1, 0, np.nan], [18, 72, 10])

    rate = estimate_rate(outcomes, np.zeros(100), 10**9)

    assert (rate.estimate, rate.sample_size) == (pytest.approx(0.2), 90)
    assert rate.low == pytest.approx(binomtest(18, 100).proportion_ci().low)
    assert rate.high == pytest.approx(binomtest(28, 100).proportion_ci().high)


@pytest.mark.parametrize("rate", [0, 0.02, 0.3])
def test_the_interval_allows_for_verdicts_that_stay_in_doubt(rate):
    random, found = np.random.default_rng(0), []
    for _ in range(200):
        against = random.binomial(3, np.where(random.random(500) < rate, 0.8, 0.2))
        found.append(
            estimate_rate(error_chances(np.log(4) * (2 * against - 3)), np.zeros(500), 10**9)
        )

    assert np.mean([it.low <= rate <= it.high for it in found]) >= 0.93
    assert np.mean([it.estimate for it in found]) == pytest.approx(rate, abs=0.012)


def test_sure_labels_are_their_own_chances():
    chances = error_chances(np.array([np.inf, -np.inf, np.nan, -np.inf]))

    assert np.array_equal(chances, [1, 0, np.nan, 0], equal_nan=True)
    assert error_count_range(chances[[0, 1, 3]]) == (1, 1)
