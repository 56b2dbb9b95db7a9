"""Finds the objects that a detector such as DETR was trained to name."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
import transformers
from torch import Tensor

from discovery.perception import hardware
from discovery.perception.loading import kept, pretrained
from discovery.perception.networks import ImageNetwork
from discovery.perception.preprocessing import Preprocessing, image_processor
from discovery.scenes import Box, SceneObject

LEAST_SCORE = 0.7
# The quick mode shrinks each side of the input by this much.
QUICK_SCALE = 0.5
# Detectors trained on COCO list these labels, but COCO has no boxes for them.
NEVER_TRAINED = frozenset(
    {"n/a", "street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk"}
    | {"door", "blender", "hair brush"}
)
COCO_LABELS = 91


class Detector:
    def __init__(self, model: str) -> None:
        network = pretrained(transformers.AutoModelForObjectDetection, model, "detect objects")
        if (hardware.device().type, hardware.precision()) == ("cpu", torch.bfloat16):
            # The fused attention kernel gains nothing from bfloat16 on a CPU; plain products do.
            network.set_attn_implementation("eager")
        self._labels = {at: name.lower() for at, name in network.config.id2label.items()}
        self._processor = image_processor(model)
        self._full = Preprocessing.of_processor(self._processor)
        smaller = {
            key: round(side * QUICK_SCALE) for key, side in dict(self._processor.size).items()
        }
        self._quick = Preprocessing.of_processor(self._processor, size=smaller)
        self._network = ImageNetwork(network, self._quick, _boxes_and_logits)

    @property
    def names(self) -> set[str]:
        listed = set(self._labels.values())
        return listed - NEVER_TRAINED if len(self._labels) == COCO_LABELS else listed

    def detect(self, images: Sequence[bytes], quick: bool = False) -> list[list[SceneObject]]:
        """Each image's objects, surest first."""
        preprocessing = self._quick if quick else self._full
        rows = torch.from_numpy(self._network.run_prepared(images, preprocessing.pixels))
        outputs = SimpleNamespace(pred_boxes=rows[..., :4], logits=rows[..., 4:])
        found = self._processor.post_process_object_detection(outputs, threshold=LEAST_SCORE)
        return [self._objects(**tensors) for tensors in found]

    def _objects(self, scores: Tensor, labels: Tensor, boxes: Tensor) -> list[SceneObject]:
        objects = [
            SceneObject(self._labels[label], Box(*edges), score=score)
            for label, edges, score in zip(
                labels.tolist(), boxes.clamp(0, 1).tolist(), scores.tolist(), strict=True
            )
        ]
        return sorted((it for it in objects if it.box.area), key=lambda it: -it.score)


@kept
def load_detector(model: str) -> Detector:
    return Detector(model)


def _boxes_and_logits(network: Any, pixels: Tensor) -> Tensor:
    output = network(pixel_values=pixels)
    return torch.cat([output.pred_boxes.float(), output.logits.float()], dim=-1)
