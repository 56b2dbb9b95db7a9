"""Maurer & Bennette's predictions and SVD features for Bansal & Weld's four datasets."""

import csv
from functools import cache

import numpy as np

from benchmarks.find.cases import Case
from benchmarks.harness import DATA
from discovery.search.pool import Items

# Greedy-conf in the paper's Table 1: percent gain over UUB, and percent of the upper bound.
TABLE_1 = {
    "Pang04": (24, 63),
    "Pang05": (43, 59),
    "McAuley15": (42, 74),
    "Kaggle13": (46, 48),
}


@cache
def published(name: str) -> Case:
    with (DATA / "published" / f"{name.lower()}Out.csv").open(newline="") as lines:
        rows = list(csv.DictReader(lines))

    def column(*headings: str) -> np.ndarray:
        return np.array([[row[it] for it in headings if it in row] for row in rows], float)

    predicted = column("Prediction")[:, 0].astype(int)
    confidence = column("Confidence")[:, 0]
    if name == "Kaggle13":  # Its "confidence" is the probability of class 1.
        confidence = np.where(predicted == 1, confidence, 1 - confidence)
    items = Items(column("X1", "X2", "X3", "X4", "X5"), predicted, confidence)
    return Case(name, items, column("True Label", "True.Label")[:, 0].astype(int), critical=1)
