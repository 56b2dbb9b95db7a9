"""Detection: the paper's table of baselines, its budget curve and ablations, and our default.

Run as `python -m benchmarks.explain.detection`. As in the paper, verdicts are the true labels.
"""

import argparse
from dataclasses import replace

import numpy as np

from backend.simulation.markers import highlighted
from benchmarks.explain import planting
from benchmarks.explain.audit import Audit, detected, embeddings, graph_representation
from benchmarks.harness import print_table
from discovery.characterize.findings import Sign, findings
from discovery.characterize.names import BUILT_IN
from discovery.characterize.reach import nearest_marked
from discovery.partition import METHODS, flag_partitions, partition
from discovery.scenes import HIGHEST_RATING, LOWEST_RATING, MarkedObject, Marking

SEEDS = range(3)
BUDGET = 300
BUDGETS = (50, 100, 200, 300)
REPRESENTATIVES = 100
# What the paper's rule partitions. The last two are its ablation, "visual features only".
REPRESENTATIONS = {
    "graph": lambda audit: graph_representation(),
    "siglip": lambda audit: embeddings(),
    "classifier": lambda audit: planting.features(audit.name, "photos.zip"),
}
BASELINES = {
    "Random": {"strategy": "random"},
    "Least average similarity": {"strategy": "least-average-similarity"},
    "Least maximum similarity": {"strategy": "least-maximum-similarity"},
    "Most uncertain": {"strategy": "most-uncertain"},
    "UUB": {"strategy": "uub", "within_arm": "random"},
}


def scores(flag_sets, wanted):
    """Precision, recall and F1, each averaged over the seeds."""
    flagged = np.array(list(flag_sets))
    hits, counts = (flagged & wanted).sum(1), flagged.sum(1)
    each = [hits / np.maximum(counts, 1), hits / wanted.sum(), 2 * hits / (counts + wanted.sum())]
    return np.mean(each, axis=1)


def cell(flag_sets, wanted):
    return " / ".join(f"{score:.2f}" for score in scores(flag_sets, wanted))


def planted_errors(audit, *signs):
    biases = map(planting.BIASES.get, planting.RECIPES[audit.name].biases)
    errors = [bias.errors(audit.scores) for bias in biases if bias.sign in signs]
    return np.any(errors, axis=0)[audit.photos]


def papers_partitions(audit, seed, budget=BUDGET, **options):
    return partition(audit.partitioned, budget, seed=seed, **options)


def papers_rule(audit, **options):
    for seed in SEEDS:
        found = papers_partitions(audit, seed, **options)
        yield flag_partitions(found, audit.errors[found.representatives])


def error_model(audit, **options):
    return [audit.find(audit.labels, seed, **options) for seed in SEEDS]


def yielding(cases, *signs):
    found = findings(cases, BUILT_IN)
    return [f.case.item for f in found if f.cause.sign in signs and not (f.belongs or f.unlit)]


def marked_partitions(audit, seed):
    found = papers_partitions(audit, seed)
    errors = found.representatives[audit.errors[found.representatives]]
    return found, audit.mark(errors, audit.labels, seed)


def by_triples(found, cases, *signs):
    return flag_partitions(found, np.isin(found.representatives, yielding(cases, *signs)))


def by_nearest_error(pool, cases, sign):
    marked = [case.item for case in cases]
    return np.isin(
        nearest_marked(pool, marked), np.flatnonzero(np.isin(marked, yielding(cases, sign)))
    )


def kinds_table(audits):
    """A baseline flags the items that it asks about, whatever the kind."""
    columns = []
    for audit in audits:
        rows = np.arange(len(audit.photos))
        asked = [
            [np.isin(rows, each) for each, _ in error_model(audit, random_share=0, **options)]
            for options in BASELINES.values()
        ]
        papers = [marked_partitions(audit, seed) for seed in SEEDS]
        ours = [
            (
                pool,
                audit.mark(audit.representatives(pool, REPRESENTATIVES, seed), audit.labels, seed),
            )
            for seed, (_, pool) in zip(SEEDS, error_model(audit), strict=True)
        ]
        for sign in Sign:
            flags = [
                *asked,
                [by_triples(*each, sign) for each in papers],
                [by_nearest_error(*each, sign) for each in ours],
            ]
            columns.append([cell(each, planted_errors(audit, sign)) for each in flags])
    print_table(
        ["P / R / F1", *(f"{audit.name}, {kind}" for audit in audits for kind in ["FP", "FN"])],
        zip([*BASELINES, "Scalpel-HS", "Default"], *columns, strict=True),
    )


