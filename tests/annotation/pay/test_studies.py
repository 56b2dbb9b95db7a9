from datetime import timedelta

import pytest
from django.utils import timezone

from annotation import crowds, leases
from annotation.models import Crowd, Ending, Funding, Slot, Study, Task
from annotation.pay import costs, studies
from annotation.platforms import prolific_api
from discovery.errors import InputError

from ..helpers import fresh, pose, visit, walk_to_questions
from .conftest import Scene


def test_a_draft_spends_nothing_and_carries_the_terms(drafted):
    assert drafted.sync() is False
    remote = drafted.remote
    assert (remote["status"], remote["total_available_places"], remote["reward"]) == (
        "UNPUBLISHED",
        2,
        45,
    )
    assert remote["filters"][0]["selected_range"] == {"lower": 90, "upper": 100}
    assert costs.committed(drafted.funding) == 0


def test_a_draft_whose_reply_was_lost_is_found_and_not_made_twice(drafted, prolific):
    prolific.faults["create_study"] = ["drop"]
    assert drafted.sync()
    assert "did not answer" in drafted.study.failure
    drafted.sync()
    assert list(prolific.studies) == [drafted.study.external_id]
    assert drafted.study.failure == ""


def test_publishing_needs_the_true_total_and_room_under_the_cap(drafted):
    assert studies.price(drafted.funding) == 120
    with pytest.raises(InputError, match="has changed"):
        studies.publish(drafted.funding, confirmed_total=119)
    Funding.objects.update(cap=119)
    with pytest.raises(InputError, match=r"£1\.20 in all"):
        drafted.publish()
    assert drafted.study.wanted == Study.Wanted.DRAFT


def test_pay_under_the_minimum_is_refused(drafted):
    drafted.funding.hourly_pay = 599
    with pytest.raises(InputError, match="minimum"):
        studies.draft(drafted.funding, drafted.left(), str)


def test_a_draft_edited_on_prolific_goes_live_as_it_was_confirmed(drafted):
    drafted.sync()
    drafted.remote["reward"] = 5_000
    drafted.publish()
    assert (drafted.remote["status"], drafted.remote["reward"]) == ("ACTIVE", 45)


@pytest.mark.parametrize("fault", ["down", "garbage", "slow", "refuse", "drop"])
@pytest.mark.parametrize("endpoint", ["get_study", "move_study"])
def test_trouble_at_prolific_is_shown_and_the_next_try_works(
    drafted, prolific, monkeypatch, endpoint, fault
):
    prolific.faults[endpoint] = [fault]
    with monkeypatch.context() as patch:
        patch.setattr(prolific_api, "TIMEOUT_SECONDS", 0.2 if fault == "slow" else 10)
        drafted.publish()
    # What a transition's reply says is never relied on.
    assert drafted.study.failure or (endpoint, fault) == ("move_study", "garbage")
    drafted.sync()
    assert (drafted.study.status, drafted.study.failure) == ("ACTIVE", "")


def test_a_wrong_token_is_reported_without_being_shown(drafted, settings):
    settings.PROLIFIC_TOKEN = "another-secret"
    drafted.sync()
    assert "401" in drafted.study.failure
    assert "another-secret" not in drafted.study.failure


def test_a_study_follows_its_researcher_and_its_campaign(live):
    def status_after(action, *arguments):
        action(*arguments)
        live.sync()
        return live.remote["status"]

    assert status_after(studies.pause, live.study) == "PAUSED"
    assert status_after(studies.resume, live.study) == "ACTIVE"
    assert status_after(crowds.set_state, live.crowd, Crowd.State.PAUSED) == "PAUSED"
    assert status_after(crowds.set_state, live.crowd, Crowd.State.OPEN) == "ACTIVE"
    with pytest.raises(InputError, match="live"):
        studies.check_can_delete(live.crowd)
    assert status_after(crowds.set_state, live.crowd, Crowd.State.FINISHED) == "AWAITING REVIEW"
    assert costs.committed(live.funding) == 0
    studies.check_can_delete(live.crowd)


@pytest.mark.parametrize("status", ["PAUSED", "SOMETHING NEW"])
def test_a_status_that_came_from_prolifics_side_is_left_alone(live, status):
    live.remote["status"] = status
    live.sync()
    assert (live.study.status, live.study.failure) == (status, "")


