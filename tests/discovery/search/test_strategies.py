import numpy as np
import pytest
from scipy.spatial.distance import cdist

from discovery.errors import InputError
from discovery.search import coverage, greedy, preparation
from discovery.search.assessment import assess
from discovery.search.clusters import k_means_both
from discovery.search.evidence import Evidence
from discovery.search.pool import Items
from discovery.search.preparation import prepare
from discovery.search.search import Search
from discovery.search.settings import SearchSettings
from discovery.search.strategies.bandit import upper_bounds
from tests.discovery.search.worlds import rows_of, world


def plain_chances(strategy, case, clusters, asked):
    if strategy == "upper-bound":
        return case.errors.astype(float)
    chances = np.ones(len(case.truth))
    if strategy == "greedy-conf":
        for row, confidence in enumerate(case.pool.confidence):
            seen = [other for other in asked if clusters[other] == clusters[row]]
            chances[row] = (2 * (1 - confidence) + case.errors[seen].sum()) / (2 + len(seen))
    return chances


@pytest.mark.parametrize("strategy", ["greedy-conf", "greedy-uniform", "upper-bound"])
@pytest.mark.parametrize("seed", range(3))
def test_lazy_greedy_asks_what_the_papers_algorithm_asks(strategy, seed):
    case = world(200, seed=seed)
    search = case.search(strategy, budget=25, random_share=0)
    points = search.prepared["points"]
    similarity = np.exp(-cdist(points, points, "sqeuclidean"))
    asked, covered = [], np.zeros(200)
    for _ in range(25):
        gains = np.maximum(similarity - covered, 0) @ case.pool.confidence
        scores = plain_chances(strategy, case, search.prepared.get("clusters"), asked) * gains
        scores[asked] = -1
        asked.append(int(scores.argmax()))
        covered = np.maximum(covered, similarity[asked[-1]] * case.errors[asked[-1]])

    assert list(case.run(search).asked) == asked


def test_the_shortlist_of_a_large_pool_loses_little_coverage(monkeypatch):
    case = world(1500)
    exact = case.search("upper-bound", budget=30, random_share=0)
    best = assess(exact, case.run(exact)).coverage

    with monkeypatch.context() as patch:
        for module in (coverage, preparation):
            patch.setattr(module, "EXACT_ITEMS", 700)
        patch.setattr(preparation, "LANDMARKS", 200)
        patch.setattr(greedy, "SHORTLIST", 60)
        large = case.search("upper-bound", budget=30, random_share=0)
        evidence = case.run(large, batch=3)

    assert len(large.prepared["landmarks"]) == 1500
    assert assess(exact, evidence).coverage > 0.93 * best


def test_k_means_both_splits_by_confidence_and_then_by_features():
    random = np.random.default_rng(0)
    bands, sides = random.integers(3, size=(2, 900))
    confidence = 0.7 + 0.1 * bands + random.normal(0, 0.002, 900)
    features = 20 * np.eye(3)[sides] + random.normal(size=(900, 3))

    clusters = k_means_both(features, confidence, random)

    assert len(set(clusters)) == len(set(zip(clusters, bands, sides, strict=True))) == 9


def test_uub_discounts_a_pull_by_how_much_its_arm_has_shrunk():
    bounds = upper_bounds(np.array([4, 10, 5]), np.array([0, 1, 0]), np.array([1.0, 0.0, 0.0]))

    weights = 2 / 4 + 2 / 3
    assert bounds[0] == pytest.approx((2 / 4) / weights + np.sqrt(2 * np.log(3) / weights))
    assert bounds[1] == pytest.approx(np.sqrt(2 * np.log(3) / 0.9))
    assert bounds[2] == np.inf


