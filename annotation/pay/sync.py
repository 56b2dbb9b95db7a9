"""Reads studies from Prolific, and makes them what the researcher and the work call for."""

from collections.abc import Callable, Mapping

from django.db import transaction
from django.utils import timezone

from annotation import path
from annotation.models import Crowd, Funding, Slot, Study, Submission, Task
from annotation.pay import bonuses, costs, decisions, listing, studies
from annotation.platforms.prolific_api import Prolific, ProlificError, ProlificRefusal, RemoteStudy
from discovery.errors import InputError

Wanted = Study.Wanted


def sync(funding: Funding, questions: Mapping[str, int], check_url: Callable[[str], None]) -> bool:
    """Returns whether to come back later. A failure is stored on its study, for the pages.

    `questions` is how many each task has left. `check_url` raises InputError if participants
    could not reach a URL, and is called before anything that would send them.
    """
    ours = funding.studies.filter(by_hand=False).select_related("link").order_by("pk")
    for study in ours:
        try:
            with Prolific() as prolific:
                _sync(prolific, study, questions.get(study.task, 0), check_url)
        except (ProlificRefusal, InputError) as error:
            _store(study, failure=str(error))
        except ProlificError as error:
            # Waiting out a timeout for each study would hold up the search, which shares a worker.
            _store(study, failure=str(error))
            break
        else:
            _store(study, failure="", synced_at=timezone.now())
    return any(study.failure or studies.is_unfinished(study) for study in ours.all())


def _sync(
    prolific: Prolific, study: Study, questions: int, check_url: Callable[[str], None]
) -> None:
    if not study.external_id:
        if study.wanted == Wanted.STOPPED:
            return
        # An earlier attempt may have made the draft and lost the reply.
        found = prolific.find_study(study.internal_name)
        _store(study, external_id=found or prolific.create_study(listing.fields(study)))
    remote = _read(prolific, study)
    if remote.status != "UNPUBLISHED":
        _read_submissions(prolific, study)
    try:
        _steer(prolific, study, remote, questions, check_url)
    finally:
        # People are paid even while the study itself cannot go on.
        decisions.send(prolific, study)
        bonuses.send(prolific, study)


def _read(prolific: Prolific, study: Study) -> RemoteStudy:
    remote = prolific.study(study.external_id)
    _store(study, status=remote.status)
    if remote.status != "UNPUBLISHED":
        # What was done on Prolific's own site counts against the cap too.
        Study.objects.filter(pk=study.pk, wanted=Wanted.DRAFT).update(wanted=Wanted.RUNNING)
        _store(study, reward=round(remote.reward), places=round(remote.total_available_places))
    study.refresh_from_db(fields=["wanted", "paused_here"])
    return remote


def _read_submissions(prolific: Prolific, study: Study) -> None:
    known = dict(study.submissions.values_list("external_id", "status"))
    for remote in prolific.submissions(study.external_id):
        if known.get(remote.id) == remote.status:
            continue
        with transaction.atomic():
            submission = study.submissions.get_or_create(external_id=remote.id)[0]
            if remote.status not in (*Submission.AT_WORK, "UNKNOWN") and submission.participant:
                path.leave(submission.participant, study.link)
            study.submissions.filter(pk=submission.pk).update(status=remote.status)


def _steer(
    prolific: Prolific,
    study: Study,
    remote: RemoteStudy,
    questions: int,
    check_url: Callable[[str], None],
) -> None:
    crowd = Crowd.objects.get(pk=study.funding_id)
    if crowd.state == Crowd.State.FINISHED and study.wanted != Wanted.DRAFT:
        studies.stop(study)
        study.wanted = Wanted.STOPPED
    slots = crowd.slots.filter(task=study.task)
    open_slots = slots.filter(state=Slot.State.OPEN).count()
    has_work = open_slots or slots.filter(state=Slot.State.LEASED).exists()
    # Places fill within minutes, so a concept study waits until all its questions are ready.
    if study.task != Task.ORACLE and study.task in crowd.coming:
        has_work = False
    run = study.wanted == Wanted.RUNNING and crowd.state == Crowd.State.OPEN and has_work

    if study.wanted == Wanted.STOPPED and remote.status in ("ACTIVE", "PAUSED"):
        prolific.transition(study.external_id, "STOP")
    elif not run and remote.status == "ACTIVE":
        _pause(prolific, study)
    elif not run:
        return
    elif remote.status == "UNPUBLISHED":
        check_url(study.url)
        _publish(prolific, study, questions)
    elif remote.status == "PAUSED" and study.paused_here:
        check_url(study.url)
        prolific.transition(study.external_id, "START")
    elif remote.status == "ACTIVE" and study.paused_here:
        _store(study, paused_here=False)
    elif open_slots and remote.status != "PAUSED" and _is_used_up(study):
        check_url(study.url)
        _add_places(prolific, study, questions)
    else:
        return
    _read(prolific, study)


def _pause(prolific: Prolific, study: Study) -> None:
    _store(study, paused_here=True)
    prolific.transition(study.external_id, "PAUSE")


def _publish(prolific: Prolific, study: Study, questions: int) -> None:
    # Find may have turned up fewer errors to explain than were budgeted for.
    [offer] = costs.estimate(study.funding, {study.task: questions})
    _store(study, places=min(study.places, offer.places))
    # The draft may have been edited since, here or there. Only what was confirmed goes live.
    prolific.update_study(study.external_id, **listing.fields(study))
    prolific.transition(study.external_id, "PUBLISH")


def _is_used_up(study: Study) -> bool:
    """Prolific itself offers a dropout's place again. More are bought only when all have ended."""
    taken = study.submissions.exclude(status__in=Submission.GONE)
    return (
        taken.count() >= study.places and not taken.filter(status__in=Submission.AT_WORK).exists()
    )


def _add_places(prolific: Prolific, study: Study, questions: int) -> None:
    funding, crowd = study.funding, study.funding.crowd
    begun = crowd.questions.filter(task=study.task, settled=False, answer_count__gt=0).count()
    answers = max(questions - begun, 0) * costs.answers_each(crowd, study.task) + begun
    wanted = max(costs.places_for(crowd, study.task, answers), 1)
    with transaction.atomic():
        funding.lock()
        room = max(funding.cap - costs.committed(funding), 0) // funding.with_fee(study.reward)
        added = min(wanted, room)
        # Counted before they are asked for, in case the reply is lost.
        _store(study, places=study.places + added, short_of_money=not added)
    if added:
        prolific.update_study(study.external_id, total_available_places=study.places)


def _store(study: Study, **changes: object) -> None:
    """Only these fields, since the researcher may be changing others."""
    Study.objects.filter(pk=study.pk).update(**changes)
    for name, value in changes.items():
        setattr(study, name, value)
