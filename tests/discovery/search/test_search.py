from dataclasses import replace

import numpy as np
import pytest

from discovery.search.assessment import assess
from discovery.search.evidence import CANT_TELL, NONE_OF_THESE, PENDING, Evidence
from discovery.search.search import Search
from discovery.search.settings import STRATEGIES
from tests.discovery.search.worlds import World, resettle, rows_of, world

every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@every_strategy
def test_a_long_lived_search_agrees_with_a_restarted_one_however_verdicts_change(strategy):
    case, random = world(250), np.random.default_rng(0)
    kept, opinions = case.search(strategy), case.opinions(1)
    asked, known = {}, {}
    for _ in range(20):
        evidence = Evidence(asked, known)
        choices = kept.next(evidence, 4, opinions)
        fresh = Search(case.pool, kept.settings, kept.prepared, case.truth)
        assert choices == fresh.next(evidence, 4, opinions)
        assert not set(rows_of(choices)) & (asked.keys() | known.keys())

        asked |= case.verdicts(rows_of(choices))
        for row in random.choice(list(asked), 2):
            asked[row] = random.choice([0, 1, 2, NONE_OF_THESE, CANT_TELL, PENDING])
        known |= case.verdicts(random.integers(250, size=1))


def test_pending_questions_spend_the_budget_and_known_labels_do_not():
    case = world(100)
    search = case.search(budget=10)
    evidence = Evidence(dict.fromkeys(range(7), PENDING), case.verdicts(range(50, 90)))

    assert len(search.next(evidence, 20)) == 3
    assert resettle(search, budget=5).next(evidence, 20) == []


def test_a_larger_budget_continues_the_same_campaign():
    case = world(200)
    short = case.search(budget=30)
    long = resettle(short, budget=60)

    extended = case.run(long, asked=case.run(short).asked)

    assert list(extended.asked) == list(case.run(long).asked)


def test_the_seed_decides_the_questions():
    first, again, other = (world(200).search(seed=it).next(Evidence(), 30) for it in (1, 1, 2))

    assert first == again != other


def test_the_sample_is_mixed_in_and_is_the_same_for_every_strategy():
    case = world(600)
    samples = []
    for strategy in ("adaptive", "most-uncertain"):
        search = case.search(strategy, budget=60)
        choices = search.next(Evidence(), 60)
        drawn = [choice.drawn_by == "sample" for choice in choices]
        assert 17 <= sum(drawn) <= 20
        assert 8 <= sum(drawn[:30]) <= 10
        knowledge = search.knowledge(Evidence(case.verdicts(rows_of(choices))))
        assert knowledge.settled[search.answered_sample(knowledge)].all()
        samples.append(list(search.answered_sample(knowledge)))

    assert samples[0] == samples[1]
    assert len(samples[0]) == 20


def test_a_sampled_item_that_was_already_asked_costs_nothing():
    case = world(100)
    search = case.search(random_share=1)
    first, second = rows_of(search.next(Evidence(), 2))

    choices = search.next(Evidence(case.verdicts([second])), 1)

    assert rows_of(choices) == [first]
    knowledge = search.knowledge(Evidence(case.verdicts([second, first])))
    assert list(search.answered_sample(knowledge)) == [first, second]


@every_strategy
def test_duplicates_are_asked_once_and_share_the_verdict(strategy):
    single = world(20)
    rows = np.tile(np.arange(20), 3)
    arrays = {name: getattr(single.pool, name)[rows] for name in ("embeddings", "predicted")}
    pool = replace(single.pool, **arrays, confidence=single.pool.confidence[rows], groups=rows * 77)
    case = World(pool, single.truth[rows])
    search = case.search(strategy)

    evidence = case.run(search, batch=7)

    assert sorted(rows[list(evidence.asked)]) == list(range(20))
    result = assess(search, evidence)
    assert result.error_rate.exact
    assert list(result.flagged) == list(case.errors)


@pytest.mark.parametrize("verdict", [NONE_OF_THESE, PENDING, CANT_TELL])
def test_a_near_duplicate_of_an_error_or_an_open_question_ranks_lower(verdict):
    case = world(200)
    [best] = rows_of(case.search("greedy-uniform", random_share=0).next(Evidence(), 1))
    twin = (best + 1) % 200
    case.pool.embeddings[twin] = case.pool.embeddings[best] + 1e-3
    search = case.search("greedy-uniform", random_share=0)

    def rank_of_twin(verdict):
        return rows_of(search.next(Evidence({best: verdict}), 199)).index(twin)

    assert rank_of_twin(case.pool.predicted[best]) == 0
    assert rank_of_twin(verdict) >= 5


def test_twenty_at_once_cover_nearly_as_much_as_one_at_a_time():
    case = world(800, blind_clumps=3)
    search, opinions = case.search(budget=80, random_share=0), case.opinions(2)

    alone, together = (assess(search, case.run(search, opinions, it)).coverage for it in (1, 20))

    assert together > 0.9 * alone


AWKWARD = {
    "empty": lambda: world(0),
    "one item": lambda: world(1),
    "two items": lambda: world(2),
    "no errors": lambda: world(30, blind_clumps=0, slips=0),
    "all errors": lambda: world(30, slips=1),
    "certain": lambda: world(30).with_pool(confidence=np.ones(30)),
    "all alike": lambda: world(30).with_pool(embeddings=np.full((30, 12), 0.1)),
    "half precision": lambda: world(30).with_pool(
        embeddings=(5000 * world(30).pool.embeddings).astype(np.float16)
    ),
    "one dimension": lambda: world(30).with_pool(
        embeddings=np.arange(30.0)[:, None], reference=np.zeros((1, 1))
    ),
}


@every_strategy
@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.filterwarnings("error")
def test_an_awkward_pool_smaller_than_the_budget_is_asked_in_full(strategy, kind):
    case = AWKWARD[kind]()
    search = case.search(strategy)
    midway = Evidence(case.verdicts(rows_of(search.next(Evidence(), len(case.truth) // 2))))
    chances = assess(search, midway).probabilities

    evidence = case.run(search, batch=10, asked=midway.asked)

    assert np.all((chances >= 0) & (chances <= 1))
    assert sorted(evidence.asked) == list(range(len(case.truth)))
    assert list(assess(search, evidence).flagged) == list(case.errors)


def test_stored_arrays_serve_memory_mapped(tmp_path):
    case = world(100)
    search = case.search(budget=20)
    for name, array in search.prepared.items():
        np.save(tmp_path / name, array, allow_pickle=False)
    stored = {path.stem: np.load(path, mmap_mode="r") for path in tmp_path.iterdir()}

    assert case.run(Search(case.pool, search.settings, stored)) == case.run(search)


def test_scoring_starts_with_what_was_asked_and_then_the_likeliest_errors():
    case = world(400, blind_clumps=0, slips=0.1)
    search, opinions = case.search(), case.opinions(2)
    opinions[100:] = np.nan
    evidence = Evidence({5: 0, 200: PENDING, **case.verdicts([300])})

    rows = search.worth_scoring(evidence, 400, opinions)

    assert list(rows[:2]) == [200, 300]
    assert case.errors[rows[2:22]].mean() > 0.7
    assert sorted(rows) == list(range(100, 400))
    assert not len(search.worth_scoring(evidence, 10, case.opinions(2)))
