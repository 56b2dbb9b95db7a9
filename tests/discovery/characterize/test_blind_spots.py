import numpy as np
import pytest

from discovery.characterize.blind_spots import explain
from discovery.characterize.cases import Case
from discovery.characterize.names import Vocabulary
from discovery.characterize.results import BLIND_SPOT_COLUMNS, TRIPLE_COLUMNS
from discovery.scenes import MarkedRelation
from tests.discovery.characterize.world import LEFT, RIGHT, heat_on, marked, marking, pool_of_errors

STOVE = marked("stove", RIGHT, 19, indispensable=True)


def error(item=0, true_class="kitchen", **answers):
    return Case(item, true_class, "garden", **answers)


def looking_at(*names):
    return [error(item, really_knows=marking(marked(name))) for item, name in enumerate(names)]


def triples(*cases):
    return {str(triple) for triple in explain(cases, pool_of_errors(10)).triples}


def concepts(explanation):
    return [(str(spot.cause.concept), spot.evidence.support) for spot in explanation.blind_spots]


def test_no_answers_explain_nothing():
    explanation = explain([error(heat=heat_on(LEFT))], pool_of_errors(3))
    assert explanation.triples == explanation.blind_spots == ()
    assert list(explanation.blind_spot_ids) == [0, 0, 0]


@pytest.mark.parametrize(
    ("rating", "expected"), [(10, {"⟨kitchen, (+)plant, garden⟩"}), (11, set())]
)
def test_a_highlighted_concept_is_spurious_if_it_does_not_show_the_true_class(rating, expected):
    assert triples(error(really_knows=marking(marked("Plants", rating=rating)))) == expected


def test_an_indispensable_concept_is_not_spurious():
    should = marking(marked("cooker", rating=5, indispensable=True))
    assert not triples(error(should_know=should, really_knows=marking(marked("stove"))))


def test_a_right_prediction_gives_no_triple():
    assert not triples(error(true_class="garden", really_knows=marking(marked("plant"))))


def test_an_error_of_no_known_class_still_gives_its_spurious_concept():
    case = error(true_class=None, really_knows=marking(marked("plant")))
    assert triples(case) == {"⟨none of these, (+)plant, garden⟩"}


def test_a_needed_concept_in_the_cold_is_missed():
    case = error(should_know=marking(STOVE), really_knows=marking(), heat=heat_on(LEFT))
    assert triples(case) == {"⟨kitchen, (−)stove, garden⟩"}


@pytest.mark.parametrize(
    ("really", "heat"),
    [
        (marking(marked("hob", LEFT, 19)), heat_on(LEFT)),
        (marking(marked("black thing", RIGHT, 19)), heat_on(LEFT)),
        (marking(), heat_on(RIGHT)),
    ],
    ids=["marked by name", "marked by box", "warm"],
)
def test_a_concept_that_was_looked_at_is_not_missed(really, heat):
    assert not triples(error(should_know=marking(STOVE), really_knows=really, heat=heat))


def test_high_ratings_stand_in_for_ticks_only_when_nothing_is_ticked():
    sink, cup = marked("sink", RIGHT, 15), marked("cup", RIGHT, 14)
    unticked = error(should_know=marking(sink, cup), heat=heat_on(LEFT))
    ticked = error(should_know=marking(sink, STOVE), heat=heat_on(LEFT))
    assert triples(unticked) == {"⟨kitchen, (−)sink, garden⟩"}
    assert triples(ticked) == {"⟨kitchen, (−)stove, garden⟩"}


def test_without_heat_maps_nothing_is_claimed_about_attention():
    case = error(should_know=marking(STOVE, marked("plant")))
    spots = explain([case], pool_of_errors(2)).blind_spots
    assert {spot.title for spot in spots} == {
        "With the plant in view, the classifier wrongly says “garden”",
        "Despite the stove, the classifier fails to say “kitchen”",
    }
    assert {spot.row()["basis"] for spot in spots} == {"presence"}


def test_variants_have_their_own_triples_under_one_blind_spot():
    woman, chair = marked("tall woman"), marked("chair", RIGHT, 18)
    really = marking(woman, chair, relations=[MarkedRelation(0, "on top of", 1, rating=2)])
    cases = [error(item, really_knows=really) for item in range(2)]
    (spot,) = explain(cases, pool_of_errors(2)).blind_spots
    assert str(spot.cause.concept) == "person"
    variants = {str(triple.cause.concept) for triple in spot.triples}
    assert variants == {"person", "woman", "tall woman", "woman on chair"}


def test_a_blind_spot_spans_true_classes_and_counts_each_picture_once():
    really = marking(marked("plant"), marked("plant", RIGHT))
    cases = [error(0, really_knows=really), error(1, "office", really_knows=really)]
    explanation = explain(cases, pool_of_errors(2))
    assert concepts(explanation) == [("plant", 2)]
    assert [triple.true_class for triple in explanation.triples] == ["kitchen", "office"]


def test_what_people_agree_on_ranks_first():
    really = marking(marked("apple", votes=1), marked("zebra", votes=3), people=3)
    explanation = explain([error(i, really_knows=really) for i in range(2)], pool_of_errors(2))
    assert concepts(explanation) == [("zebra", 2), ("apple", 2)]


def test_one_persons_answer_has_no_agreement():
    [spot] = explain(looking_at("plant", "plant"), pool_of_errors(10)).blind_spots
    assert spot.evidence.agreement is None


def test_a_lone_error_is_a_triple_but_no_blind_spot_beside_better_ones():
    explanation = explain(looking_at("plant", "plant", "vase"), pool_of_errors(3))
    assert concepts(explanation) == [("plant", 2)]
    assert len(explanation.triples) == 2


def test_merges_and_splits_regroup_the_same_answers():
    cases, pool = looking_at("sofa", "sofa", "couch", "couch", "bench"), pool_of_errors(5)
    merged, split = Vocabulary(merges={"bench": "sofa"}), Vocabulary(splits=("sofa",))
    assert concepts(explain(cases, pool)) == [("couch", 4)]
    assert concepts(explain(cases, pool, None, merged)) == [("couch", 5)]
    assert concepts(explain(cases, pool, None, split)) == [("couch", 2), ("sofa", 2)]


def test_flagged_items_join_the_nearest_blind_spot_unless_far_or_otherwise_predicted():
    angles = np.radians([0, 10, 60, 70, 5, 65, 66, 180, 5, 5])
    pool = pool_of_errors(10, np.column_stack([np.cos(angles), np.sin(angles)]))
    pool.error_probability[4:] = 0.75
    pool.flagged[8] = False
    pool.predicted[9] = 2
    explanation = explain(looking_at("plant", "plant", "vase", "vase"), pool)
    assert list(explanation.blind_spot_ids) == [1, 1, 2, 2, 1, 2, 2, 0, 0, 0]
    assert [spot.estimated_size for spot in explanation.blind_spots] == [2.75, 3.5]


def test_rows_have_the_published_columns():
    explanation = explain(looking_at("plant"), pool_of_errors(1))
    spot, triple = explanation.blind_spots[0].row(), explanation.triples[0].row()
    assert tuple(spot) == BLIND_SPOT_COLUMNS
    assert tuple(triple) == TRIPLE_COLUMNS
    assert list(spot.values())[2:8] == ["spurious", "plant", "garden", 1, 1.0, "suggested"]
    assert list(triple.values())[:5] == ["kitchen", "spurious", "plant", "garden", 1]
