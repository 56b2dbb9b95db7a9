"""Whether the new version is wrong less often, by a paired test on the random sample alone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import bdtr

from discovery.loop.versions import Pair

LEVEL = 0.05


@dataclass(frozen=True)
class Overall:
    """Counts of sampled items. A wrong prediction counts whatever its confidence."""

    verdict: Literal["better", "worse", "undecided"]
    items: int
    wrong_before: int
    wrong_now: int
    corrected: int
    broken: int
    # The new error rate less the old, with its 95% interval.
    change: float
    low: float
    high: float
    p_value: float


def overall(pair: Pair) -> Overall | None:
    """McNemar's exact test, with Bonett and Price's (2012) interval. None without a sample."""
    sample = pair.sampled & pair.judged
    if not (items := int(sample.sum())):
        return None
    before, now = pair.wrong(pair.old)[sample], pair.wrong(pair.new)[sample]
    corrected, broken = int(np.sum(before & ~now)), int(np.sum(now & ~before))
    p_value = min(2 * sign_test(max(corrected, broken), min(corrected, broken)), 1)
    down, up = (corrected + 1) / (items + 2), (broken + 1) / (items + 2)
    margin = 1.96 * np.sqrt((up + down - (up - down) ** 2) / (items + 2))
    low, high = np.clip([up - down - margin, up - down + margin], -1, 1).tolist()
    return Overall(
        verdict="undecided" if p_value > LEVEL else "better" if corrected > broken else "worse",
        items=items,
        wrong_before=int(before.sum()),
        wrong_now=int(now.sum()),
        corrected=corrected,
        broken=broken,
        change=(broken - corrected) / items,
        low=low,
        high=high,
        p_value=p_value,
    )


def sign_test(wins: int, losses: int) -> float:
    """The chance of so few losses from a fair coin."""
    return float(bdtr(losses, wins + losses, 0.5)) if wins else 1.0
