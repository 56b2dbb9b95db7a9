"""The job that partitions the errors, or the pool, and picks a representative of each part."""

import numpy as np

from backend.campaigns import artefacts, jobs
from backend.campaigns.models import Campaign, Representative
from backend.campaigns.state import State
from backend.jobs.running import Claim
from discovery.arrays import Ints
from discovery.partition import UNASSIGNED, partition


def candidates(state: State) -> Ints:
    """The rows that could still become representatives: one for each distinct content."""
    chosen = list(state.campaign.representatives.values_list("position", flat=True))
    whole_pool = state.plan.scope == "pool"
    if len(chosen) >= state.plan.explain_budget or (chosen and whole_pool):
        return np.empty(0, int)
    groups = np.asarray(state.pool.groups)
    free = ~np.isin(groups, groups[np.searchsorted(state.positions, chosen)])
    rows = np.flatnonzero(free if whole_pool else free & state.knowledge.errors)
    # Of twins, the one that Find asked about, whose question holds the verdict.
    rows = rows[np.argsort(~np.isin(rows, state.knowledge.asked), kind="stable")]
    return np.sort(rows[np.unique(groups[rows], return_index=True)[1]])


def choose(claim: Claim, *, campaign: int) -> None:
    state = State(Campaign.objects.get(pk=campaign))
    found, plan = state.campaign, state.plan
    rows = candidates(state)
    if not len(rows):
        jobs.soon(jobs.ADVANCE, campaign)
        return
    if plan.representation == "graph":
        # Only this representation pays for loading torch here.
        from backend.campaigns.explain.model_jobs import represent

        vectors = represent(claim, state, rows)
        if vectors is None:
            return
    else:
        every_row = len(rows) == len(state.pool)
        vectors = state.pool.embeddings if every_row else state.pool.embeddings[rows]
    parts = partition(
        vectors,
        plan.explain_budget - found.representatives.count(),
        method=plan.partition,
        within=state.pool.predicted[rows] if plan.within_classes else None,
        seed=plan.search.seed,
    )
    chosen = rows[parts.representatives]
    groups = np.asarray(state.pool.groups)
    by_group = np.full(found.dataset.size, UNASSIGNED)
    by_group[groups[rows]] = parts.partitions
    files = artefacts.save_arrays(
        found, {"representatives": chosen, "partitions": by_group[groups]}
    )
    with claim.finishing():
        artefacts.record(found, artefacts.PARTITIONS, files, None)
        Representative.objects.bulk_create(
            Representative(campaign=found, position=position)
            for position in state.positions[chosen].tolist()
        )
        jobs.soon(jobs.ADVANCE, campaign)