def test_concept_studies_wait_for_their_questions_and_keep_each_others_people_out(live, prolific):
    tasks = [Task.SHOULD_KNOW, Task.REALLY_KNOWS]
    studies.draft(live.funding, dict.fromkeys(tasks, 50), str)
    live.publish()
    _, should, really = prolific.studies.values()
    for task in tasks:
        pose(live.crowd, range(4), task)
    live.sync()
    assert (should["status"], should["total_available_places"]) == ("UNPUBLISHED", 13)
    crowds.set_coming(live.crowd, [])
    live.sync()
    assert (should["status"], should["total_available_places"]) == ("ACTIVE", 2)
    assert really["filters"][1]["selected_values"] == [should["id"]]


def test_someone_who_returns_the_study_gives_up_their_questions(live, prolific):
    place, ann = live.arrive("ann")
    leases.lease(walk_to_questions(ann))
    prolific.submissions[place["SESSION_ID"]]["status"] = "RETURNED"
    live.sync()
    assert live.crowd.slots.filter(state=Slot.State.OPEN).count() == 6
    assert fresh(ann).ending == Ending.LEFT
    assert live.remote["total_available_places"] == 2


def test_places_are_added_for_unanswered_questions_but_never_past_the_cap(live):
    pose(live.crowd, range(6, 30))
    Funding.objects.update(cap=200)
    live.work("ann")
    live.sync()
    assert live.study.places == 2
    live.work("bob")
    live.sync()
    assert (live.remote["status"], live.remote["total_available_places"]) == ("ACTIVE", 3)
    live.work("cy")
    live.sync()
    assert (live.remote["total_available_places"], live.study.short_of_money) == (3, True)
    assert costs.committed(live.funding) == 180


def test_places_and_spending_do_not_rise_as_people_arrive_at_a_full_campaign(live):
    live.work("ann")
    live.work("bob")
    live.remote["status"] = "ACTIVE"
    for _ in range(3):
        live.sync()
    assert (live.remote["status"], live.remote["total_available_places"]) == ("PAUSED", 2)
    assert costs.committed(live.funding) == 120


@pytest.mark.parametrize("count", [0, 100, 101, 200])
def test_every_page_of_submissions_is_read(live, prolific, count):
    live.remote["total_available_places"] = 500
    for number in range(count):
        prolific.accept(live.study.external_id, f"person {number}")
    live.sync()
    assert (live.study.submissions.count(), live.study.failure) == (count, "")


@pytest.mark.parametrize("fault", ["down", "drop"])
def test_a_study_is_stopped_even_while_its_submissions_cannot_be_listed(live, prolific, fault):
    prolific.faults["list_submissions"] = [fault]
    studies.stop(live.study)
    live.sync()
    assert live.remote["status"] == "AWAITING REVIEW"


def test_an_older_studys_failure_does_not_keep_a_later_one_from_stopping(live, prolific):
    studies.draft(live.funding, {Task.SHOULD_KNOW: 5}, str)
    live.sync()
    later = live.funding.studies.latest("pk")
    prolific.studies[later.external_id]["status"] = "ACTIVE"
    studies.stop(later)
    prolific.faults["get_study"] = ["down"]
    live.sync()
    assert live.study.failure
    assert prolific.studies[later.external_id]["status"] == "AWAITING REVIEW"


def test_a_stopped_study_that_is_still_being_published_keeps_its_places_committed(live):
    live.remote["status"] = "PUBLISHING"
    studies.stop(live.study)
    live.sync()
    assert costs.committed(live.funding) == 120


def test_without_a_token_a_campaign_is_kept_while_someone_is_at_work(db, prolific, settings):
    settings.PROLIFIC_TOKEN = ""
    scene = Scene(prolific)
    visit(scene.crowd, link=scene.study.link, PROLIFIC_PID="ann", SESSION_ID="first")
    with pytest.raises(InputError, match="at work"):
        studies.check_can_delete(scene.crowd)
    scene.crowd.participants.update(active_at=timezone.now() - timedelta(hours=2))
    studies.check_can_delete(scene.crowd)
