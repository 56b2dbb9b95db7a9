"""A campaign as the science sees it: its pool, its search, and the evidence so far."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from annotation import verdicts
from annotation.verdicts import Verdict
from backend.campaigns import artefacts
from backend.campaigns.models import Campaign
from backend.campaigns.provenance import SEARCH
from discovery.arrays import Floats, Ints
from discovery.search.evidence import (
    CANT_TELL,
    NONE_OF_THESE,
    PENDING,
    UNASKED,
    Evidence,
    Knowledge,
)
from discovery.search.pool import Pool
from discovery.search.search import Search
from discovery.search.settings import SearchSettings

CAMPAIGNS_KEPT = 4


@dataclass(frozen=True)
class Ground:
    """What never changes in a campaign. A pool's rows are in the order of the items' positions."""

    positions: Ints
    # Imported labels by row.
    known: dict[int, int]
    search: Search


class State:
    """Read once, when first needed: make a new one to see later answers."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self.plan = campaign, campaign.plan
        self.classes: list[str] = campaign.dataset.classes
        pool = campaign.artefacts.get(kind=artefacts.POOL.name)
        self._ground = _ground(campaign, pool.files["positions"], self.plan.search)
        self.positions, self.search = self._ground.positions, self._ground.search
        self.pool = self.search.pool
        # How many pool items had a label before any question.
        self.supplied = len(self._ground.known)

    def row(self, position: int) -> int:
        return int(np.searchsorted(self.positions, position))

    def predicted_class(self, position: int) -> str:
        return self.classes[int(self.pool.predicted[self.row(position)])]

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        """By position, unconfirmed ones included."""
        found = verdicts.labels(self.campaign.crowd, provisional=True)
        return {verdict.subject: verdict for verdict in found}

    @cached_property
    def queries(self) -> dict[int, str]:
        """How each of Find's items was drawn, by position, in the order chosen."""
        return dict(self.campaign.queries.order_by("pk").values_list("position", "drawn_by"))

    @cached_property
    def said(self) -> dict[int, int]:
        """Each verdict's label by position, confirmed or not."""
        return label_codes(self.verdicts.values(), self.classes)

    @cached_property
    def cross_checked(self) -> bool:
        """Whether most sampled items have a second answer. Fewer say too little about slips."""
        weighed = [it for it in self.verdicts.values() if it.log_ratio is not None]
        weighed = [it for it in weighed if it.in_sample] or weighed
        return 2 * sum(it.answers > 1 for it in weighed) > len(weighed)

    def is_unchecked(self, verdict: Verdict) -> bool:
        """Whether a verdict is one person's word, with nothing to show how often that is wrong."""
        lone = verdict.answers == 1 and not verdict.overruled and not verdict.cant_tell
        return lone and not (self.cross_checked and verdict.log_ratio is not None)

    def evidence(self, asked: list[int]) -> Evidence:
        """With Find's questions at the positions `asked`, answered or not."""
        confirmed = {
            at: self.said[at] for at, verdict in self.verdicts.items() if verdict.confirmed
        }
        elsewhere = {self.row(at): it for at, it in confirmed.items() if at not in self.queries}
        rows = dict(zip(asked, np.searchsorted(self.positions, asked).tolist(), strict=True))
        return Evidence(
            asked={row: confirmed.get(at, PENDING) for at, row in rows.items()},
            known=elsewhere | self._ground.known if elsewhere else self._ground.known,
            log_ratios={
                row: log_ratio
                for at, row in rows.items()
                if (log_ratio := self._log_ratio(at, row)) is not None
            },
            provisional={
                row: self.said[at]
                for at, row in rows.items()
                if (verdict := self.verdicts.get(at)) and not verdict.confirmed
                if verdict.confidence > 0.5 or self.is_unchecked(verdict)
            },
        )

    def _log_ratio(self, position: int, row: int) -> float | None:
        verdict = self.verdicts.get(position)
        if verdict is None or verdict.cant_tell:
            return None
        if verdict.log_ratio is not None and not self.is_unchecked(verdict):
            return verdict.log_ratio
        return -math.inf if self.said[position] == self.pool.predicted[row] else math.inf

    @cached_property
    def answered(self) -> list[int]:
        return [position for position in self.queries if position in self.verdicts]

    @cached_property
    def knowledge(self) -> Knowledge:
        return self.search.knowledge(self.evidence(self.answered))

    @cached_property
    def opinions(self) -> Floats | None:
        """The second opinion, with NaN in the rows that it has not come to."""
        consulted = artefacts.read(self.campaign, artefacts.OPINIONS)
        if consulted is None:
            return None
        stored = consulted.arrays
        scores: Floats = stored["opinions"]
        if "rows" not in stored:
            return scores
        opinions = np.full((len(self.pool), len(self.classes)), np.nan, np.float32)
        opinions[stored["rows"]] = scores
        return opinions


def label_codes(found: Iterable[Verdict], classes: list[str]) -> dict[int, int]:
    """Each verdict as a class's index or a code of the search's, by position."""
    indices: dict[str | None, int] = {name: at for at, name in enumerate(classes)}
    return {
        verdict.subject: CANT_TELL
        if verdict.cant_tell
        else indices.get(verdict.label, NONE_OF_THESE)
        for verdict in found
    }


def is_prepared(campaign: Campaign) -> bool:
    return artefacts.exists(campaign, SEARCH)


@lru_cache(CAMPAIGNS_KEPT)
def _ground(campaign: Campaign, pool_file: str, settings: SearchSettings) -> Ground:
    """`pool_file` keeps apart campaigns that had one id: a stored name is never reused."""
    pool, prepared = (artefacts.read(campaign, kind) for kind in (artefacts.POOL, SEARCH))
    assert pool and prepared
    arrays: dict[str, Any] = dict(pool.arrays)
    positions, known = np.array(arrays.pop("positions")), arrays.pop("known")
    rows = np.flatnonzero(known != UNASKED)
    truth = artefacts.read(campaign, artefacts.TRUTH)
    search = Search(
        Pool(**arrays, classes=len(campaign.dataset.classes)),
        settings,
        dict(prepared.arrays),
        truth.arrays["truth"][positions] if truth else None,
    )
    return Ground(positions, dict(zip(rows.tolist(), known[rows].tolist(), strict=True)), search)
