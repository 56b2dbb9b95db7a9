"""Names hub models by an exact revision, and fetches and checks their files. Needs no torch."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import huggingface_hub

from discovery.errors import InputError

# `owner/model`, with or without `@` and a branch, tag or commit.
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?(@\w[\w.-]*)?")
# A model's configuration and every tokenizer's vocabulary; never checkpoints or code.
SETTINGS_SUFFIXES = (".json", ".txt", ".model", ".codes", ".spm", ".tokenizer")
MODEL_SUFFIXES = frozenset({*SETTINGS_SUFFIXES, ".safetensors"})


def is_hub_name(model: str) -> bool:
    """False for a folder and for `file.py:function`."""
    return bool(HUB_NAME.fullmatch(model)) and not Path(model).exists()


def at_revision(model: str, revision: str) -> str:
    """`owner/model@revision`, or the model as it is named if `revision` is empty."""
    return f"{model.partition('@')[0]}@{revision}" if revision else model


def revision_in(model: str) -> str:
    """What follows the `@` of a hub name; empty if there is none."""
    return model.partition("@")[2] if is_hub_name(model) else ""


def current_revision(model: str) -> str:
    """The commit that a hub name stands for now or, offline, when it was last fetched."""
    name, _, revision = model.partition("@")
    with _fetching(model):
        return huggingface_hub.resolve_revision(name, revision=revision or None).resolved


@lru_cache
def download(model: str) -> Path:
    """The folder in Hugging Face's cache that holds the model's settings and weights."""
    name, _, revision = model.partition("@")
    wanted = [*(f"*{suffix}" for suffix in SETTINGS_SUFFIXES), "model*.safetensors"]
    with _fetching(model):
        return Path(
            huggingface_hub.snapshot_download(
                name, revision=revision or None, allow_patterns=wanted
            )
        )


def check_files(model: str, folder: Path) -> None:
    """Refuses a folder that lacks the configuration, or weights that are safe to load."""
    if not (folder / "config.json").is_file():
        raise InputError(
            f"The model {model} has no config.json. "
            "Give the folder that holds config.json and the .safetensors weights."
        )
    if not any(folder.glob("*.safetensors")):
        raise InputError(
            f"The model {model} has no .safetensors weights. Other formats can run code when "
            "loaded, so they are not read: save the weights with safetensors.torch.save_model."
        )


@contextmanager
def _fetching(model: str) -> Iterator[None]:
    # These take a quarter of a second to import, which most commands need not spend.
    from huggingface_hub.errors import RevisionResolutionError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        with disable_progress_bars():
            yield
    except (OSError, ValueError, RevisionResolutionError) as error:
        raise InputError(
            f"The model {model} is not a folder here, and could not be fetched from Hugging Face. "
            "Check its spelling and the network, set HF_TOKEN if it is private, "
            "or download it elsewhere and give its folder."
        ) from error
