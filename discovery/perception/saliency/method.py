"""What every saliency method is given, and what it returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, cast

from PIL import Image
from torch import Tensor

from discovery.arrays import Floats
from discovery.perception.classifiers import Classifier
from discovery.perception.networks import ImageNetwork
from discovery.scenes import Box


@dataclass(frozen=True)
class Case:
    """A picture to explain. `pixels` is the network's input, and spans `window` of the picture."""

    picture: Image.Image
    target: int
    pixels: Tensor
    window: Box


class Method(Protocol):
    def case(self, classifier: Classifier, picture: Image.Image, target: int) -> Case:
        """Readies a picture. This runs in a thread, beside the network."""
        preprocessing = network_of(classifier).preprocessing
        pixels = preprocessing.transform(picture)
        return Case(picture, target, pixels, preprocessing.window(*picture.size))

    def __call__(self, classifier: Classifier, cases: list[Case], seed: int) -> Iterable[Floats]:
        """For each case, a grid of evidence over its window, in any size and unit."""


def network_of(classifier: Classifier) -> ImageNetwork:
    return cast(ImageNetwork, classifier.gradient_network)
