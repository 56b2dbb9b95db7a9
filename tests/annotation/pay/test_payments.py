from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from annotation import corrections
from annotation.models import Bonus, Funding, Submission
from annotation.pay import bonuses, costs, decisions, studies
from discovery.errors import InputError

from ..helpers import at_once
from .conftest import Scene


def grant(scene, amount, key="form"):
    bonuses.grant(scene.study, dict.fromkeys(Submission.objects.all(), amount), key=key)


def settle(scene):
    for _ in range(3):
        scene.sync()
        scene.prolific.catch_up()


def states():
    return list(Bonus.objects.order_by("pk").values_list("state", flat=True))


def test_bulk_approval_goes_by_our_records_and_not_by_the_code(live, prolific):
    honest = live.work("ann")
    cheat = prolific.accept(live.study.external_id, "bob")
    prolific.finish(cheat, honest["entered_code"])
    live.sync()
    assert decisions.decide(decisions.approvable(live.study), "approve") == 1
    live.sync()
    assert costs.spent(live.funding) == 0
    settle(live)
    assert [each["status"] for each in prolific.submissions.values()] == [
        "APPROVED",
        "AWAITING REVIEW",
    ]
    assert costs.spent(live.funding) == 60


def test_an_approval_waits_until_the_person_has_submitted(live, prolific):
    place, _ = live.arrive("ann")
    live.sync()
    decisions.decide(Submission.objects.all(), "approve")
    settle(live)
    assert (Submission.objects.get().status, live.study.failure) == ("ACTIVE", "")
    prolific.finish(place, "code")
    settle(live)
    assert Submission.objects.get().status == "APPROVED"


def test_someone_who_completed_but_timed_out_is_approved_without_holding_up_the_rest(
    live, prolific
):
    late, prompt = live.work("ann"), live.work("bob")
    late["status"] = "TIMED-OUT"
    live.sync()
    prolific.faults["move_submission"] = ["refuse"]
    decisions.decide(decisions.approvable(live.study), "approve")
    settle(live)
    assert prompt["status"] == "APPROVED"
    assert "refused" in decisions.approvable(live.study).get().failure
    decisions.decide(decisions.approvable(live.study), "approve")
    settle(live)
    assert late["status"] == "APPROVED"


def test_a_return_is_asked_for_once_and_a_rejection_needs_its_reasons(live, prolific):
    remote = live.work("ann")
    live.sync()
    decisions.decide(Submission.objects.all(), "request_return", "You skipped the task.")
    settle(live)
    assert prolific.calls.count("request_return") == 1
    with pytest.raises(InputError, match="100 characters"):
        decisions.decide(Submission.objects.all(), "reject", "Bad.", "LOW_EFFORT")
    decisions.decide(Submission.objects.all(), "reject", "Both checks failed. " * 6, "FAILED_CHECK")
    settle(live)
    assert remote["status"] == "REJECTED"


def test_a_bonus_whose_reply_is_dropped_is_paid_once(live, prolific):
    remote = live.work("ann")
    grant(live, 150)
    prolific.faults["pay_bonuses"] = ["drop"]
    live.sync()
    live.sync()
    assert states() == ["unknown"]
    settle(live)
    assert (remote["bonus_payments"], states()) == ([150], ["paid"])


def test_a_bonus_that_never_arrived_is_not_taken_for_an_earlier_one(live, prolific):
    remote = live.work("ann")
    remote["bonus_payments"].append(150)
    grant(live, 150)
    prolific.faults["pay_bonuses"] = ["down"]
    settle(live)
    bonuses.write_off(Bonus.objects.get())
    assert states() == ["unknown"]
    Bonus.objects.update(sent_at=timezone.now() - timedelta(hours=2))
    bonuses.write_off(Bonus.objects.get())
    grant(live, 150, key="again")
    settle(live)
    assert (remote["bonus_payments"], states()) == ([150, 150], ["failed", "paid"])


def test_two_workers_with_the_same_job_pay_once(transactional_db, prolific):
    scene = Scene(prolific)
    scene.publish()
    remote = scene.work("ann")
    grant(scene, 105)
    at_once(lambda _: scene.sync(), range(3))
    settle(scene)
    assert remote["bonus_payments"] == [105]


