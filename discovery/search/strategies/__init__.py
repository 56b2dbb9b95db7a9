"""A strategy yields the next row to ask. The batch has taken each before the next is wanted."""

from collections.abc import Callable, Iterator

from discovery.search.batch import Batch
from discovery.search.strategies import bandit, expected_gain, rankings

Strategy = Callable[[Batch], Iterator[int]]

BY_NAME: dict[str, Strategy] = {
    "adaptive": expected_gain.adaptive,
    "greedy-conf": expected_gain.greedy_conf,
    "greedy-uniform": expected_gain.greedy_uniform,
    "uub": bandit.uub,
    "most-uncertain": rankings.most_uncertain,
    "random": rankings.at_random,
    "least-average-similarity": rankings.most_remote,
    "least-maximum-similarity": rankings.most_remote,
    "upper-bound": expected_gain.upper_bound,
}
