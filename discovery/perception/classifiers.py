"""The classifier under audit, whatever it was built with: its classes and their probabilities.

These are computed in float32. In bfloat16, one prediction in sixty changed on a test model, and
an audit would blame the classifier for errors that it never makes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import timm.data
import torch
import transformers
from PIL import Image
from scipy.special import softmax
from torch import Tensor, nn

from discovery.arrays import Floats
from discovery.classes import class_key
from discovery.errors import InputError
from discovery.perception.architectures import is_transformers, named_network
from discovery.perception.batching import Item
from discovery.perception.loading import blaming, kept, model_folder, pretrained, read_config
from discovery.perception.networks import ImageNetwork, TextNetwork
from discovery.perception.preprocessing import Preprocessing, image_processor
from discovery.perception.scripts import SCRIPT, PlainFunction, run_script
from discovery.pictures import decode
from discovery.scenes import Box


@dataclass(frozen=True)
class Scores:
    """`probabilities` is (items, classes)."""

    classes: tuple[str, ...]
    probabilities: Floats


@dataclass(frozen=True)
class Classifier:
    """`names` are the classes as the model itself states them; empty if it does not."""

    model: str
    runner: ImageNetwork | TextNetwork | PlainFunction
    names: tuple[str, ...]

    def picture(self, image: bytes) -> Image.Image:
        if isinstance(self.runner, ImageNetwork):
            return self.runner.preprocessing.picture(image)
        return decode(image)

    def on_pictures(self, items: Sequence[Item], draw: Callable[[Item], Image.Image]) -> Floats:
        if isinstance(self.runner, TextNetwork):
            raise InputError(f"The model {self.model} classifies texts, but the items are images.")
        with blaming(self.model, "failed on a batch of items"):
            if isinstance(self.runner, PlainFunction):
                return self.runner.run_prepared(items, draw)
            transform = self.runner.preprocessing.transform
            return self._softmax(self.runner.run_prepared(items, lambda it: transform(draw(it))))

    def on_texts(self, texts: Sequence[str]) -> Floats:
        if isinstance(self.runner, ImageNetwork):
            raise InputError(f"The model {self.model} classifies images, but the items are texts.")
        with blaming(self.model, "failed on a batch of items"):
            if isinstance(self.runner, PlainFunction):
                return self.runner.run_prepared(texts, str)
            return self._softmax(self.runner.run(texts))

    def classes(self, count: int, supplied: Sequence[str]) -> tuple[str, ...]:
        """Names for `count` outputs.

        A table of descriptions may list the model's classes in any order, so its order counts
        only where the model lacks names, or calls every class something else.
        """
        own = self.names if len(self.names) == count else ()
        spellings = {class_key(name): name for name in supplied}
        if len(supplied) == count and not any(class_key(name) in spellings for name in own):
            return tuple(supplied)
        own = tuple(it if it in supplied else spellings.get(class_key(it), it) for it in own)
        if count and not own and (stated := supplied or self.names):
            raise InputError(
                f"The model {self.model} has {count} outputs, but {len(stated)} classes are named. "
                "Name one class for each output, in the model's order."
            )
        return own or tuple(map(str, range(count)))

    def _softmax(self, logits: Floats) -> Floats:
        if not np.isfinite(logits).all():
            raise InputError(f"The model {self.model} gives NaN or infinity. Check its weights.")
        return np.asarray(softmax(logits.astype(np.float64), axis=1))


def classify(
    items: Sequence[bytes] | Sequence[str], model: str, classes: Sequence[str] = ()
) -> Scores:
    classifier = load_classifier(model)
    if isinstance(items[0], str) if items else isinstance(classifier.runner, TextNetwork):
        probabilities = classifier.on_texts(cast(Sequence[str], items))
    else:
        probabilities = classifier.on_pictures(cast(Sequence[bytes], items), classifier.picture)
    return Scores(classifier.classes(probabilities.shape[1], classes), probabilities)


def classify_masked(
    images: Sequence[bytes],
    boxes: Sequence[Sequence[Box]],
    model: str,
    classes: Sequence[str] = (),
) -> Scores:
    """What the classifier makes of each image once all of that image's boxes are hidden."""
    classifier = load_classifier(model)
    probabilities = classifier.on_pictures(
        list(zip(images, boxes, strict=True)),
        lambda case: masked(classifier.picture(case[0]), case[1]),
    )
    return Scores(classifier.classes(probabilities.shape[1], classes), probabilities)


