"""The job that gets a zero-shot model's second opinion on the pool."""

from collections.abc import Sequence

import numpy as np

from backend.campaigns import jobs, products
from backend.campaigns.models import Campaign, Product
from backend.campaigns.state import State
from backend.datasets.computed import Computation
from backend.datasets.contents import items_at, texts_or_images
from backend.datasets.models import Item
from backend.jobs.running import Claim
from discovery.arrays import Floats
from discovery.perception.opinions import opinion_from_vectors, second_opinion

AT_ONCE = 128
# A slow model stops here, having taken the likeliest errors first.
MOST_SCORED = 5_000


def consult(claim: Claim, *, campaign: int) -> None:
    """Score everything if the embeddings allow it, or else the next few items, and come again."""
    state = State(Campaign.objects.get(pk=campaign))
    dataset, model = state.campaign.dataset, str(state.plan.second_opinion)
    if model == dataset.embedder:
        vectors = state.pool.embeddings
        arrays = {
            "opinions": opinion_from_vectors(vectors, state.classes, model, dataset.descriptions)
        }
        more = False
    else:
        opinions = _with_next_scored(state, model)
        rows = np.flatnonzero(~np.isnan(opinions[:, 0]))
        arrays = {"rows": rows, "opinions": opinions[rows]}
        wanted = min(len(state.pool), MOST_SCORED)
        more = len(rows) < wanted
    files = products.save_arrays(state.campaign, arrays)
    with claim.finishing():
        products.record(state.campaign, Product.Kind.OPINIONS, files)
        jobs.soon(jobs.ADVANCE, campaign)
        if more:
            size = min(AT_ONCE, wanted - len(rows))
            jobs.CONSULT.enqueue(state.campaign.topic, size=size, campaign=campaign)


def _with_next_scored(state: State, model: str) -> Floats:
    dataset = state.campaign.dataset
    computation = Computation.of("opinion", model, state.classes, dataset.descriptions)

    def score(items: Sequence[Item]) -> Floats:
        contents = texts_or_images(dataset, items)
        return second_opinion(contents, state.classes, model, dataset.descriptions)

    rows = state.search.worth_scoring(state.evidence(list(state.queries)), AT_ONCE, state.opinions)
    items = items_at(dataset, state.positions[rows])
    computation.fill(items, score)
    opinions = state.opinions
    if opinions is None:
        opinions = np.full((len(state.pool), len(state.classes)), np.nan, np.float32)
    if items:
        opinions[rows] = computation.rows([item.digest for item in items])
    return opinions
