"""What the evidence says of the whole pool, for any strategy and at any moment."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from discovery.arrays import Bools, Floats
from discovery.search.error_model import fit_error_model, odds_against
from discovery.search.estimation import cross_fit, overall_rate, rates_by_class
from discovery.search.evidence import Evidence
from discovery.search.preparation import stored_description
from discovery.search.rate import Rate
from discovery.search.search import Search

FORECAST_QUESTIONS = 100


@dataclass(frozen=True)
class Forecast:
    questions: int
    errors: float
    coverage: float


@dataclass(frozen=True)
class Assessment:
    error_rate: Rate | None
    class_rates: dict[int, Rate]
    probabilities: Floats
    flagged: Bools
    calibrated: bool
    coverage: float
    coverage_curve: Floats
    random_curve: Floats | None
    discovery_ratio: float | None
    forecast: Forecast | None


def assess(search: Search, evidence: Evidence, opinions: Floats | None = None) -> Assessment:
    pool = search.pool
    if not len(pool):
        return Assessment(
            None, {}, np.empty(0), np.empty(0, bool), False, 0, np.empty(0), None, None, None
        )
    knowledge = search.knowledge(evidence)
    items = stored_description(search.prepared, pool.predicted)
    odds = odds_against(opinions, pool.predicted)
    fair = odds_against(None, pool.predicted) if np.isnan(odds).any() else odds
    sample = search.sample(knowledge, len(knowledge.asked))
    fit = cross_fit(items, fair, knowledge, sample, search._groups, pool.classes)
    rate = overall_rate(knowledge, fit)
    rows = knowledge.observed
    model = fit_error_model(items, odds, rows, knowledge.labels[rows], pool.classes)
    chances = np.where(knowledge.settled, knowledge.errors, expit(model.logits(items, odds)))
    coverage = search.coverage
    start = coverage.cover(coverage.nothing(), knowledge.given[knowledge.errors[knowledge.given]])
    curve = (
        coverage.curve(start, knowledge.asked, knowledge.errors[knowledge.asked]) / coverage.total
    )
    final = float(curve[-1]) if len(curve) else float(start.sum() / coverage.total)
    return Assessment(
        rate,
        rates_by_class(knowledge, fit, pool.predicted),
        chances,
        chances >= 0.5,
        rate is not None,
        final,
        curve,
        None,
        None,
        None,
    )
