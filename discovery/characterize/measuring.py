"""Decides what to ask of the detector and the classifier, and records what they say.

This is the only costly part of Explain. The models come in as functions, and the result is plain
data, so that a background job can store it and results stay cheap to read.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from discovery.arrays import Floats, Ints
from discovery.characterize import masks
from discovery.characterize.cases import Case, Pool
from discovery.characterize.concepts import boxes_by_concept
from discovery.characterize.findings import Cause, Finding, Sign, findings
from discovery.characterize.names import BUILT_IN, Vocabulary
from discovery.scenes import Box, SceneGraph

SAMPLE_SIZE = 300
MOST_NAMED = 20
# Flagged items searched for the concepts, over and above the uniform sample.
MOST_SUSPECTS = 400
FEWEST_TRIALS = 5
MOST_TRIALS = 40
TRIALS_IN_ALL = 600
# A larger mask leaves no room for a control, and no picture to classify.
LARGEST_MASK = 0.7

# Takes pool rows and the object names that matter, and gives a graph for each row.
FindObjects = Callable[[Sequence[int], Sequence[str]], Sequence[SceneGraph]]
# Takes pool rows with the boxes to hide in each, and gives probabilities (rows, pool's classes).
PredictMasked = Callable[[Sequence[tuple[int, Sequence[Box]]]], Floats]


@dataclass(frozen=True)
class Sighting:
    item: int
    graph: SceneGraph


@dataclass(frozen=True)
class Outcome:
    """The wrongly predicted class's probability under a mask, and whether another class won."""

    probability: float
    undone: bool


@dataclass(frozen=True)
class Trial:
    """One held-out error, classified three times.

    `masked` hides the concept. `elsewhere` hides an equal area away from it. `borrowed` hides the
    concept's place in another picture, since some places matter whatever is in them.
    """

    item: int
    masked: Outcome
    elsewhere: Outcome
    borrowed: Outcome


@dataclass(frozen=True)
class Experiment:
    cause: Cause
    trials: tuple[Trial, ...]


@dataclass(frozen=True)
class Measurements:
    """`sample` is a uniform sample of the pool."""

    sample: tuple[Sighting, ...] = ()
    experiments: tuple[Experiment, ...] = ()


def measure(
    cases: Sequence[Case],
    pool: Pool,
    find_objects: FindObjects,
    predict_masked: PredictMasked | None,
    *,
    vocabulary: Vocabulary = BUILT_IN,
    seed: int = 0,
) -> Measurements:
    """Calls each function at most once: for 700 items at most, and for 1,800 masked ones."""
    proposers = _proposers(findings(cases, vocabulary))
    if not proposers:
        return Measurements()
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(pool.predicted))
    sample: list[int] = order[:SAMPLE_SIZE].tolist()
    held_out = order[pool.flagged[order] & ~np.isin(order, [case.item for case in cases])]
    # Masking the bed in a real bedroom would prove nothing, so the surest errors go first.
    held_out = held_out[np.argsort(-pool.error_probability[held_out].round(1), kind="stable")]
    items = sorted({*sample, *(_suspects(held_out, proposers, pool) if predict_masked else ())})
    # A name that the detector lacks is dear to look for, so one person's word is not enough.
    repeated = [cause for cause, count in proposers.items() if count > 1][:MOST_NAMED]
    nouns = sorted({noun for cause in repeated for noun in cause.concept.nouns})
    graphs = dict(zip(items, find_objects(items, nouns), strict=True))
    sightings = tuple(Sighting(item, graphs[item]) for item in sample)
    if not predict_masked:
        return Measurements(sightings)

    holders: dict[Cause, list[_Holder]] = defaultdict(list)
    for item in held_out[np.isin(held_out, items)].tolist():
        for concept, boxes in boxes_by_concept(graphs[item], vocabulary).items():
            cause = Cause(Sign.SPURIOUS, concept, pool.classes[pool.predicted[item]])
            if cause in proposers and masks.area(boxes) <= LARGEST_MASK:
                holders[cause].append((item, boxes))
    plan, room = {}, TRIALS_IN_ALL
    for cause in proposers:
        if len(chosen := holders[cause][: min(MOST_TRIALS, room)]) >= FEWEST_TRIALS:
            plan[cause] = _with_controls(chosen, rng)
            room -= len(chosen)
    return Measurements(sightings, _run(plan, pool, predict_masked))


def _proposers(found: Sequence[Finding]) -> dict[Cause, int]:
    """How many errors suggest each spurious cause. Most first, and bare objects before variants."""
    counts = Counter(each.cause for each in found if each.cause.sign is Sign.SPURIOUS)

    def priority(cause: Cause) -> tuple[bool, bool, int]:
        concept = cause.concept
        return counts[cause] < 2, bool(concept.attribute or concept.predicate), -counts[cause]

    return {cause: counts[cause] for cause in sorted(counts, key=priority)}


def _suspects(held_out: Ints, proposers: dict[Cause, int], pool: Pool) -> list[int]:
    """The first held-out errors of each predicted class, shared by how much is marked in it."""
    marked: Counter[str] = Counter()
    for cause, count in proposers.items():
        marked[cause.class_name] += count
    predicted = pool.predicted[held_out]
    return [
        int(item)
        for name, count in marked.items()
        for item in held_out[predicted == pool.classes.index(name)][
            : MOST_SUSPECTS * count // marked.total()
        ]
    ]


_Holder = tuple[int, tuple[Box, ...]]
# An item, with the masks of a trial in the order of its outcomes.
_Planned = tuple[int, tuple[Sequence[Box], ...]]


def _with_controls(holders: list[_Holder], rng: np.random.Generator) -> list[_Planned]:
    # Neighbours in size swap masks, so that the borrowed masks add up to the same area.
    holders = sorted(holders, key=lambda holder: masks.area(holder[1]))
    return [
        (item, (boxes, masks.elsewhere(boxes, rng), holders[_partner(place, len(holders))][1]))
        for place, (item, boxes) in enumerate(holders)
    ]


def _partner(place: int, count: int) -> int:
    return place ^ 1 if place ^ 1 < count else place - 1


def _run(
    plan: dict[Cause, list[_Planned]], pool: Pool, predict_masked: PredictMasked
) -> tuple[Experiment, ...]:
    requests = [(item, mask) for trials in plan.values() for item, each in trials for mask in each]
    if not requests:
        return ()
    outcomes = (
        Outcome(float(row[pool.predicted[item]]), bool(row.argmax() != pool.predicted[item]))
        for (item, _), row in zip(requests, predict_masked(requests), strict=True)
    )
    return tuple(
        Experiment(
            cause, tuple(Trial(item, *(next(outcomes) for _ in each)) for item, each in trials)
        )
        for cause, trials in plan.items()
    )