def test_a_form_sent_twice_pays_once_and_two_bonuses_both_arrive(live):
    remote = live.work("ann")
    for key in ["first", "first", "second"]:
        grant(live, 50, key)
    settle(live)
    assert (remote["bonus_payments"], states()) == ([50, 50], ["paid", "paid"])


def test_a_batch_that_prolific_totals_differently_is_not_paid(live, prolific):
    live.work("ann")
    grant(live, 150)
    prolific.bonus_scale = 10_000
    settle(live)
    assert "pay_bonuses" not in prolific.calls
    assert Bonus.objects.get().failure == "Prolific made £1.50 into £150.00."


def test_a_bonus_past_the_cap_is_refused(live):
    live.work("ann")
    Funding.objects.update(cap=200)
    with pytest.raises(InputError, match="cap"):
        grant(live, 100)
    assert states() == []


def test_slow_work_is_topped_up_to_the_minimum_once(live):
    remote = live.work("ann")
    assert bonuses.top_ups(live.study) == {}
    Submission.objects.update(entered_at=F("ended_at") - timedelta(minutes=9))
    assert costs.shortfall(live.study).hourly_pay == 300
    for key in ["one tab", "another"]:
        bonuses.top_up(live.study, confirmed_total=45, key=key)
    settle(live)
    assert remote["bonus_payments"] == [45]


def test_an_erased_person_can_still_be_paid(live):
    remote = live.work("ann")
    corrections.erase(live.crowd.participants.get())
    live.sync()
    decisions.decide(decisions.approvable(live.study), "approve")
    settle(live)
    assert remote["status"] == "APPROVED"
    assert not live.crowd.participants.exists()


def test_approving_someone_who_timed_out_needs_room_under_the_cap(live):
    live.work("ann")["status"] = "TIMED-OUT"
    live.sync()
    Funding.objects.update(cap=120)
    with pytest.raises(InputError, match="cap"):
        decisions.decide(decisions.approvable(live.study), "approve")
    Funding.objects.update(cap=180)
    assert decisions.decide(decisions.approvable(live.study), "approve") == 1
    assert costs.committed(live.funding) == 180


def test_timing_out_after_being_approved_does_not_get_round_the_cap(live):
    place, _ = live.arrive("ann")
    live.sync()
    Funding.objects.update(cap=120)
    decisions.decide(Submission.objects.all(), "approve")
    live.prolific.submissions[place["SESSION_ID"]]["status"] = "TIMED-OUT"
    settle(live)
    assert Submission.objects.get().status == "TIMED-OUT"
    assert "cap" in Submission.objects.get().failure


def test_a_campaign_is_kept_while_a_late_finisher_is_undecided(live):
    live.work("ann")["status"] = "TIMED-OUT"
    studies.stop(live.study)
    live.sync()
    with pytest.raises(InputError, match="outstanding"):
        studies.check_can_delete(live.crowd)
    decisions.decide(decisions.approvable(live.study), "approve")
    settle(live)
    studies.check_can_delete(live.crowd)


@pytest.mark.parametrize("status", [401, 429])
@pytest.mark.parametrize("endpoint", ["move_submission", "prepare_bonuses", "pay_bonuses"])
def test_pay_stays_queued_while_the_token_or_the_rate_is_refused(live, prolific, endpoint, status):
    remote = live.work("ann")
    remote["status"] = "TIMED-OUT"
    live.sync()
    decisions.decide(decisions.approvable(live.study), "approve")
    grant(live, 50)
    prolific.faults[endpoint] = [status]
    live.sync()
    assert str(status) in live.study.failure
    settle(live)
    assert (remote["status"], remote["bonus_payments"]) == ("APPROVED", [50])


def test_a_refused_bulk_approval_does_not_hold_up_bonuses(live, prolific):
    remote = live.work("ann")
    live.sync()
    decisions.decide(decisions.approvable(live.study), "approve")
    grant(live, 50)
    prolific.faults["bulk_approve"] = ["refuse"] * 9
    settle(live)
    assert remote["bonus_payments"] == [50]
