"""Scores the regions of a picture against any words, with OWL-ViT (Minderer et al., 2022)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from scipy.special import expit, softmax
from torch import Tensor
from torch.nn.functional import elu, normalize
from torchvision.ops import box_convert

from discovery.arrays import Floats
from discovery.errors import InputError
from discovery.graphs import vocabulary
from discovery.perception import defaults
from discovery.perception.embeddings import embed_texts
from discovery.perception.loading import kept, pretrained, read_config
from discovery.perception.networks import ImageNetwork
from discovery.perception.preprocessing import Preprocessing, image_processor
from discovery.scenes import Box, SceneObject

PROMPT = "a photo of a {}"
# The model's scores run low. They are reported as a share of one that leaves no doubt.
LEAST_SCORE = 0.06
SURE_SCORE = 0.25
# A researcher's own word wins a region against a near synonym in the vocabulary.
OWN_WORD_ADVANTAGE = 2.0
LEAST_ATTRIBUTE_SHARE = 0.5
SAME_REGION = 0.5


@dataclass(frozen=True)
class Regions:
    """One picture's candidate regions. A region's logit for a text is `weights · text + bias`."""

    model: str
    edges: Floats
    weights: Floats
    biases: Floats

    def objects(self, own_names: Sequence[str] = ()) -> list[SceneObject]:
        """Each region that some word fits, under its best word, surest first."""
        own = tuple(dict.fromkeys(own_names))
        names = own + vocabulary.NAMES
        scores = expit(np.hstack([self._logits(own), self._logits(vocabulary.NAMES)]))
        best = np.argmax(
            scores * np.where(np.arange(len(names)) < len(own), OWN_WORD_ADVANTAGE, 1), 1
        )
        score = scores[np.arange(len(best)), best]
        return [
            SceneObject(names[best[at]], self._box(at), score=min(float(score[at]) / SURE_SCORE, 1))
            for at in np.argsort(-score, kind="stable")
            if score[at] >= LEAST_SCORE and self._box(at).area
        ]

    def attributes(self, thing: SceneObject, kinds: Sequence[Sequence[str]]) -> tuple[str, ...]:
        """Of each kind, the attribute that fits the object clearly better than the rest, if any."""
        overlaps = np.array([self._box(at).overlap(thing.box) for at in range(len(self.edges))])
        if overlaps.max() < SAME_REGION:
            return ()
        fit = expit(self._logits((thing.name,))[:, 0])
        region = np.argmax(fit * overlaps * (overlaps >= SAME_REGION))
        chosen = []
        for kind in kinds:
            phrases = (*(f"{attribute} {thing.name}" for attribute in kind), thing.name)
            shares = softmax(self.weights[region] @ _queries(phrases, self.model).T)[:-1]
            if shares.max() >= LEAST_ATTRIBUTE_SHARE:
                chosen.append(kind[shares.argmax()])
        return tuple(chosen)

    def _logits(self, phrases: tuple[str, ...]) -> Floats:
        return self.weights @ _queries(phrases, self.model).T + self.biases[:, None]

    def _box(self, region: int) -> Box:
        return Box(*self.edges[region].tolist())


def find_regions(images: Sequence[bytes], model: str) -> list[Regions]:
    rows = _load_namer(model).run(images)
    return [Regions(model, row[:, :4], row[:, 5:], row[:, 4]) for row in rows]


@lru_cache(2048)
def _queries(phrases: tuple[str, ...], model: str) -> Floats:
    return embed_texts([PROMPT.format(phrase) for phrase in phrases], model)


@kept
def _load_namer(model: str) -> ImageNetwork:
    if read_config(model).get("model_type") != "owlvit":
        raise InputError(
            f"The model {model} cannot name regions. "
            f"Choose an OWL-ViT model, such as {defaults.REGION_NAMER}."
        )
    network = pretrained(transformers.OwlViTForObjectDetection, model, "name regions")
    del network.owlvit.text_model
    return ImageNetwork(network, Preprocessing.of_processor(image_processor(model)), _regions)


def _regions(network: Any, pixels: Tensor) -> Tensor:
    """The model's class head, short of the texts, so that any words can be tried afterwards."""
    grid = network.image_embedder(pixel_values=pixels)[0]
    features, head = grid.flatten(1, 2), network.class_head
    scale = elu(head.logit_scale(features).float()) + 1
    weights = normalize(head.dense0(features).float(), dim=-1) * scale
    biases = head.logit_shift(features).float() * scale
    edges = box_convert(network.box_predictor(features, grid), "cxcywh", "xyxy").clamp(0, 1)
    return torch.cat([edges, biases, weights], dim=-1)
