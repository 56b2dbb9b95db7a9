"""The words that set a class's errors apart, found from the predictions alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from scipy import stats

from discovery import spans
from discovery.characterize.copies import repeated_texts
from discovery.scenes import LONGEST_NAME, SceneGraph, SceneObject

# People rate each word that is offered, so a loose bound costs little.
LARGEST_P_VALUE = 0.01
FEWEST_ERRORS = 2
# Or “the” would pass whenever the errors are a little longer than the rest.
TIMES_AS_COMMON = 2
MOST_OFFERED = 3


def distinctive_words(errors: Sequence[str], others: Sequence[str]) -> dict[str, float]:
    """Words commoner in the errors than in texts with other predictions, by Fisher's exact test.

    The values are p-values. Copies of a text count once.
    """
    errors, others = (list(compress(texts, ~repeated_texts(texts))) for texts in (errors, others))
    wrong, rest = (
        Counter(word for text in texts for word in set(spans.words_of(text)))
        for texts in (errors, others)
    )
    words = [word for word in wrong if wrong[word] >= FEWEST_ERRORS and len(word) <= LONGEST_NAME]
    inside, outside = (np.array([counts[word] for word in words], int) for counts in (wrong, rest))
    total = len(errors) + len(others)
    p_values = stats.hypergeom.sf(inside - 1, total, inside + outside, len(errors))
    raised = inside * len(others) >= TIMES_AS_COMMON * outside * len(errors)
    found = np.flatnonzero(raised & (p_values <= LARGEST_P_VALUE))
    return {words[at]: float(p_values[at]) for at in found}


def offered(text: str, distinctive: Mapping[str, float]) -> SceneGraph:
    """The text's most distinctive words, in the order of reading."""
    boxes = spans.boxes_by_word(text)
    chosen = sorted(filter(distinctive.__contains__, boxes), key=distinctive.__getitem__)
    return SceneGraph(
        tuple(SceneObject(word, boxes[word][0]) for word in boxes if word in chosen[:MOST_OFFERED])
    )
