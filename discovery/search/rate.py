"""The error rate and its 95% interval, from the random sample, narrowed by the error model.

The estimate is prediction-powered (Angelopoulos et al., 2023): the model's mean over the pool,
plus the mean of its residuals on the sample. It is unbiased however poor the model is.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from discovery.arrays import Floats

TAIL = 0.025
# However well the model seems to do, the sample counts as at most this many times its size.
MOST_GAIN = 4.0
# Whole misses added to those seen: a sample can easily hold none of a blind spot that the model
# knows nothing of, and the residuals alone would then promise too much.
UNSEEN_MISSES = 2.5


@dataclass(frozen=True)
class Rate:
    estimate: float
    low: float
    high: float
    sample_size: int  # Sampled items with a verdict.
    exact: bool  # Every item's label is known.


def estimate_rate(outcomes: Floats, offsets: Floats, size: int) -> Rate:
    """The rate in a population of `size` items, from a uniform sample without replacement.

    For each sampled item: `outcomes` is 1 for an error, 0 for none and NaN for no verdict;
    `offsets` is its chance by a model that never saw its verdict, less that model's mean over
    the population. At least one item must have a verdict.
    """
    told = ~np.isnan(outcomes)
    slope = _slope(outcomes[told], offsets[told])
    # Items with no verdict may differ from the rest, so the ends allow for all of them either way.
    low = _interval(np.where(told, outcomes, 0), slope * offsets, size)[0]
    high = _interval(np.where(told, outcomes, 1), slope * offsets, size)[1]
    estimate = float(np.clip(np.mean((outcomes - slope * offsets)[told]), low, high))
    return Rate(estimate, low, high, int(told.sum()), exact=False)


def least_doubt(sample_size: int) -> float:
    """The share of unlabelled items that even the best sample of this size leaves in doubt."""
    return float(1 - TAIL ** (1 / (MOST_GAIN * sample_size)))


def _slope(outcomes: Floats, offsets: Floats) -> float:
    """How far to trust the model, from 0 to 1: the choice that leaves the least variance.

    It starts from 1, or a sample with no error would dismiss a good model and estimate nothing.
    """
    centred = offsets - offsets.mean()
    return float(np.clip((centred @ outcomes + 1) / (centred @ centred + 1), 0, 1))


def _interval(outcomes: Floats, corrections: Floats, size: int) -> tuple[float, float]:
    """Clopper and Pearson's interval on an effective sample size (Korn & Graubard, 1998)."""
    count = len(outcomes)
    corrected = outcomes - corrections
    rate = float(np.clip(corrected.mean(), 0, 1))
    if count >= size:
        return float(outcomes.mean()), float(outcomes.mean())
    plain, narrowed = (count * np.var(values) + UNSEEN_MISSES for values in (outcomes, corrected))
    effective = count * min(plain / narrowed, MOST_GAIN) / (1 - count / size)
    errors, rights = effective * rate, effective * (1 - rate)
    low = betaincinv(errors, rights + 1, TAIL) if errors > 0 else 0.0
    high = betaincinv(errors + 1, rights, 1 - TAIL) if rights > 0 else 1.0
    return float(low), float(high)
