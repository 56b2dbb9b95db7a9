"""Runs a search against a perfect oracle, and scores the questions that it asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.find.cases import Trial
from discovery.arrays import Floats, Ints
from discovery.search.coverage import Coverage
from discovery.search.evidence import PENDING, Evidence
from discovery.search.preparation import Prepared
from discovery.search.search import Search
from discovery.search.settings import SearchSettings

QUESTIONS = 100
SEEDS = range(5)


@dataclass(frozen=True)
class Score:
    errors: int
    curve: Floats  # The share of the pool covered, after each question.
    discovery_ratio: float


def search_only(strategy: str, seed: int, **others: object) -> SearchSettings:
    return SearchSettings(strategy, QUESTIONS, random_share=0, seed=seed, **others)


def answer_all(
    trial: Trial,
    settings: SearchSettings,
    prepared: Prepared,
    people: int = 1,
    scored_each: int | None = None,
) -> tuple[Search, Evidence]:
    """Keeps one question out for each person: as the oldest is answered, another is asked.

    With `scored_each`, the second opinion starts empty, and scores so many items a verdict.
    """
    search = Search(trial.pool, settings, prepared, trial.truth)
    opinions = np.full_like(trial.opinions, np.nan) if scored_each else trial.opinions
    asked: dict[int, int] = {}
    waiting: list[int] = []
    while True:
        for choice in search.next(Evidence(asked), people - len(waiting), opinions):
            asked[choice.row] = PENDING
            waiting.append(choice.row)
        if not waiting:
            return search, Evidence(asked)
        if scored_each:
            rows = search.worth_scoring(Evidence(asked), scored_each, opinions)
            opinions[rows] = trial.opinions[rows]
        row = waiting.pop(0)
        asked[row] = int(trial.truth[row])


def score(trial: Trial, settings: SearchSettings, prepared: Prepared, rows: Ints) -> Score:
    confidence, errors = trial.pool.confidence, trial.errors[rows]
    coverage = Coverage(prepared["points"], confidence, settings)
    curve = coverage.curve(coverage.nothing(), rows, errors)[1:] / coverage.total
    return Score(int(errors.sum()), curve, errors.sum() / np.sum(1 - confidence[rows]))


def run(trial: Trial, settings: SearchSettings, prepared: Prepared, **pace: int) -> Score:
    evidence = answer_all(trial, settings, prepared, **pace)[1]
    return score(trial, settings, prepared, np.array(list(evidence.asked)))


def mean_errors(scores: Sequence[Score]) -> float:
    return float(np.mean([it.errors for it in scores]))


def percent_of(scores: Sequence[Score], others: Sequence[Score]) -> float:
    """The utility summed over the questions and the seeds, as a percentage of the others'."""
    return float(100 * sum(it.curve.sum() for it in scores) / sum(it.curve.sum() for it in others))
