"""Error rates for the pool and for each predicted class, from the sample and the known labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from discovery.arrays import Bools, Floats, Ints
from discovery.search.error_model import Learner
from discovery.search.evidence import CANT_TELL, NONE_OF_THESE, Knowledge
from discovery.search.rate import Rate, estimate_rate, least_doubt

FOLDS = 5
# A class's own rate is given from this many sampled verdicts.
LEAST_PER_CLASS = 5


@dataclass(frozen=True)
class CrossFit:
    """The sample, each row as judged by a model that never saw its verdict."""

    rows: Ints
    outcomes: Floats  # 1 for an error, 0 for none, NaN for no verdict.
    logits: Floats
    # That model's mean chance over all that the sample is drawn from, and over the row's class.
    overall: Floats
    in_class: Floats


def fair_cross_fit(learner: Learner, sample: Ints) -> CrossFit:
    """For the error rate, which may use the second opinion only if it covers the whole pool.

    Items are scored for being asked or promising. A model that used such scores would know the
    sample better than the rest, and the rate would be biased.
    """
    return cross_fit(learner.suited_to(learner.odds)[0][0], sample)


def cross_fit(learner: Learner, sample: Ints) -> CrossFit:
    knowledge, predicted = learner.knowledge, learner.items.predicted
    logits, overall, in_class = np.zeros((3, len(sample)))
    population = ~knowledge.exempt
    classes = predicted[population]
    sizes = np.maximum(np.bincount(classes), 1)
    for fold in range(min(FOLDS, len(sample))):
        held = slice(fold, None, FOLDS)
        everywhere = learner.fit(without=sample[held]).logits(learner.items, learner.odds)
        chances = expit(everywhere[population])
        logits[held] = everywhere[sample[held]]
        overall[held] = chances.mean(dtype=np.float64)
        in_class[held] = (np.bincount(classes, chances) / sizes)[predicted[sample[held]]]
    outcomes = np.where(knowledge.settled[sample], knowledge.errors[sample], np.nan)
    return CrossFit(sample, outcomes, logits, overall, in_class)


def overall_rate(knowledge: Knowledge, sample: CrossFit) -> Rate | None:
    rows, drawn = np.arange(len(knowledge.labels)), np.ones(len(sample.rows), bool)
    return _rate(knowledge, rows, sample, drawn, sample.overall, 1)


def class_rates(knowledge: Knowledge, sample: CrossFit, predicted: Ints) -> dict[int, Rate]:
    order = np.argsort(predicted, kind="stable")
    classes, starts = np.unique(predicted[order], return_index=True)
    rates = {}
    for index, rows in zip(classes.tolist(), np.split(order, starts[1:]), strict=True):
        drawn = predicted[sample.rows] == index
        if rate := _rate(knowledge, rows, sample, drawn, sample.in_class, LEAST_PER_CLASS):
            rates[index] = rate
    return rates


def _rate(
    knowledge: Knowledge, rows: Ints, sample: CrossFit, drawn: Bools, means: Floats, least: int
) -> Rate | None:
    """The rate among `rows`, of which the sample holds those `drawn`."""
    errors, exempt = knowledge.errors[rows], knowledge.exempt[rows]
    outcomes = sample.outcomes[drawn]
    told = int(np.sum(~np.isnan(outcomes)))
    proved, unknown = int(errors.sum()), int(np.sum(knowledge.labels[rows] < NONE_OF_THESE))
    if unknown == len(rows):
        return None
    if np.all(knowledge.labels[rows] >= CANT_TELL):  # A census needs no sample.
        low, high = proved / len(rows), (proved + unknown) / len(rows)
        return Rate(proved / (len(rows) - unknown), low, high, told, exact=not unknown)
    if told < least:
        return None
    size = int(np.sum(~exempt))
    rate = estimate_rate(outcomes, expit(sample.logits[drawn]) - means[drawn], size)
    counts = np.sum(errors & exempt) + size * np.array([rate.estimate, rate.low, rate.high])
    # The rate cannot lie outside what the verdicts prove. But when they prove an unlucky sample
    # wrong, its interval must not shrink to a point.
    doubt = unknown * least_doubt(told)
    counts = np.clip(
        counts, proved + np.array([0, 0, doubt]), proved + unknown - np.array([0, doubt, 0])
    )
    estimate, low, high = (counts / len(rows)).tolist()
    return Rate(estimate, low, high, told, exact=False)
