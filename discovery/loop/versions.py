"""Two versions of a classifier, and what is known of the items that both predict."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from discovery.arrays import Bools, Floats, Ints
from discovery.search.evidence import NONE_OF_THESE


@dataclass(frozen=True)
class Version:
    """One entry an item. `predicted` is negative where the version's prediction is not known."""

    predicted: Ints
    confident: Bools


@dataclass(frozen=True)
class Pair:
    """One entry for each item of the dataset."""

    old: Version
    new: Version
    # A class, or a code of discovery.search.evidence.
    labels: Ints
    # The new version has seen these, so they are no evidence in its favour.
    retrained_on: Bools
    # Drawn uniformly from the old version's pool.
    sampled: Bools
    # The old version's, and NaN where there is no calibrated one.
    error_probability: Floats

    @cached_property
    def labelled(self) -> Bools:
        return self.labels >= NONE_OF_THESE

    @cached_property
    def predicted_by_both(self) -> Bools:
        return (self.old.predicted >= 0) & (self.new.predicted >= 0)

    @cached_property
    def judged(self) -> Bools:
        """The items on which both versions can be told right or wrong."""
        return self.predicted_by_both & self.labelled & ~self.retrained_on

    def wrong(self, version: Version) -> Bools:
        differs: Bools = version.predicted != self.labels
        return self.judged & differs


def as_confident(confidence: Floats, threshold: float, old: Version) -> Bools:
    """Above the threshold, or else among as many of the most confident as the old version has.

    Otherwise a version could hide its errors by scaling its confidence down.
    """
    ranked = np.sort(confidence[~np.isnan(confidence)])[::-1][: old.confident.sum()]
    confident: Bools = (confidence > threshold) | (confidence >= ranked.min(initial=np.inf))
    return confident
