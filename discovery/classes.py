"""Tells when two spellings name one class, in tables and in models alike."""

import re
import unicodedata

# `3`, a spreadsheet's `3.0`, and the `LABEL_3` of a model that was saved without names.
_NUMBER = re.compile(r"(?:label |class )?([+-]?\d{1,18})(?:[.,]0*)?")


def class_key(name: str) -> str:
    """Equal for spellings of one class: `Living Room`, `living_room`, `living-room`."""
    name = unicodedata.normalize("NFKC", name).casefold()
    key = " ".join(re.sub(r"_|(?<=\w)-(?=\w)", " ", name).split()).removesuffix(".") or name
    number = _NUMBER.fullmatch(key)
    return str(int(number[1])) if number else key


def class_number(name: str) -> int | None:
    """None for a class that has a real name."""
    key = class_key(name)
    return int(key) if _NUMBER.fullmatch(key) else None
