"""The options that settle how tables are read, and the account of what was understood."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable

from backend.datasets.readers.options import OPTIONS
from backend.datasets.readers.understanding import Understanding


def add_reading_options(parser: ArgumentParser, but: Iterable[str] = ()) -> None:
    add = parser.add_argument_group("for files that can be read in two ways").add_argument
    for option in OPTIONS:
        flag, about = f"--{option.name.replace('_', '-')}", option.metadata["about"]
        if option.name in but:
            continue
        if option.default is False:
            add(flag, action="store_true", help=about)
        else:
            action = "append" if option.default == () else "store"
            add(flag, action=action, metavar=option.metadata["example"], help=about)


def print_understanding(understood: Understanding, notices: Iterable[str]) -> None:
    for line in (*understood.sentences(), *notices):
        print(line, file=sys.stderr)
