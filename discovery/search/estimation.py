"""From verdicts to the rest of the pool: error rates, and calibrated chances of an error."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from discovery.arrays import Bools, Floats, Ints
from discovery.search.error_model import ErrorModel, fit_error_model
from discovery.search.evidence import NONE_OF_THESE, Knowledge
from discovery.search.rate import Rate, estimate_rate
from discovery.search.signals import Description

FOLDS = 5
# A class's own rate is given from this many sampled verdicts.
LEAST_PER_CLASS = 5


@dataclass(frozen=True)
class CrossFit:
    """The sample, as seen by models that were each denied a part of it."""

    rows: Ints
    outcomes: Floats  # 1 for an error, 0 for none, NaN for no verdict.
    logits: Floats
    # The mean chance that each row's model gives the unlabelled pool, and the row's class in it.
    overall: Floats
    in_class: Floats


def cross_fit(
    items: Description, odds: Floats, knowledge: Knowledge, sample: Ints, groups: Ints, classes: int
) -> CrossFit:
    logits, overall, in_class = np.zeros((3, len(sample)))
    population = ~knowledge.exempt
    predicted = items.predicted[population]
    sizes = np.maximum(np.bincount(predicted, minlength=classes), 1)
    for held in _folds(groups[sample]):
        rows = knowledge.observed[~np.isin(groups[knowledge.observed], groups[sample[held]])]
        model: ErrorModel = fit_error_model(items, odds, rows, knowledge.labels[rows], classes)
        everywhere = model.logits(items, odds)
        chances = expit(everywhere[population])
        logits[held] = everywhere[sample[held]]
        overall[held] = chances.mean(dtype=np.float64)
        by_class = np.bincount(predicted, chances, classes) / sizes
        in_class[held] = by_class[items.predicted[sample[held]]]
    outcomes = np.where(knowledge.settled[sample], knowledge.errors[sample], np.nan)
    return CrossFit(sample, outcomes, logits, overall, in_class)


def _folds(groups: Ints) -> Iterator[Bools]:
    """Duplicates fall in one fold, since they share a verdict."""
    folds = np.unique(groups, return_inverse=True)[1] % FOLDS
    return (folds == fold for fold in np.unique(folds))


def overall_rate(knowledge: Knowledge, fit: CrossFit) -> Rate | None:
    return _rate(knowledge, np.arange(len(knowledge.labels)), fit, fit.overall, fit.rows >= 0, 1)


def rates_by_class(knowledge: Knowledge, fit: CrossFit, predicted: Ints) -> dict[int, Rate]:
    order = np.argsort(predicted, kind="stable")
    names, starts = np.unique(predicted[order], return_index=True)
    rates = {
        int(name): _rate(
            knowledge, rows, fit, fit.in_class, predicted[fit.rows] == name, LEAST_PER_CLASS
        )
        for name, rows in zip(names, np.split(order, starts[1:]), strict=True)
    }
    return {name: rate for name, rate in rates.items() if rate}


def _rate(
    knowledge: Knowledge, rows: Ints, fit: CrossFit, means: Floats, drawn: Bools, least: int
) -> Rate | None:
    """The rate among `rows`, of which the sample holds those `drawn`."""
    errors, exempt = knowledge.errors[rows], knowledge.exempt[rows]
    outcomes = fit.outcomes[drawn]
    told = int(np.sum(~np.isnan(outcomes)))
    # No sample can put the rate outside what the verdicts have already proved.
    floor = float(errors.mean())
    unknown = float(np.mean(knowledge.labels[rows] < NONE_OF_THESE))
    if not unknown:
        return Rate(floor, floor, floor, told, exact=True)
    if told < least:
        return None
    size = int(np.sum(~exempt))
    rate = estimate_rate(outcomes, expit(fit.logits[drawn]), means[drawn], size)
    counts = np.sum(errors & exempt) + size * np.array([rate.estimate, rate.low, rate.high])
    estimate, low, high = np.clip(counts / len(rows), floor, floor + unknown).tolist()
    return Rate(estimate, low, high, told, exact=False)
