"""Builds timm and torchvision networks from a folder's config.json and safetensors weights."""

from pathlib import Path
from typing import Any

import timm
import torchvision
from safetensors.torch import load_file
from torch import Tensor, nn

from discovery.errors import InputError
from discovery.perception.loading import model_folder, read_config
from discovery.perception.preprocessing import Preprocessing


def is_transformers(model: str) -> bool:
    return "architecture" not in read_config(model)


def named_network(model: str) -> tuple[nn.Module, Preprocessing]:
    """The network that config.json names as its `architecture`, with the folder's weights."""
    folder, config = model_folder(model), read_config(model)
    name, weights = config["architecture"], _weights(folder)
    from_timm = "pretrained_cfg" in config or "input_size" in config
    if not from_timm and name in torchvision.models.list_models(torchvision.models):
        network, preprocessing = _torchvision(name, config, weights)
    elif timm.is_model(name):
        network = timm.create_model(f"local-dir:{folder}", pretrained=False)
        preprocessing = Preprocessing.of_timm(network)
    else:
        raise InputError(
            f"The model {model} names the architecture {name!r} in its config.json, which neither "
            "timm nor torchvision has. Correct it, or give the model as file.py:function."
        )
    network.load_state_dict(weights)
    return network, preprocessing


def _weights(folder: Path) -> dict[str, Tensor]:
    usual = folder / "model.safetensors"
    files = [usual] if usual.is_file() else sorted(folder.glob("*.safetensors"))
    # Training on several GPUs, or compiled, leaves a prefix on every name.
    return {
        name.removeprefix("module.").removeprefix("_orig_mod."): weight
        for file in files
        for name, weight in load_file(file).items()
    }


def _torchvision(
    name: str, config: dict[str, Any], weights: dict[str, Tensor]
) -> tuple[nn.Module, Preprocessing]:
    arguments = config.get("model_args", {})
    if "weights" in arguments or "pretrained" in arguments:
        raise ValueError("model_args cannot choose weights: the folder's own are used")
    skeleton = torchvision.models.get_model(name, **arguments)
    head = [key for key in skeleton.state_dict() if key.endswith("weight")][-1]
    network = torchvision.models.get_model(name, **{**arguments, "num_classes": len(weights[head])})
    recipe = next(iter(torchvision.models.get_model_weights(name))).transforms
    return network, Preprocessing(recipe(**config.get("preprocessing", {})))
