"""Heat maps: where in a picture the classifier finds the evidence for its prediction."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from discovery.arrays import Floats
from discovery.classes import class_key
from discovery.errors import InputError
from discovery.perception import defaults, hardware
from discovery.perception.batching import in_batches
from discovery.perception.classifiers import Classifier, load_classifier
from discovery.perception.loading import blaming
from discovery.perception.networks import ImageNetwork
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
    predictions: Sequence[str],
    model: str,
    classes: Sequence[str] = (),
    method: str = defaults.SALIENCY,
    seed: int = 0,
) -> list[Floats]:
    """For each image, the evidence for its predicted class: (rows, columns) in [0, 1].

    A map covers the whole upright picture, and is cold where the model's crop cuts it off.
    """
    if method not in METHODS:
        raise InputError(f"There is no saliency method {method!r}. Choose {', '.join(METHODS)}.")
    if not images:
        return []
    classifier = load_classifier(model)
    chosen = METHODS[method if isinstance(classifier.runner, ImageNetwork) else "occlusion"]
    targets = _outputs(classifier, images[0], predictions, classes)

    def prepare(pair: tuple[bytes, int]) -> Case:
        return chosen.case(classifier, classifier.picture(pair[0]), pair[1])

    def compute(cases: list[Case]) -> Iterator[Floats]:
        for _, group in groupby(cases, key=lambda case: case.pixels.shape):
            alike = list(group)
            for case, evidence in zip(alike, chosen(classifier, alike, seed), strict=True):
                yield as_regions(evidence, case.window, case.picture.size)

    pairs = list(zip(images, targets, strict=True))
    with blaming(model, f"gave no {method} heat map (occlusion works on any model)"):
        return in_batches(pairs, prepare, compute, hardware.batch_size(1))


def _outputs(
    classifier: Classifier, image: bytes, predictions: Sequence[str], classes: Sequence[str]
) -> list[int]:
    count = len(classifier.names) or classifier.on_pictures([image], classifier.picture).shape[1]
    names = classifier.classes(count, classes)
    outputs = {class_key(name): at for at, name in enumerate(names)}
    outputs |= {name: at for at, name in enumerate(names)}
    for name in predictions:
        if name not in outputs and class_key(name) not in outputs:
            raise InputError(
                f"The predictions have the class {name!r}, but the classes of the model "
                f"{classifier.model} are {', '.join(names[:10])}{', …' * (count > 10)}. "
                "Name the model's outputs, in order, in a table of classes."
            )
    return [outputs[name if name in outputs else class_key(name)] for name in predictions]
