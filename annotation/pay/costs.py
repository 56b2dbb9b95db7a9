"""What a campaign will cost, what it has committed, and whether people are paid enough."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from statistics import median

from django.db.models import Sum

from annotation.checks import ATTENTION_AT
from annotation.models import Bonus, Crowd, Ending, Funding, Study, Submission, Task
from annotation.models.pay import LEAST_HOURLY_PAY
from discovery.errors import InputError

# Assumptions, not measurements. The review page shows the real median once people have finished.
SECONDS_AN_ANSWER: dict[str, int] = {Task.ORACLE: 5, Task.SHOULD_KNOW: 60, Task.REALLY_KNOWS: 60}
MINUTES_TO_LEARN = 2
ADAPTIVE_ANSWERS = 2.75
# The search learns between batches, so more people at once would find less.
MOST_AT_ONCE = 20


@dataclass(frozen=True)
class Offer:
    task: str
    places: int
    minutes: int
    reward: int
    cost: int

    @property
    def elapsed_minutes(self) -> int:
        """If places are taken as soon as they are offered."""
        return self.minutes * (ceil(self.places / MOST_AT_ONCE) if self.task == Task.ORACLE else 1)


@dataclass(frozen=True)
class Shortfall:
    """`top_up`, paid to each person who completed, brings the median up to the minimum."""

    median_minutes: float
    hourly_pay: float
    top_up: int


def estimate(funding: Funding, questions: Mapping[str, int]) -> list[Offer]:
    """A study for each task, given how many questions it has left."""
    offers = []
    for task, count in questions.items():
        seconds = funding.crowd.share(task) * SECONDS_AN_ANSWER[task]
        minutes = MINUTES_TO_LEARN + ceil(seconds / 60)
        reward = ceil(funding.hourly_pay * minutes / 60)
        places = places_for(funding.crowd, task, count * answers_each(funding.crowd, task))
        # Nobody answers a question twice.
        places = max(places, ceil(answers_each(funding.crowd, task)))
        offers.append(Offer(task, places, minutes, reward, funding.with_fee(places * reward)))
    return offers


def answers_each(crowd: Crowd, task: str) -> float:
    if task == Task.ORACLE:
        return crowd.oracle_answers or ADAPTIVE_ANSWERS
    return crowd.concept_answers


def places_for(crowd: Crowd, task: str, answers: float) -> int:
    checks = len(ATTENTION_AT) if task == Task.ORACLE else 0
    return ceil(answers / max(crowd.share(task) - checks, 1))


def committed(funding: Funding) -> int:
    """The most that Prolific can charge for what has been confirmed so far, with its fee."""
    total = _bonuses(funding, [state for state in Bonus.State if state != Bonus.State.FAILED])
    for study in funding.studies.exclude(wanted=Study.Wanted.DRAFT):
        closed = study.wanted == Study.Wanted.STOPPED and study.status not in Study.LIVE
        taken = study.submissions.exclude(status__in=Submission.GONE).count()
        # Their places have gone to others, so these come on top.
        late = study.submissions.filter(
            status=Submission.TIMED_OUT, decision=Submission.Decision.APPROVE
        ).count()
        total += study.reward * (late + (taken if closed else max(study.places, taken)))
    return funding.with_fee(total)


def spent(funding: Funding) -> int:
    approved = Submission.objects.filter(study__funding=funding, status="APPROVED")
    rewards = approved.aggregate(total=Sum("study__reward", default=0))["total"]
    return funding.with_fee(rewards + _bonuses(funding, [Bonus.State.SENT, Bonus.State.PAID]))


def summary(crowd: Crowd) -> dict[str, str | float] | None:
    """For the result files, in pounds or dollars. None unless Prolific is used."""
    if funding := Funding.objects.filter(crowd=crowd, studies__by_hand=False).first():
        amounts = {"spent": spent(funding) / 100, "committed": committed(funding) / 100}
        return {"currency": funding.currency, **amounts}
    return None


def check_cap(funding: Funding) -> None:
    """Call this last in a transaction that holds the funding's lock, so that a breach undoes it."""
    if (total := committed(funding)) > funding.cap:
        raise InputError(
            f"That would commit {funding.money(total)} in all, "
            f"and the spending cap is {funding.money(funding.cap)}."
        )


def shortfall(study: Study) -> Shortfall | None:
    """None until someone has completed."""
    completed = study.submissions.filter(ending=Ending.COMPLETED)
    times = [minutes for submission in completed if (minutes := submission.minutes)]
    if not times:
        return None
    middle = median(times)
    fair = ceil(LEAST_HOURLY_PAY[study.funding.currency] * middle / 60)
    return Shortfall(middle, study.reward * 60 / middle, max(fair - study.reward, 0))


def _bonuses(funding: Funding, states: list[Bonus.State]) -> int:
    bonuses = Bonus.objects.filter(submission__study__funding=funding, state__in=states)
    return int(bonuses.aggregate(total=Sum("amount", default=0))["total"])
