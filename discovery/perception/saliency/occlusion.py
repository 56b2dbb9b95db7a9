"""Occlusion (Zeiler & Fergus, 2014): how far the prediction falls as each patch is hidden."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from PIL import Image
from scipy.special import logit

from discovery.arrays import Floats
from discovery.perception.classifiers import Classifier, masked
from discovery.perception.saliency.method import Case, Method
from discovery.scenes import Box

# Keeps the log-odds finite for a classifier that answers exactly 0 or 1.
LEAST_PROBABILITY = 1e-9
# Less is rounding, which must not be stretched into a map.
LEAST_FALL = 1e-3


@dataclass(frozen=True)
class Occlusion(Method):
    """Slides a patch of two by two cells over a grid, so that every cell is hidden four times."""

    cells: int = 8

    def case(self, classifier: Classifier, picture: Image.Image, target: int) -> Case:
        return Case(picture, target, torch.empty(0), Box(0, 0, 1, 1))

    def __call__(self, classifier: Classifier, cases: list[Case], seed: int) -> list[Floats]:
        return [self._falls(classifier, case) for case in cases]

    def _falls(self, classifier: Classifier, case: Case) -> Floats:
        corners = np.arange(self.cells + 1)
        spans = np.clip(np.stack([corners - 1, corners + 1], axis=1) / self.cells, 0, 1).tolist()
        patches = [[Box(x[0], y[0], x[1], y[1])] for y, x in product(spans, spans)]
        scores = classifier.on_pictures([[], *patches], lambda boxes: masked(case.picture, boxes))
        # A confident probability hardly moves; its log-odds do.
        odds = logit(scores[:, case.target].clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
        falls = (odds[0] - odds[1:]).reshape(len(spans), len(spans))
        cells = falls[1:, 1:] + falls[1:, :-1] + falls[:-1, 1:] + falls[:-1, :-1]
        return np.where(cells > LEAST_FALL, cells, 0)
