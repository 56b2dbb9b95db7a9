"""Small made-up pools with a known truth, and an oracle to run a search against."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax

from discovery.search.evidence import Evidence
from discovery.search.pool import Pool
from discovery.search.preparation import prepare
from discovery.search.search import Search
from discovery.search.settings import SearchSettings

CLASSES = 3


@dataclass(frozen=True)
class World:
    pool: Pool
    truth: np.ndarray

    @property
    def errors(self):
        return self.truth != self.pool.predicted

    def with_pool(self, **changes):
        return replace(self, pool=replace(self.pool, **changes))

    def search(self, strategy="adaptive", **settings):
        settings = SearchSettings(strategy, **settings)
        return Search(self.pool, settings, prepare(self.pool, settings), self.truth)

    def opinions(self, skill):
        noise = np.random.default_rng(1).normal(size=(len(self.truth), CLASSES))
        return log_softmax(2 * (noise + skill * np.eye(CLASSES)[self.truth]), axis=1)

    def verdicts(self, rows):
        return {int(row): int(self.truth[row]) for row in rows}

    def run(self, search, opinions=None, batch=1, known=None, asked=None):
        asked, known = dict(asked or {}), known or {}
        while choices := search.next(Evidence(asked, known), batch, opinions):
            asked |= self.verdicts(choice.row for choice in choices)
        return Evidence(asked, known)

    def found(self, evidence):
        return int(self.errors[list(evidence.asked)].sum())


def world(size=500, blind_clumps=2, slips=0.05, seed=0):
    """Fifteen clumps. The blind ones are always misjudged; elsewhere the classifier only slips."""
    random = np.random.default_rng(seed)
    clumps = random.integers(15, size=size)
    truth = clumps % CLASSES
    embeddings = 1.5 * random.normal(size=(15, 12))[clumps] + random.normal(size=(size, 12))
    wrong = (clumps < blind_clumps) | (random.random(size) < slips)
    predicted = np.where(wrong, (truth + 1) % CLASSES, truth)
    confidence = random.uniform(0.65, 1, size)
    reference = random.normal(size=(40, 12))
    pool = Pool(embeddings, predicted, confidence, classes=CLASSES, reference=reference)
    return World(pool, truth)


def rows_of(choices):
    return [choice.row for choice in choices]


def resettle(search, **changes):
    """Other settings on the same preparation."""
    return Search(search.pool, replace(search.settings, **changes), search.prepared)
