"""Bansal & Weld's experiment with their kernel and features, beside their Table 1."""

from collections import defaultdict
from dataclasses import replace

from benchmarks.find.cases import SEED_SHARE, Case
from benchmarks.find.images import cats_and_dogs
from benchmarks.find.published import TABLE_1, published
from benchmarks.find.running import SEEDS, Score, mean_errors, percent_of, run, search_only
from benchmarks.find.texts import SETS, text_case
from benchmarks.harness import print_table
from discovery.search.preparation import prepare

COMPARED = ("greedy-conf", "greedy-uniform", "uub", "most-uncertain", "random", "adaptive")
LARGEST_TEST_SET = 5000


def compare(case: Case, kernel: str, names: tuple[str, ...]) -> dict[str, list[Score]]:
    # The published files hold features that are already reduced.
    features = "unigrams" if case.texts else "embedding" if case.pixels is None else "pixels"
    scores = defaultdict(list)
    for seed in SEEDS:
        trial = case.trial(seed, min(SEED_SHARE, LARGEST_TEST_SET / len(case.truth)))
        settings = search_only("greedy-conf", seed, kernel=kernel, features=features)
        prepared = prepare(trial.pool, settings)
        for name in (*names, "upper-bound"):
            scores[name].append(run(trial, replace(settings, strategy=name), prepared))
    return scores


def row(title: str, case: Case, gain: int, share: int) -> list[str]:
    scores = compare(case, "gaussian", COMPARED)
    written = compare(case, "exponential", ("greedy-conf",))
    bound = scores["upper-bound"]
    return [
        title,
        *(
            f"{percent_of(scores[it], bound):.0f} ({mean_errors(scores[it]):.0f})"
            for it in COMPARED
        ),
        f"{percent_of(written['greedy-conf'], written['upper-bound']):.0f}",
        f"{share}",
        f"{percent_of(scores['greedy-conf'], scores['uub']) - 100:+.0f}% ({gain:+}%)",
    ]


def main() -> None:
    rebuilt = [*map(text_case, SETS), cats_and_dogs()]
    rows = [row(it.name, it, *paper) for it, paper in zip(rebuilt, TABLE_1.values(), strict=True)]
    rows += [row(f"{name}, published", published(name), *paper) for name, paper in TABLE_1.items()]
    print("Percent of the bound (errors found)\n")
    print_table(
        ["", *COMPARED, "greedy-conf, exp(−d)", "Table 1", "greedy-conf over uub (Table 1)"], rows
    )


if __name__ == "__main__":
    main()
