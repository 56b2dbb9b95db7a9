"""Gathers what people have said about the representatives, in the science's terms."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from annotation import verdicts
from annotation.models import Task
from backend.campaigns import artefacts
from backend.campaigns.explain.copies import originals
from backend.campaigns.models import Representative
from backend.campaigns.state import State
from backend.datasets import storage
from discovery.characterize.cases import Case, Pool
from discovery.partition import Partitioning, flag_partitions
from discovery.search.assessment import Assessment

# Enough to tell whether a box is warmer than its picture.
HEAT_SIDE = 64


def true_class(state: State, position: int) -> str | None:
    """Of an error. None stands for "none of these"."""
    label = state.knowledge.labels[state.row(position)]
    return state.classes[label] if label >= 0 else None


def class_to_show(state: State, position: int) -> str:
    """The class for which an item's concepts are rated; empty unless it is a known error."""
    if not state.knowledge.errors[state.row(position)]:
        return ""
    return true_class(state, position) or state.predicted_class(position)


def current(state: State) -> list[Representative]:
    """The representatives whose concept questions still fit their verdict."""
    posed = state.campaign.representatives.exclude(shown_class="").defer("graph").order_by("pk")
    return [each for each in posed if each.shown_class == class_to_show(state, each.position)]


def cases_of(state: State, representatives: Sequence[Representative]) -> list[Case]:
    crowd = state.campaign.crowd
    # A text's map has a column for each character, and words would blur if it shrank.
    side = None if crowd.shows_texts else HEAT_SIDE
    should = verdicts.markings(crowd, Task.SHOULD_KNOW, provisional=True)
    really = verdicts.markings(crowd, Task.REALLY_KNOWS, provisional=True)
    return [
        Case(
            item=state.row(each.position),
            true_class=true_class(state, each.position),
            predicted_class=state.predicted_class(each.position),
            should_know=should.get(each.position),
            really_knows=really.get(each.position),
            heat=storage.read_heat_map(each.heat_map, side) if each.heat_map else None,
        )
        for each in representatives
        if each.position in should or each.position in really
    ]


def pool_of(state: State, assessment: Assessment) -> Pool:
    """With each item flagged by the campaign's detection rule."""
    knowledge = state.knowledge
    probability, flagged = assessment.probabilities, assessment.flagged
    if state.plan.detection == "partitions":
        flagged = np.zeros(len(state.pool), bool)
        if stored := artefacts.read(state.campaign, artefacts.PARTITIONS):
            parts = Partitioning(**stored.arrays)
            flagged = flag_partitions(parts, knowledge.errors[parts.representatives])
        flagged = np.where(knowledge.settled, knowledge.errors, flagged)
        probability = flagged.astype(float)
    pool = state.pool
    return Pool(
        *(state.classes, pool.embeddings, pool.predicted, knowledge.labels, probability, flagged),
        originals=partial(originals, state),
    )
