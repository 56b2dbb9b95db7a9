"""Labels from many people's answers, by learning how each person errs (Dawid & Skene, 1979).

Person j says l about an item of class t with probability π[j, t, l]. Each round estimates π from
the items' class probabilities, then those from π. Two changes make that safe with few answers:

- Priors. A row π[j, t] starts from j's overall accuracy, with slips spread as the crowd spreads
  them, and that accuracy starts from a newcomer's.
- Nobody vouches for themselves. A label's confidence comes from a last round in which each answer
  is weighed only by the person's record on other items; among many classes, every round is such.
  An answer that nothing can be compared with is no part of that record.

Time and memory are linear in the answers, however many people and classes there are.
"""

from dataclasses import dataclass

import numpy as np

from discovery.arrays import Floats, Ints
from discovery.consensus.redundancy import MOST_RIVALS, NEWCOMER_ACCURACY

# How many answers each prior is worth.
ACCURACY_PRIOR = 4.0
ROW_PRIOR = 2.0
CROWD_PRIOR = 5.0
# Beyond this, most rows of π hold one answer or none.
FEW_CLASSES = MOST_RIVALS + 1
MOST_ROUNDS = 100
# The mean change in a probability at which rounds stop.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Fit:
    """`labels` and `confidence` are by item; the rest are by person."""

    labels: Ints
    confidence: Floats
    accuracy: Floats
    # How many of each person's answers could be set against the truth or another answer.
    compared: Ints


def dawid_skene(
    items: Ints, people: Ints, labels: Ints, *, classes: int, known: Ints | None = None
) -> Fit:
    """Answer i is `people[i]` giving `labels[i]` to `items[i]`; all are numbered from 0 up.

    Every item needs an answer. `known` holds each item's true label, or -1.
    """
    known = np.full(items.max() + 1, -1) if known is None else known
    table = _Table(items, people, labels, classes, known)
    belief = table.vote_shares()
    for _ in range(MOST_ROUNDS):
        belief, before = table.updated(belief, leave_out=classes > FEW_CLASSES), belief
        if np.abs(belief - before).mean() < TOLERANCE:
            break
    best = np.lexsort((-belief, table.item))[table.first]
    earned = np.bincount(people, table.credit(belief)) + ACCURACY_PRIOR * NEWCOMER_ACCURACY
    compared = np.bincount(people, table.compared)
    return Fit(
        labels=table.truth[best],
        confidence=table.updated(belief, leave_out=True)[best],
        accuracy=earned / (compared + ACCURACY_PRIOR),
        compared=compared.astype(int),
    )


class _Table:
    """A candidate is an item with a class that it may have; a belief is each one's probability.
    An entry is an answer with one of its item's candidates."""

    def __init__(self, items: Ints, people: Ints, labels: Ints, classes: int, known: Ints) -> None:
        self.items, self.people, self.classes = items, people, classes
        self.rivals = min(max(classes - 1, 1), MOST_RIVALS)
        self.item, self.truth = _candidates(items, labels, known, classes)
        self.first = np.flatnonzero(np.diff(self.item, prepend=-1))
        width = np.diff(self.first, append=len(self.item))
        self.unnamed = np.where(known < 0, np.maximum(min(classes, self.rivals + 1) - width, 0), 0)

        self.compared = ((np.bincount(items) > 1) | (known >= 0))[items]

        self.answer = np.repeat(np.arange(len(items)), width[items])
        start = np.cumsum(width[items]) - width[items]
        self.candidate = (self.first[items] - start)[self.answer] + np.arange(len(self.answer))
        self.true, said = self.truth[self.candidate], labels[self.answer]
        self.right = self.true == said
        self.row = _numbered(people[self.answer] * classes + self.true)
        self.cell = _numbered(self.row * classes + said)
        self.confusion = _numbered(self.true * classes + said)

    def vote_shares(self) -> Floats:
        votes = np.bincount(self.candidate, self.right) + 1e-9
        return self._shares(votes, 0)

    def credit(self, belief: Floats) -> Floats:
        """The probability that each answer is right, or 0 where it cannot be compared."""
        credit = np.bincount(self.answer, belief[self.candidate] * self.right)
        return np.asarray(credit * self.compared, float)

    def updated(self, belief: Floats, *, leave_out: bool) -> Floats:
        def total(groups: Ints, weights: Floats) -> Floats:
            return np.bincount(groups, weights)[groups] - weights * leave_out

        credit = self.credit(belief)
        earned = np.bincount(self.people, credit)[self.people] - credit
        given = np.bincount(self.people, self.compared)[self.people] - self.compared
        accuracy = (earned + ACCURACY_PRIOR * NEWCOMER_ACCURACY) / (given + ACCURACY_PRIOR)

        weight = belief[self.candidate] * self.compared[self.answer]
        wrong = weight * ~self.right
        slips = total(self.confusion, wrong) + CROWD_PRIOR / self.rivals
        slips /= total(self.true, wrong) + CROWD_PRIOR
        usual = np.where(self.right, accuracy[self.answer], (1 - accuracy[self.answer]) * slips)
        likelihood = total(self.cell, weight) + ROW_PRIOR * usual
        likelihood /= total(self.row, weight) + ROW_PRIOR
        score = np.bincount(self.candidate, np.log(likelihood))
        score += np.log(total(self.truth, belief) + CROWD_PRIOR)

        # The score of a class that nobody named, which would make every answer a slip.
        rest = np.bincount(self.items, np.log((1 - accuracy) / self.rivals))
        rest += np.log(len(self.first) / self.classes + CROWD_PRIOR)
        rest[self.unnamed == 0] = -np.inf
        top = np.maximum(np.maximum.reduceat(score, self.first), rest)
        return self._shares(np.exp(score - top[self.item]), self.unnamed * np.exp(rest - top))

    def _shares(self, odds: Floats, rest: Floats | float) -> Floats:
        """Each candidate's share of its item's odds, of which `rest` lie with no candidate."""
        shares: Floats = odds / (np.add.reduceat(odds, self.first) + rest)[self.item]
        return shares


def _candidates(items: Ints, labels: Ints, known: Ints, classes: int) -> tuple[Ints, Ints]:
    """The (item, class) pairs to weigh, by item. Among many classes, only those that were named."""
    few = classes <= FEW_CLASSES
    pairs = np.arange(len(known) * classes) if few else items * classes + labels
    anchored = np.flatnonzero(known >= 0)
    pairs = np.concatenate(
        [pairs[known[pairs // classes] < 0], anchored * classes + known[anchored]]
    )
    pairs.sort()
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], classes)


def _numbered(keys: Ints) -> Ints:
    return np.unique(keys, return_inverse=True)[1]
