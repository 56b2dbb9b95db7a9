"""The chance that a prediction is wrong, learned from verdicts."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from discovery.arrays import Floats, Ints
from discovery.search.projection import chunked
from discovery.search.signals import Description


def odds_against(opinions: Floats | None, predicted: Ints) -> Floats:
    """The second opinion's log-odds against each prediction; NaN where it has not been scored."""
    if opinions is None:
        return np.full(len(predicted), np.nan, np.float32)
    log_chance = np.clip(opinions[np.arange(len(predicted)), predicted], -12, -1e-5)
    return np.asarray(np.log(-np.expm1(log_chance)) - log_chance, np.float32)


@dataclass(frozen=True)
class ErrorModel:
    weights: Floats
    by_class: Floats
    odds_scale: tuple[float, float]

    def logits(self, items: Description, odds: Floats) -> Floats:
        local = chunked(
            len(odds),
            lambda rows: np.einsum(
                "ij,ij->i", items.vectors[rows], self.by_class[items.predicted[rows]]
            ),
        )
        return _design(items.signals, odds, self.odds_scale) @ self.weights + local


def _design(signals: Floats, odds: Floats, scale: tuple[float, float]) -> Floats:
    return np.column_stack(
        [np.ones(len(odds)), signals, np.nan_to_num((odds - scale[0]) / scale[1])]
    )


def fit_error_model(
    items: Description, odds: Floats, rows: Ints, labels: Ints, classes: int
) -> ErrorModel:
    scored = odds[~np.isnan(odds)]
    scale = (float(scored.mean()), max(float(scored.std()), 0.1)) if len(scored) else (0, 1)
    design = _design(items.signals[rows], odds[rows], scale)
    prior, spread = np.array([-1.5, 0.5, 0.7, 1]), np.array([1.5, 0.5, 0.7, 1])
    vectors, predicted = items.vectors[rows], items.predicted[rows]
    kernel = (design * spread**2) @ design.T + 4 * (vectors @ vectors.T) * (
        predicted[:, None] == predicted
    )
    wrong, mean, dual = labels != predicted, design @ prior, np.zeros(len(rows))
    for _ in range(8 if len(rows) else 0):
        shift = kernel @ dual
        chance = expit(mean + shift)
        weight = np.maximum(chance * (1 - chance), 0.01)
        dual = cho_solve(
            cho_factor(kernel + np.diag(1 / weight)), shift + (wrong - chance) / weight
        )
    by_class = np.zeros((classes, vectors.shape[1]), np.float32)
    np.add.at(by_class, predicted, 4 * dual[:, None] * vectors)
    return ErrorModel(prior + spread**2 * (dual @ design), by_class, scale)
