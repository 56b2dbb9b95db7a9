"""Whether a blind spot has shrunk or grown, on evidence that the search's selection cannot fake.

Known errors were picked for being the old version's, so any other version corrects some of them
by luck, and makes as many elsewhere that nobody has labelled. So the errors that are seen to go
are set against all that could possibly have come, which the predictions bound without any label.
For two equally good versions the true counts are alike, and an undercount of one against an
overcount of the other can only err against a change.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betaincinv

from discovery.arrays import Bools
from discovery.loop.overall import LEVEL, sign_test
from discovery.loop.versions import Pair, Version

# A blind spot that has shrunk is fixed if, at 95%, this share of its errors is now right.
FIXED_SHARE = 0.75

Verdict = Literal["fixed", "shrunk", "remains", "grown", "unknown"]


@dataclass(frozen=True)
class Kind:
    """Errors that wrongly say a class or, if `missed`, that fail to say it."""

    class_index: int
    missed: bool


@dataclass(frozen=True)
class SpotChange:
    verdict: Verdict
    # The blind spot's confirmed errors that can be judged, and those that are now right.
    errors: int
    corrected: int
    # Confident errors of its kind that went and that came: the confirmed ones with those that the
    # error model expects in the pool, and the most that there can be in the whole dataset.
    gone: int
    gone_at_most: int
    come: int
    come_at_most: int


def spot_change(pair: Pair, kind: Kind, members: Bools, tests: int) -> SpotChange:
    """`members` are the blind spot's items. The 5% risk of a false claim is shared by `tests`."""
    going, coming = (
        _only_in(pair.old, pair.new, pair, kind),
        _only_in(pair.new, pair.old, pair, kind),
    )
    usable = pair.predicted_by_both & ~pair.retrained_on
    # Where the old version is right, a new one that differs from it is wrong.
    old_wrong, old_right = (
        np.where(pair.labelled, 1, np.nan_to_num(chances))
        for chances in (pair.error_probability, 1 - pair.error_probability)
    )
    gone = int(old_wrong[going & usable & members].sum())
    come = int(old_right[coming & usable].sum())
    # Retraining items count here: leaving out the old version's errors would make it look better.
    gone_at_most, come_at_most = int(going.sum()), int(coming.sum())

    concerned = (pair.labels if kind.missed else pair.old.predicted) == kind.class_index
    errors = members & concerned & pair.old.confident & pair.wrong(pair.old)
    count, right = int(errors.sum()), int(np.sum(errors & ~pair.wrong(pair.new)))

    level = LEVEL / tests / 2
    verdict: Verdict = "remains" if count else "unknown"
    if sign_test(come, gone_at_most) <= level:
        verdict = "grown"
    elif sign_test(gone, come_at_most) <= level:
        # Clopper and Pearson's lower bound.
        least = betaincinv(right, count - right + 1, LEVEL) if right else 0
        verdict = "fixed" if least >= FIXED_SHARE else "shrunk"
    return SpotChange(verdict, count, right, gone, gone_at_most, come, come_at_most)


def _only_in(version: Version, other: Version, pair: Pair, kind: Kind) -> Bools:
    """The items that could be the version's confident errors of this kind, and not the other's."""
    differ = (version.predicted != other.predicted) & (version.confident | (version.predicted < 0))
    # The kind's class is what the other version rightly says, or what this one wrongly does.
    says = (other if kind.missed else version).predicted
    fitting = ~pair.labelled | ((pair.labels == kind.class_index) == kind.missed)
    possible: Bools = differ & fitting & ((says == kind.class_index) | (says < 0))
    return possible
