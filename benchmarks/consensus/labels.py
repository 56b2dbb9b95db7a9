"""Dawid-Skene against crowd-kit's and against majority vote, on real crowd answers."""

from functools import partial

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene, MajorityVote

from benchmarks.consensus.sets import CrowdSet, crowd_sets
from benchmarks.harness import print_table, timed
from discovery.consensus.dawid_skene import dawid_skene


def ours(table: pd.DataFrame) -> pd.Series:
    """From the same table as the peer, so that numbering the ids is timed too."""
    (tasks, items), (_, people), (names, labels) = (
        np.unique(table[column], return_inverse=True) for column in ("task", "worker", "label")
    )
    return pd.Series(names[dawid_skene(items, people, labels, classes=len(names)).labels], tasks)


METHODS = [MajorityVote().fit_predict, DawidSkene().fit_predict, ours]


def whole(crowd: CrowdSet) -> pd.DataFrame:
    return pd.DataFrame({"task": crowd.items, "worker": crowd.people, "label": crowd.labels})


def handful(crowd: CrowdSet) -> pd.DataFrame:
    """Three answers an item, and each person split into strangers who give five answers each."""
    table = whole(crowd).sample(frac=1, random_state=0).groupby("task").head(3)
    return table.assign(worker=table.worker * len(table) + table.groupby("worker").cumcount() // 5)


def accuracy(crowd: CrowdSet, labels: pd.Series) -> float:
    return np.mean(labels.sort_index().to_numpy() == crowd.truth)


def main() -> None:
    sets = crowd_sets()
    scores, seconds = {}, {}
    for crowd in sets:
        runs = [timed(partial(method, whole(crowd)), 5) for method in METHODS]
        scores[crowd.name] = [accuracy(crowd, labels) for _, labels in runs]
        seconds[crowd.name] = [taken for taken, _ in runs[1:]]
    scores["Mean"] = np.mean(list(scores.values()), axis=0)
    scores["Mean, with a handful of answers a person"] = np.mean(
        [[accuracy(crowd, method(handful(crowd))) for method in METHODS] for crowd in sets], axis=0
    )
    seconds["All"] = np.sum(list(seconds.values()), axis=0)
    print_table(
        ["Accuracy", "Majority vote", "crowd-kit's Dawid-Skene", "Blindspotter"],
        [[name, *(f"{score:.4f}" for score in row)] for name, row in scores.items()],
    )
    print_table(
        ["Set", "crowd-kit (ms)", "Blindspotter (ms)", "Speed-up"],
        [
            [name, f"{a * 1e3:.0f}", f"{b * 1e3:.1f}", f"{a / b:.0f}×"]
            for name, (a, b) in seconds.items()
        ],
    )


if __name__ == "__main__":
    main()
