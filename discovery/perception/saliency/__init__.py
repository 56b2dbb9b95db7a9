"""Heat maps: where in a picture the classifier finds the evidence for its prediction."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby

from discovery.arrays import Floats
from discovery.errors import InputError
from discovery.perception import defaults, hardware
from discovery.perception.batching import in_batches
from discovery.perception.classifiers import load_classifier
from discovery.perception.loading import blaming
from discovery.perception.saliency.grad_cam import GradCam
from discovery.perception.saliency.method import Case, Method
from discovery.perception.saliency.occlusion import Occlusion
from discovery.perception.saliency.regions import as_regions
from discovery.perception.saliency.smoothgrad import SmoothGrad

METHODS: dict[str, Method] = {
    "smoothgrad": SmoothGrad(),
    "grad-cam": GradCam(),
    "occlusion": Occlusion(),
}


def heat_maps(
    images: Sequence[bytes],
    targets: Sequence[int],
    model: str,
    method: str = defaults.SALIENCY,
    seed: int = 0,
) -> list[Floats]:
    """For each image, the evidence for that output of the model: (rows, columns) in [0, 1].

    A map covers the whole upright picture, and is cold where the model's crop cuts it off.
    """
    if method not in METHODS:
        raise InputError(f"There is no saliency method {method!r}. Choose {', '.join(METHODS)}.")
    if not images:
        return []
    classifier = load_classifier(model)
    chosen = METHODS[method_used(model, method)]

    def prepare(pair: tuple[bytes, int]) -> Case:
        return chosen.case(classifier, classifier.picture(pair[0]), pair[1])

    def compute(cases: list[Case]) -> Iterator[Floats]:
        for _, group in groupby(cases, key=lambda case: case.pixels.shape):
            alike = list(group)
            for case, evidence in zip(alike, chosen(classifier, alike, seed), strict=True):
                yield as_regions(evidence, case.window, case.picture.size)

    pairs = list(zip(images, targets, strict=True))
    with _explaining(model, method):
        return in_batches(pairs, prepare, compute, hardware.batch_size(1))


def method_used(model: str, method: str) -> str:
    """The method asked for, or `occlusion` if that needs gradients and the model gives none."""
    classifier = load_classifier(model)
    with _explaining(model, method):
        return method if method == "occlusion" or classifier.gradient_network else "occlusion"


def _explaining(model: str, method: str) -> AbstractContextManager[None]:
    return blaming(model, f"gave no {method} heat map (occlusion works on any model)")