def default_table(audits):
    columns = []
    for audit in audits:
        named, unnamed = error_model(audit), error_model(audit, class_names=False)
        flags = {
            "The paper's rule": papers_rule(audit),
            "…within predicted classes": papers_rule(audit, within=audit.predicted),
            "Default": (pool.flagged for _, pool in named),
            "…without class names": (pool.flagged for _, pool in unnamed),
        }
        f1 = {name: scores(each, audit.errors)[2] for name, each in flags.items()}
        f1["…on unasked items alone"] = np.mean(
            [
                scores([np.delete(pool.flagged, asked)], np.delete(audit.errors, asked))[2]
                for asked, pool in named
            ]
        )
        f1["Default's shortfall ÷ the paper's rule's"] = (1 - f1["Default"]) / (
            1 - f1["The paper's rule"]
        )
        columns.append([f"{value:.2f}" for value in f1.values()])
    print_table(["F1", *(audit.name for audit in audits)], zip(f1, *columns, strict=True))


def budget_table(audit):
    variants = {
        **{f"`{method}`": {"method": method} for method in METHODS},
        "`ssp` within predicted classes": {"within": audit.predicted},
    }
    rows = [
        [name, *(cell(papers_rule(audit, budget=b, **options), audit.errors) for b in BUDGETS)]
        for name, options in variants.items()
    ]
    ours = ([pool.flagged for _, pool in error_model(audit, budget=b)] for b in BUDGETS)
    rows.append(["Default", *(cell(flags, audit.errors) for flags in ours)])
    print_table(["P / R / F1 at a budget of", *BUDGETS], rows)


def without_people(audit, case):
    """Detected objects under the heat map count as irrelevant, and the others as needed."""
    graph = detected(int(audit.photos[case.item]))
    hot = [graph.objects[place] for place in highlighted(graph, case.heat)]
    cold = [thing for thing in graph.objects if thing.name not in {each.name for each in hot}]

    def marking(things, rating):
        return Marking(tuple(MarkedObject(each.name, each.box, rating=rating) for each in things))

    return replace(
        case, really_knows=marking(hot, LOWEST_RATING), should_know=marking(cold, HIGHEST_RATING)
    )


def tasks_table(audit):
    runs = [marked_partitions(audit, seed) for seed in SEEDS]
    variants = {
        "No human task": lambda case: without_people(audit, case),
        "REALLY-KNOWS only": lambda case: replace(case, should_know=None),
        "Both tasks": lambda case: case,
    }
    rows = []
    for name, changed in variants.items():
        cells = [
            cell(
                (by_triples(found, list(map(changed, cases)), *signs) for found, cases in runs),
                planted_errors(audit, *signs),
            )
            for signs in [[Sign.SPURIOUS], [Sign.MISSED], list(Sign)]
        ]
        rows.append([name, *cells])
    print_table(["P / R / F1", "FP", "FN", "Either"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--representation", choices=REPRESENTATIONS, default="graph")
    parser.add_argument("--tables", default="default,budget,kinds,tasks")
    options = parser.parse_args()
    audits = list(map(Audit, planting.RECIPES))
    for audit in audits:
        audit.partitioned = REPRESENTATIONS[options.representation](audit)[audit.photos]
    tables = {
        "default": lambda: default_table(audits),
        "budget": lambda: budget_table(audits[0]),
        "kinds": lambda: kinds_table(audits[:2]),
        "tasks": lambda: tasks_table(audits[0]),
    }
    for table in options.tables.split(","):
        tables[table]()


if __name__ == "__main__":
    main()
