"""A text model's own tokenizer, and the most tokens that the model reads."""

from typing import Any

import transformers

from discovery.errors import InputError
from discovery.perception.loading import blaming, model_folder

# transformers stands a huge number in for a tokenizer's limit where none is stated.
UNSTATED = 10**9
_SAVE_IT = "Save the tokenizer that it was trained with there: tokenizer.save_pretrained(folder)"


def tokenizer_of(model: str) -> Any:
    """The tokenizer with the settings that it was saved with."""
    with blaming(model, f"has no readable tokenizer in its folder. {_SAVE_IT}. The cause"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            model_folder(model), trust_remote_code=False
        )
    # Lacking its files, transformers builds one of special tokens, and at most a word separator.
    if len(tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens)) <= 1:
        raise InputError(
            f"The model {model} has no tokenizer in its folder, so it would read every word as "
            f"unknown. {_SAVE_IT}."
        )
    return tokenizer


def length_limit(network: Any, tokenizer: Any) -> int | None:
    """The lower of the tokenizer's and the network's limits; None if neither states one."""
    config = network.config.get_text_config()
    # GPT-2's `n_positions` answers to the first name. The second is MPT's.
    positions = getattr(config, "max_position_embeddings", getattr(config, "max_seq_len", None))
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    if positions and (padding := getattr(table, "padding_idx", None)) is not None:
        # RoBERTa and its kin count positions from after the padding's index.
        positions -= padding + 1
    # XLNet says -1 for no limit.
    stated = [it for it in (positions, tokenizer.model_max_length) if it and 0 < it < UNSTATED]
    return int(min(stated)) if stated else None
