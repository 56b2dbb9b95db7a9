"""One call's worth of questions, while it is being chosen."""

from dataclasses import dataclass

from discovery.arrays import Bools, Floats, Ints
from discovery.search.evidence import UNASKED, Knowledge
from discovery.search.greedy import Greedy
from discovery.search.pool import Pool
from discovery.search.preparation import Prepared
from discovery.search.settings import SearchSettings


@dataclass(frozen=True)
class Ground:
    """What stays the same through a campaign."""

    pool: Pool
    settings: SearchSettings
    prepared: Prepared
    groups: Ints
    # A seeded permutation. Ties go to its largest value, since rows may be sorted by class.
    ties: Ints
    greedy: Greedy
    true_errors: Bools | None  # For the upper bound alone.


class Batch:
    def __init__(self, ground: Ground, knowledge: Knowledge, opinions: Floats | None) -> None:
        self.ground = ground
        self.knowledge = knowledge
        self.opinions = opinions
        self.free: Bools = knowledge.labels == UNASKED
        self.asked: list[int] = knowledge.asked.tolist()
        self.undecided: list[int] = knowledge.undecided.tolist()
        observed = knowledge.observed
        ground.greedy.begin(observed[knowledge.errors[observed]])

    def take(self, row: int) -> None:
        self.free[self.ground.groups == self.ground.groups[row]] = False
        self.asked.append(row)
        self.undecided.append(row)

    def best_expected_gain(self, chances: Floats, among: Bools | None = None) -> int:
        allowed = self.free if among is None else self.free & among
        return self.ground.greedy.best(chances, allowed, self.undecided)
