"""Replays real answers in random order: adaptive redundancy against a majority of five."""

import numpy as np

from benchmarks.consensus.sets import CrowdSet, crowd_sets
from benchmarks.harness import print_table
from discovery.consensus.dawid_skene import dawid_skene
from discovery.consensus.redundancy import (
    NEWCOMER_ACCURACY,
    is_guessing,
    wants_another,
    weigh,
)

SEEDS = 10
REFITS = 20


def shuffled_answers(crowd: CrowdSet, random: np.random.Generator) -> list[np.ndarray]:
    """For each item, the positions of its answers."""
    order = np.lexsort((random.random(len(crowd.items)), crowd.items))
    return np.split(order, np.cumsum(np.bincount(crowd.items))[:-1])


def majority(crowd: CrowdSet, offered: list[np.ndarray]) -> tuple[float, float]:
    """Accuracy, with ties shared out, and answers an item."""
    votes = np.array([np.bincount(crowd.labels[at[:5]], minlength=crowd.classes) for at in offered])
    best = votes == votes.max(axis=1, keepdims=True)
    credit = best[np.arange(len(votes)), crowd.truth] / best.sum(axis=1)
    return credit.mean(), votes.sum(axis=1).mean()


def adaptive(crowd: CrowdSet, offered: list[np.ndarray], order: np.ndarray) -> tuple[float, float]:
    """The rule for random-sample questions, which knows nothing of a prediction."""
    accuracy = np.full(crowd.people.max() + 1, NEWCOMER_ACCURACY)
    stopped = np.zeros(len(accuracy), bool)
    bought: list[int] = []
    for batch in np.array_split(order, REFITS):
        for item in batch:
            # Someone who has been stopped answers only if the set has nobody else for the item.
            willing = offered[item][~stopped[crowd.people[offered[item]]]]
            willing = willing if len(willing) else offered[item]
            for count in range(1, len(willing) + 1):
                taken = willing[:count]
                said = crowd.labels[taken].tolist()
                belief = weigh(said, accuracy[crowd.people[taken]], crowd.classes)
                if not wants_another(belief, count, said.count(belief.label), crowd.classes):
                    break
            bought.extend(taken)
        items = np.unique(crowd.items[bought], return_inverse=True)[1]
        seen, people = np.unique(crowd.people[bought], return_inverse=True)
        fit = dawid_skene(items, people, crowd.labels[bought], classes=crowd.classes)
        accuracy[:] = fit.crowd_accuracy
        accuracy[seen] = fit.accuracy
        records = zip(fit.own_accuracy, fit.compared, strict=True)
        stopped[seen] |= [is_guessing(*record, crowd.classes) for record in records]
    return np.mean(fit.labels == crowd.truth), len(bought) / len(order)


def main() -> None:
    results = {}
    for crowd in crowd_sets():
        runs = []
        for seed in range(SEEDS):
            random = np.random.default_rng(seed)
            offered = shuffled_answers(crowd, random)
            order = random.permutation(len(offered))
            runs.append([*majority(crowd, offered), *adaptive(crowd, offered, order)])
        results[crowd.name] = np.mean(runs, axis=0)
    five = [result for result in results.values() if result[1] == 5]
    results["Mean of the sets with five answers an item"] = np.mean(five, axis=0)
    print_table(
        ["Set", "Majority", "Its answers", "Adaptive", "Its answers", "Share of the answers"],
        [
            [name, f"{a:.3f}", f"{n:.2f}", f"{b:.3f}", f"{m:.2f}", f"{m / n:.0%}"]
            for name, (a, n, b, m) in results.items()
        ],
    )


if __name__ == "__main__":
    main()
