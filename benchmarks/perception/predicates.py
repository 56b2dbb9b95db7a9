"""Predicate recall on VRD's test split: given two true objects, is our one guess right?"""

import json
import zipfile
from collections import Counter

from benchmarks.harness import print_table
from benchmarks.perception.photos import FULL_SIZE
from discovery.graphs.prior import PredicatePrior, learn_prior
from discovery.scenes import Box, SceneGraph, SceneObject, SceneRelation

# The annotations give no picture sizes. Relations depend only on the boxes' proportions.
SCALE = 1024


def vrd_graphs(split: str) -> list[SceneGraph]:
    with zipfile.ZipFile(FULL_SIZE) as files:
        names, predicates, images = (
            json.loads(files.read(f"{name}.json"))
            for name in ("objects", "predicates", f"annotations_{split}")
        )

    def thing(drawn):
        top, bottom, left, right = (edge / SCALE for edge in drawn["bbox"])
        return SceneObject(names[drawn["category"]], Box(left, top, right, bottom))

    return [
        SceneGraph(
            tuple(thing(triple[role]) for triple in triples for role in ("subject", "object")),
            tuple(
                SceneRelation(2 * at, predicates[triple["predicate"]], 2 * at + 1)
                for at, triple in enumerate(triples)
            ),
        )
        for triples in images.values()
    ]


def triples_of(graphs):
    return [
        (graph.objects[it.subject], it.predicate, graph.objects[it.object])
        for graph in graphs
        for it in graph.relations
    ]


def main():
    train, test = vrd_graphs("train"), triples_of(vrd_graphs("test"))
    commonest = Counter(predicate for _, predicate, _ in triples_of(train)).most_common(1)[0][0]

    def recall(prior):
        hits = sum(prior.predicate(subject, target)[0] == true for subject, true, target in test)
        return f"{hits / len(test):.3f}"

    full = learn_prior(train)
    by_names = {key: seen for key, seen in full.counts.items() if not key.startswith("layout")}
    print_table(
        [f"Method ({len(test):,} relations)", "Recall"],
        [
            [f'Always "{commonest}"', f"{sum(it[1] == commonest for it in test) / len(test):.3f}"],
            ["No prior", recall(PredicatePrior())],
            *([f"Prior from {n} images", recall(learn_prior(train[:n]))] for n in (10, 50, 500)),
            [f"Prior from {len(train):,} images", recall(full)],
            ["The same, without learned layouts", recall(PredicatePrior(by_names))],
        ],
    )


if __name__ == "__main__":
    main()
