"""What every benchmark needs: the data, a cache, a stopwatch and a table."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from platformdirs import user_cache_path

T = TypeVar("T")

_BESIDE = Path(__file__).resolve().parents[2] / "shared" / "data"
DATA = Path(os.environ.get("BLINDSPOTTER_DATA", _BESIDE)).resolve()
CACHE = Path(os.environ.get("BLINDSPOTTER_BENCH_CACHE", user_cache_path("blindspotter-bench")))


def cached(name: str, compute: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Arrays that are costly to compute, kept on disk. Put all they depend on in the name."""
    path = CACHE / f"{name}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(draft, **compute())
        draft.replace(path)
    with np.load(path) as stored:
        return dict(stored)


def timed(run: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median wall-clock seconds of `run`, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, as the docs quote it."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