def masked(picture: Image.Image, boxes: Sequence[Box]) -> Image.Image:
    """The picture with the boxes painted in its mean colour, which adds the least that is new."""
    colour = picture.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))
    painted = np.array(picture)
    for box in boxes:
        painted[box.pixels(picture.height, picture.width)] = colour
    return Image.fromarray(painted)


@kept
def load_classifier(model: str) -> Classifier:
    if script := SCRIPT.fullmatch(model):
        return _from_script(model, run_script(*script.groups()))
    if is_transformers(model):
        return _from_transformers(model)
    config = read_config(model)
    runner = ImageNetwork(*named_network(model), _logits, exact=True)
    names = config.get("label_names") or config.get("classes") or _imagenet_names(config)
    return Classifier(model, runner, _distinct(names))


def _from_script(model: str, built: Any) -> Classifier:
    names = _distinct(getattr(built, "classes", ()))
    if not isinstance(built, nn.Module):
        return Classifier(model, PlainFunction(model, built), names)
    transform = getattr(built, "transform", None)
    preprocessing = Preprocessing(transform) if transform else Preprocessing.of_timm(built)
    read = _log_probabilities if _gives_probabilities(built, preprocessing.example) else _logits
    return Classifier(model, ImageNetwork(built, preprocessing, read, exact=True), names)


def _gives_probabilities(network: nn.Module, example: Tensor) -> bool:
    """Logits would leave the range from 0 to 1 for one of some wild inputs."""
    with torch.no_grad():
        output = _output(network.cpu().float().eval(), torch.cat([example * k for k in (1, 9, -9)]))
    adds_up = output.shape[1] == 1 or torch.allclose(output.sum(1), torch.ones(1), atol=1e-4)
    return adds_up and bool(output.min() >= 0 and output.max() <= 1)


def _from_transformers(model: str) -> Classifier:
    runner: ImageNetwork | TextNetwork
    if (model_folder(model) / "preprocessor_config.json").is_file():
        network = pretrained(transformers.AutoModelForImageClassification, model, "classify images")
        runner = ImageNetwork(
            network, Preprocessing.of_processor(image_processor(model)), _logits, exact=True
        )
    else:
        network = pretrained(transformers.AutoModelForSequenceClassification, model, "classify")
        runner = TextNetwork(
            model, network, lambda module, tokens: _paired(module(**tokens).logits), exact=True
        )
    names = [name for _, name in sorted(network.config.id2label.items())]
    return Classifier(model, runner, () if names[0] == "LABEL_0" else _distinct(names))


def _output(network: nn.Module, pixels: Tensor) -> Tensor:
    output = network(pixels)
    scores: Tensor = getattr(output, "logits", output)
    return scores.reshape(len(pixels), -1)


def _logits(network: nn.Module, pixels: Tensor) -> Tensor:
    return _paired(_output(network, pixels))


def _log_probabilities(network: nn.Module, pixels: Tensor) -> Tensor:
    chances = _output(network, pixels).float()
    if chances.shape[1] == 1:
        chances = torch.cat([1 - chances, chances], dim=1)
    return chances.clamp_min(1e-30).log()


def _paired(logits: Tensor) -> Tensor:
    """A single output is the log-odds of the second of two classes."""
    return torch.cat([-logits, logits], dim=1) / 2 if logits.shape[1] == 1 else logits


def _imagenet_names(config: dict[str, Any]) -> list[str]:
    if not (subset := timm.data.infer_imagenet_subset(config)):
        return []
    imagenet = timm.data.ImageNetInfo(subset)
    return [imagenet.index_to_description(at) for at in range(imagenet.num_classes())]


def _distinct(names: Sequence[object]) -> tuple[str, ...]:
    """ImageNet has two classes called "crane"."""
    distinct: dict[str, None] = {}
    for at, name in enumerate(map(str, names)):
        distinct[f"{name} ({at})" if name in distinct else name] = None
    return tuple(distinct)
