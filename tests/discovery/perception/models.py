"""Small models and pictures that the tests build for themselves."""

import io
import json

import numpy as np
import timm
import torch
from PIL import ExifTags, Image
from safetensors.torch import save_model

CLASSES = ["plain", "red"]

# Calls a picture "red" by how much strong red it holds, wherever that is.
RED_FINDER = """
import numpy as np
import torch
from torch import nn
from torchvision import transforms

def module():
    network = nn.Sequential(
        nn.Conv2d(3, 2, 4, stride=4), nn.BatchNorm2d(2), nn.ReLU(inplace=True), nn.Dropout(0.9),
        nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2, 2),
    )
    with torch.no_grad():
        network[0].weight[:] = torch.tensor([1.0, -0.5, -0.5])[:, None, None] / 16
        network[0].bias[:] = -0.5
        network[6].weight[:] = torch.tensor([[0.0], [100.0]])
        network[6].bias[:] = torch.tensor([1.0, 0.0])
    network.classes = ["plain", "red"]
    network.transform = transforms.Compose([transforms.Resize((64, 64)), transforms.ToTensor()])
    return network

def cropping():
    network = module()
    network.transform = transforms.Compose(
        [transforms.Resize(64), transforms.CenterCrop(64), transforms.ToTensor()]
    )
    return network

def with_softmax():
    inner = module()
    network = nn.Sequential(inner, nn.Softmax(1))
    network.classes, network.transform = inner.classes, inner.transform
    return network

def with_one_output():
    network = module()
    network[6] = nn.Linear(2, 1)
    nn.init.constant_(network[6].weight, 100)
    nn.init.constant_(network[6].bias, -1)
    return network

def with_sigmoid():
    inner = with_one_output()
    network = nn.Sequential(inner, nn.Sigmoid())
    network.classes, network.transform = inner.classes, inner.transform
    return network

def function(pictures):
    red = np.array([(np.asarray(it)[..., 1] < 60).mean() for it in pictures])
    chance = 1 / (1 + np.exp(1 - 100 * red))
    return np.stack([1 - chance, chance], axis=1)

def factory():
    return function
"""


def encoded(picture, format="PNG", **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def with_red(box, size=(400, 200)):
    """A grey picture with a red patch at those pixels."""
    picture = Image.new("RGB", size, "grey")
    picture.paste("red", box)
    return picture


def turned_photo():
    """Stored 400 × 200 with red at the top left; upright, 200 × 400 with red at the top right."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(with_red((0, 0, 100, 50)), "JPEG", exif=exif)


def blotches(count, size=(96, 64)):
    grids = np.random.default_rng(0).integers(256, size=(count, 4, 6, 3), dtype=np.uint8)
    return [encoded(Image.fromarray(grid).resize(size)) for grid in grids]


def seasoned(network, side=64):
    """Gives the batch norms statistics and weights that folding could get wrong."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = None
            torch.nn.init.uniform_(layer.weight, 0.2, 0.6)
            torch.nn.init.uniform_(layer.bias, 0, 0.5)
    with torch.no_grad():
        network.train()(torch.randn(4, 3, side, side))
    return network.eval()


def saved(folder, network, **config):
    folder.mkdir(exist_ok=True)
    save_model(network, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


def timm_folder(folder, architecture="resnet10t", seed=0, crop_mode="squash", **model_args):
    """A seeded, untrained network with 64-pixel inputs; returns its folder and the network."""
    torch.manual_seed(seed)
    network = seasoned(timm.create_model(architecture, num_classes=2, **model_args))
    inputs = {"input_size": [3, 64, 64], "crop_pct": 1.0, "crop_mode": crop_mode}
    model = saved(
        folder,
        network,
        architecture=architecture,
        num_classes=2,
        label_names=CLASSES,
        model_args=model_args,
        pretrained_cfg=inputs,
    )
    return model, network
