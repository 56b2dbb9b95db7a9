"""Whole simulated campaigns, in which people make mistakes."""

import pytest

from benchmarks.consensus.rates import Cell, measure


@pytest.mark.parametrize(("rate", "classes"), [(0.02, 2), (0.3, 2), (0.02, 8)])
def test_slips_neither_raise_the_rate_nor_pass_for_errors(rate, classes):
    careless, flawless = (measure(Cell(it, rate, classes, 300), range(8)) for it in (0.8, 1))
    assert careless["held"] >= 7 / 8
    assert careless["estimate"] == pytest.approx(flawless["estimate"], abs=0.01)
    assert careless["real"] >= 0.9 * careless["reported"]
    assert careless["real"] >= 0.8 * careless["asked"]
    assert flawless["width"] < careless["width"] < 1.5 * flawless["width"]


def test_a_classifier_with_no_error_is_charged_with_next_to_none():
    found = measure(Cell(0.8, 0, 2, 300), range(8))
    assert found["reported"] < 0.5
    assert found["estimate"] < 0.003


def test_checking_a_flawless_crowd_costs_the_interval_nothing():
    checked, trusted = (measure(Cell(1, 0.1, 2, 300, fixed), range(4)) for fixed in (None, 1))
    assert checked["width"] == pytest.approx(trusted["width"], rel=0.01)
    assert checked["answers"] <= 2.1


def test_too_few_answers_widen_the_interval_where_a_majority_would_mislead():
    found = measure(Cell(0.8, 0.02, 2, 600, fixed=3), range(8))
    assert found["held"] >= 7 / 8 > found["majority held"]
    assert found["real"] >= 0.8 * found["reported"]
