"""The omniscient greedy, from features to selection, beside submodlib and apricot."""

import argparse
from collections.abc import Callable

import numpy as np
from apricot import FacilityLocationSelection
from submodlib import FacilityLocationFunction

from benchmarks.find.running import QUESTIONS, search_only
from benchmarks.find.synthetic import synthetic
from benchmarks.harness import print_table, timed
from discovery.arrays import Bools, Floats, Ints
from discovery.search.coverage import Coverage, in_kernel_widths
from discovery.search.greedy import Greedy
from discovery.search.preparation import first_gains

SETTINGS = search_only("upper-bound", 0)


def ours(points: Floats, confidence: Floats, errors: Bools) -> Ints:
    coverage = Coverage(points, confidence, SETTINGS)
    greedy = Greedy(coverage, **first_gains(coverage, 0), ties=np.arange(len(points)))
    chances, free, chosen = errors.astype(np.float32), np.ones(len(points), bool), []
    for _ in range(QUESTIONS):
        greedy.begin(np.array(chosen, int))
        chosen.append(greedy.best(chances, 1, free, []))
        free[chosen] = False
    return np.array(chosen)


def weighted_kernel(rows: Floats, columns: Floats, weights: Floats) -> Floats:
    """Neither peer has this kernel, so each is handed it, made by one float32 matrix product."""
    kernel = 2 * rows @ columns.T
    kernel -= np.sum(rows**2, axis=1)[:, None]
    kernel -= np.sum(columns**2, axis=1)
    np.exp(kernel, out=kernel)
    kernel *= weights.astype(np.float32)
    return kernel


def submodlib(points: Floats, confidence: Floats, errors: Bools) -> Ints:
    kernel = weighted_kernel(points, points[errors], confidence[:, None])
    function = FacilityLocationFunction(
        n=int(errors.sum()), mode="dense", separate_rep=True, n_rep=len(points), sijs=kernel
    )
    chosen = function.maximize(QUESTIONS, "LazyGreedy", show_progress=False)
    return np.flatnonzero(errors)[[row for row, _ in chosen]]


def apricot(points: Floats, confidence: Floats, errors: Bools) -> Ints:
    # It takes only a square matrix, so the rows of right predictions stay empty.
    kernel = np.zeros((len(points), len(points)))
    kernel[errors] = weighted_kernel(points[errors], points, confidence)
    return FacilityLocationSelection(QUESTIONS, "precomputed", optimizer="lazy").fit(kernel).ranking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=20_000)
    trial = synthetic(parser.parse_args().size, 8)
    confidence, errors = trial.pool.confidence, trial.errors
    features = trial.pool.embeddings
    points = in_kernel_widths(features, SETTINGS)
    coverage = Coverage(points, confidence, SETTINGS)

    def measure(select: Callable[[Floats, Floats, Bools], Ints]) -> tuple[float, float]:
        select(points[:1000], confidence[:1000], errors[:1000])  # Lets a peer compile.
        seconds, chosen = timed(
            lambda: select(in_kernel_widths(features, SETTINGS), confidence, errors)
        )
        return seconds, coverage.curve(coverage.nothing(), chosen, errors[chosen])[-1]

    results = {
        "Blindspotter": measure(ours),
        "submodlib": measure(submodlib),
        "apricot": measure(apricot),
    }
    base = results["Blindspotter"][0]
    print_table(
        ["", "Seconds", "× ours", "Utility"],
        [[name, f"{s:.2f}", f"{s / base:.1f}", f"{u:.2f}"] for name, (s, u) in results.items()],
    )


if __name__ == "__main__":
    main()
