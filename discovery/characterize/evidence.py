"""What the measurements say about a spurious concept: its rates, and the test of the cause."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from discovery.arrays import Bools, Ints
from discovery.characterize.cases import Pool
from discovery.characterize.concepts import Concept, boxes_by_concept
from discovery.characterize.findings import Cause
from discovery.characterize.measuring import FEWEST_TRIALS, Experiment, Sighting, Trial
from discovery.characterize.names import Vocabulary

FALSE_DISCOVERY_RATE = 0.05
FEWEST_SIGHTINGS = 3


@dataclass(frozen=True)
class Rates:
    """How often the class is predicted for items of other true classes, with and without a concept.

    Both are averaged over the same mix of true classes, so a concept gains nothing from being
    common in a class that is often mistaken.
    """

    with_concept: float
    without_concept: float
    p_value: float


@dataclass(frozen=True)
class MaskingTest:
    """The shares of held-out errors that masking undid. `q_value` is corrected for all tests."""

    items: int
    undone: float
    undone_by_control: float
    q_value: float

    @property
    def confirmed(self) -> bool:
        return self.q_value <= FALSE_DISCOVERY_RATE


def rates(
    causes: Collection[Cause],
    sample: Sequence[Sighting],
    true_classes: Ints,
    pool: Pool,
    vocabulary: Vocabulary,
) -> dict[Cause, Rates]:
    """`true_classes` are those of the sample's items, known or imputed."""
    present: dict[Concept, Bools] = defaultdict(lambda: np.zeros(len(sample), bool))
    for row, sighting in enumerate(sample):
        for concept in boxes_by_concept(sighting.graph, vocabulary):
            present[concept][row] = True
    predicted = pool.predicted[[sighting.item for sighting in sample]]
    found = {}
    for cause in causes:
        target = pool.classes.index(cause.class_name)
        others = true_classes != target
        holds = present[cause.concept][others]
        if result := _stratified(holds, predicted[others] == target, true_classes[others]):
            found[cause] = result
    return found


def _stratified(holds: Bools, called: Bools, strata: Ints) -> Rates | None:
    """Mantel-Haenszel weights, and their one-sided test."""
    stratum = np.unique(strata, return_inverse=True)[1]
    counts = np.array(
        [np.bincount(stratum, each) for each in (holds, ~holds, holds & called, ~holds & called)]
    )
    having, lacking, called_having, called_lacking = counts[:, (counts[:2] > 0).all(0)]
    if min(having.sum(), lacking.sum()) < FEWEST_SIGHTINGS:
        return None
    size, calls = having + lacking, called_having + called_lacking
    weights = having * lacking / size
    excess = (called_having - having * calls / size).sum()
    variance = (weights * calls * (size - calls) / (size * (size - 1))).sum()
    return Rates(
        float(np.average(called_having / having, weights=weights)),
        float(np.average(called_lacking / lacking, weights=weights)),
        float(stats.norm.sf((excess - 0.5) / np.sqrt(variance))) if variance else 1.0,
    )


def raised(found: Mapping[Cause, Rates]) -> set[Cause]:
    """The causes whose concept goes with the class more often than chance allows."""
    q_values = stats.false_discovery_control([each.p_value for each in found.values()])
    return {cause for cause, q in zip(found, q_values, strict=True) if q <= FALSE_DISCOVERY_RATE}


def masking_tests(
    experiments: Sequence[Experiment], proposers: Mapping[Cause, Collection[int]], pool: Pool
) -> dict[Cause, MaskingTest]:
    """Answers go on arriving after measuring, so trials that no longer count are dropped here."""
    counted = {}
    for experiment in experiments:
        used = proposers.get(experiment.cause, ())
        trials = [
            trial
            for trial in experiment.trials
            if trial.item not in used and pool.flagged[trial.item]
        ]
        if len(trials) >= FEWEST_TRIALS:
            counted[experiment.cause] = trials
    q_values = stats.false_discovery_control(list(map(_p_value, counted.values())))
    return {
        cause: MaskingTest(
            len(trials),
            float(np.mean([trial.masked.undone for trial in trials])),
            float(np.mean([trial.elsewhere.undone for trial in trials])),
            float(q_value),
        )
        for (cause, trials), q_value in zip(counted.items(), q_values, strict=True)
    }


def _p_value(trials: Sequence[Trial]) -> float:
    """Masking must beat both controls, so the larger of two paired p-values stands."""
    wins = sum(trial.masked.undone > trial.elsewhere.undone for trial in trials)
    losses = sum(trial.masked.undone < trial.elsewhere.undone for trial in trials)
    drops = [trial.borrowed.probability - trial.masked.probability for trial in trials]
    if not wins or not any(drops):
        return 1.0
    return max(
        float(stats.binom.sf(wins - 1, wins + losses, 0.5)),
        float(stats.wilcoxon([drop for drop in drops if drop], alternative="greater").pvalue),
    )
