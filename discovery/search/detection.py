"""Calibrated chances of an error, and the cut above which an item is flagged."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from discovery.arrays import Bools, Floats
from discovery.search.error_model import ErrorModel, Learner
from discovery.search.estimation import CrossFit
from discovery.search.logistic import most_probable_weights

# Mean and spread of the calibration's shift and slope: without a sample, nothing changes.
CALIBRATION_PRIOR = np.array([[0, 1], [0.5, 0.25]])
# Expected F1 is highest with something flagged even in a pool that has no error at all.
LEAST_FLAGGED = 0.2


@dataclass(frozen=True)
class Detection:
    model: ErrorModel
    cut: float
    probabilities: Floats  # (pool,), 0 or 1 where the label is known.

    @property
    def flagged(self) -> Bools:
        return self.probabilities >= self.cut


def detect(learner: Learner, sample: CrossFit) -> Detection:
    """Searched items were chosen for looking wrong, so only the sample calibrates (Platt, 1999)."""
    told = ~np.isnan(sample.outcomes)
    design = np.column_stack([np.ones(told.sum()), sample.logits[told]])
    shift, slope = most_probable_weights(design, sample.outcomes[told] == 1, *CALIBRATION_PRIOR)
    model = learner.fit().rescaled(float(shift), float(slope))
    knowledge = learner.knowledge
    chances = np.where(knowledge.settled, knowledge.errors, expit(learner.logits(model)))
    return Detection(model, max(best_cut(chances), LEAST_FLAGGED), chances)


def best_cut(chances: Floats) -> float:
    """The cut with the highest expected F1, which is half of that F1 (Lipton et al., 2014)."""
    found = np.cumsum(np.sort(chances)[::-1], dtype=np.float64)
    return float(np.max(found / (np.arange(1, len(found) + 1) + found[-1])))
