"""The random sample: a prefix of one seeded permutation, which grows in step with the questions."""

import math

from discovery.arrays import Ints
from discovery.search.evidence import Knowledge


def sample_after(questions: int, share: float, permutation: Ints, knowledge: Knowledge) -> Ints:
    """The rows that belong to the sample once this many questions have been asked.

    Its length depends on no verdict, which is what keeps the error rate unbiased. Items labelled
    in advance are counted exactly, so the sample passes over them.
    """
    # The nudge makes 300 × (1 / 3) a hundred, however the share was rounded when stored.
    length = math.floor(questions * share + 0.05)
    head = permutation[: length + int(knowledge.exempt.sum())]
    return head[~knowledge.exempt[head]][:length]
