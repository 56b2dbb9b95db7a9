"""The six sets of real crowd answers, as arrays."""

from dataclasses import dataclass

import numpy as np

from benchmarks.harness import DATA


@dataclass(frozen=True)
class CrowdSet:
    name: str
    items: np.ndarray
    people: np.ndarray
    labels: np.ndarray
    truth: np.ndarray

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1


def crowd_sets() -> list[CrowdSet]:
    found = []
    for folder in sorted((DATA / "crowd").iterdir()):
        answers, truth = (
            np.loadtxt(folder / name, int, delimiter=",", skiprows=1)
            for name in ("answers.csv", "truth.csv")
        )
        ids, items = np.unique(answers[:, 0], return_inverse=True)
        people = np.unique(answers[:, 1], return_inverse=True)[1]
        labels = np.array([*map(dict(truth.tolist()).get, ids)])
        found.append(CrowdSet(folder.name, items, people, answers[:, 2], labels))
    return found
