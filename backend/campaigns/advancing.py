"""The job that moves a campaign on. It derives everything from what is stored, so it can run at
any moment and any number of times."""

from datetime import timedelta

from annotation import crowds, quality
from annotation.models import Crowd, Task
from backend.campaigns import control, jobs, oracle
from backend.campaigns.explain import posing, testing
from backend.campaigns.find import queue
from backend.campaigns.models import Campaign
from backend.campaigns.plan import NO_OPINION
from backend.campaigns.state import State, is_prepared
from backend.jobs.running import Claim

# Results share a worker with the search, and take about a second for every 20,000 items.
LEAST_RESULTS_DELAY = timedelta(seconds=2)
RESULTS_DELAY_AN_ITEM = timedelta(microseconds=500)
LOOK_AGAIN = timedelta(seconds=20)


def advance(claim: Claim, *, campaign: int) -> None:
    found = (
        Campaign.objects.select_related("crowd", "classifier__dataset").filter(pk=campaign).first()
    )
    if found and found.is_tiebreak:
        with claim.finishing():
            jobs.soon(jobs.ADVANCE_TIEBREAK, campaign)
        return
    if found is None or not is_prepared(found):
        return
    quality.refit(found.crowd)
    state = State(found)
    if found.stage == Campaign.Stage.PREPARING:
        oracle.offer_gold(state)
    ranking = queue.rank(state)
    with claim.finishing():
        control.lock(found)
        finding = queue.apply(state, ranking)
        explaining = posing.advance(state, may_choose=not finding)
        if finding:
            stage = Campaign.Stage.FIND
        elif explaining:
            stage = Campaign.Stage.EXPLAIN
        elif testing.advance(state):
            stage = Campaign.Stage.TESTING
        else:
            stage = Campaign.Stage.FINISHED
        _inform_crowd(state, stage)

        reopened = found.stage == Campaign.Stage.FINISHED != stage
        if reopened and state.plan.second_opinion != NO_OPINION:
            jobs.soon(jobs.CONSULT, campaign)

        delay = max(LEAST_RESULTS_DELAY, len(state.pool) * RESULTS_DELAY_AN_ITEM)
        if stage != found.stage or stage == Campaign.Stage.FINISHED:
            Campaign.objects.filter(pk=campaign).update(stage=stage)
            delay = timedelta()
        jobs.soon(jobs.SUMMARISE, campaign, delay)
    if found.simulation is None and any(crowds.active_count(found.crowd, task) for task in Task):
        # A server that dies between storing an answer and announcing it must not stall us.
        jobs.soon(jobs.ADVANCE, campaign, LOOK_AGAIN)


def _inform_crowd(state: State, stage: Campaign.Stage) -> None:
    """People wait, and are paid for it, only while more questions really are on their way."""
    campaign, crowd = state.campaign, state.campaign.crowd
    coming = []
    if stage == Campaign.Stage.FIND:
        asked = campaign.queries.count()
        spent = asked >= state.plan.search.budget or asked == len(state.answered)
        coming = [task for task in crowd.tasks if task != Task.ORACLE or not spent]
    elif stage == Campaign.Stage.EXPLAIN:
        coming = posing.coming(state)
    if coming != crowd.coming:
        crowds.set_coming(crowd, coming)
    asking = stage in (Campaign.Stage.FIND, Campaign.Stage.EXPLAIN)
    if asking == (crowd.state == Crowd.State.FINISHED):
        crowds.set_state(crowd, Crowd.State.OPEN if asking else Crowd.State.FINISHED)