@pytest.mark.parametrize("within_arm", ["best", "random"])
def test_uub_pulls_each_arm_once_and_then_favours_the_rich(within_arm):
    case = world(600, blind_clumps=3, slips=0)
    search = case.search("uub", budget=150, random_share=0, within_arm=within_arm)
    clusters = search.prepared["clusters"]
    arms = clusters.max() + 1

    pulls = clusters[list(case.run(search).asked)]

    assert sorted(pulls[:arms]) == list(range(arms))
    richness = np.bincount(clusters, case.errors) / np.bincount(clusters)
    assert np.corrcoef(richness, np.bincount(pulls))[0, 1] > 0.6


@pytest.mark.parametrize(
    ("strategy", "score"),
    [
        ("most-uncertain", lambda pool: -pool.confidence),
        ("least-average-similarity", lambda pool: cdist(pool.embeddings, pool.reference).mean(1)),
        ("least-maximum-similarity", lambda pool: cdist(pool.embeddings, pool.reference).min(1)),
    ],
)
def test_a_ranking_asks_in_its_order(strategy, score):
    case = world(100)

    choices = case.search(strategy, random_share=0).next(Evidence(), 10)

    assert rows_of(choices) == list(np.argsort(-score(case.pool))[:10])


@pytest.mark.parametrize("strategy", ["most-uncertain", "random"])
def test_ties_are_not_broken_by_the_order_of_the_rows(strategy):
    search = world(300).with_pool(confidence=np.ones(300)).search(strategy, random_share=0)

    assert 110 < np.mean(rows_of(search.next(Evidence(), 60))) < 190


def test_a_missing_or_unlike_reference_is_refused():
    with pytest.raises(InputError, match="needs a reference dataset"):
        world(20).with_pool(reference=None).search("least-average-similarity")
    with pytest.raises(InputError, match="5 dimensions, and this dataset's 12"):
        world(20).with_pool(reference=np.ones((3, 5))).search("least-maximum-similarity")


def test_the_upper_bound_is_refused_without_the_truth():
    pool, settings = world(20).pool, SearchSettings("upper-bound")

    with pytest.raises(InputError, match="only in a simulation"):
        Search(pool, settings, prepare(pool, settings))


def test_adaptive_finds_twice_the_errors_of_greedy_conf():
    case = world(900)
    ours, theirs = (
        case.found(case.run(case.search(strategy, budget=60, random_share=0)))
        for strategy in ("adaptive", "greedy-conf")
    )

    assert ours >= max(2 * theirs, 45)


def test_adaptive_finds_a_blind_spot_that_no_neighbour_betrays():
    case = world(900, blind_clumps=1, slips=0)

    assert case.found(case.run(case.search(budget=80, random_share=0))) > case.errors.sum() / 2


def test_items_outside_the_pool_reveal_errors_in_a_critical_class():
    case = world(900, blind_clumps=0, slips=0.1)
    pool, inside = case.pool, case.pool.predicted == 0
    arrays = pool.embeddings, pool.predicted, pool.confidence
    critical = type(case)(
        type(pool)(
            *(it[inside] for it in arrays),
            classes=3,
            outside=Items(*(it[~inside] for it in arrays)),
        ),
        case.truth[inside],
    )

    def first_errors(case):
        return case.errors[rows_of(case.search(random_share=0).next(Evidence(), 15))].sum()

    assert first_errors(critical) >= first_errors(critical.with_pool(outside=None)) + 5


@pytest.mark.parametrize(
    ("features", "given"),
    [
        ("unigrams", {"texts": ["red red red apple", "green green pear"] * 15}),
        ("pixels", {"pixels": np.arange(30, dtype=np.uint8)[:, None, None] % 2 * np.ones((4, 4))}),
    ],
)
def test_the_papers_features_replace_the_embedding_in_the_kernel(features, given):
    search = world(30).with_pool(**given).search(kernel="gaussian", features=features)

    reach = search.coverage.reach(np.array([0]))[0] / search.pool.confidence

    assert reach == pytest.approx([1, 0] * 15, abs=1e-3)


def test_texts_without_a_word_can_still_be_searched():
    case = world(10).with_pool(texts=["?!"] * 10)

    assert len(case.run(case.search(features="unigrams")).asked) == 10
