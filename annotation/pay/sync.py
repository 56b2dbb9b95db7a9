"""Reads studies from Prolific, and makes them what the researcher and the work call for."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from annotation import path
from annotation.models import Crowd, Funding, Slot, Study, Submission, Task
from annotation.pay import bonuses, costs, decisions, listing, studies
from annotation.platforms.prolific_api import Prolific, ProlificError, ProlificSilence
from discovery.errors import InputError

Wanted = Study.Wanted


def sync(funding: Funding, questions: Mapping[str, int], check_url: Callable[[str], None]) -> bool:
    """Returns whether to come back later. A failure is stored on its study, for the pages.

    `questions` is how many each task has left. `check_url` raises InputError if participants
    could not reach a URL, and is called before anything that would send them.
    """
    ours = funding.studies.filter(by_hand=False).select_related("link").order_by("pk")
    for study in ours:
        failures: list[str] = []
        try:
            with _noting(failures), Prolific() as prolific:
                _create(prolific, study)
                if study.external_id:
                    _read(prolific, study)
                    # No step's failure may keep a study from stopping, or people from their pay.
                    with _noting(failures):
                        _halt(prolific, study)
                    with _noting(failures):
                        _read_submissions(prolific, study)
                        _advance(prolific, study, questions.get(study.task, 0), check_url)
                    with _noting(failures):
                        decisions.send(prolific, study)
                    bonuses.send(prolific, study)
        except ProlificSilence as error:
            # Waiting out a timeout for each study would hold up the search, which shares a worker.
            _store(study, failure=" ".join([*failures, str(error)]))
            break
        _store(study, failure=" ".join(dict.fromkeys(failures)))
        if not failures:
            _store(study, synced_at=timezone.now())
    return any(study.failure or studies.is_unfinished(study) for study in ours.all())


@contextmanager
def _noting(failures: list[str]) -> Iterator[None]:
    try:
        yield
    except ProlificSilence:
        raise
    except (ProlificError, InputError) as error:
        failures.append(str(error))


def _create(prolific: Prolific, study: Study) -> None:
    if not study.external_id and study.wanted != Wanted.STOPPED:
        # An earlier attempt may have made the draft and lost the reply.
        found = prolific.find_study(study.internal_name)
        _store(study, external_id=found or prolific.create_study(listing.fields(study)))


def _read(prolific: Prolific, study: Study) -> None:
    remote = prolific.study(study.external_id)
    _store(study, status=remote.status)
    if remote.status != "UNPUBLISHED":
        # What was done on Prolific's own site counts against the cap too.
        Study.objects.filter(pk=study.pk, wanted=Wanted.DRAFT).update(wanted=Wanted.RUNNING)
        _store(study, reward=round(remote.reward), places=round(remote.total_available_places))
    study.refresh_from_db(fields=["wanted", "paused_here"])


def _read_submissions(prolific: Prolific, study: Study) -> None:
    if study.status == "UNPUBLISHED":
        return
    known = dict(study.submissions.values_list("external_id", "status"))
    for remote in prolific.submissions(study.external_id):
        if known.get(remote.id) == remote.status:
            continue
        with transaction.atomic():
            submission = study.submissions.get_or_create(external_id=remote.id)[0]
            if remote.status not in (*Submission.AT_WORK, "UNKNOWN") and submission.participant:
                path.leave(submission.participant, study.link)
            study.submissions.filter(pk=submission.pk).update(status=remote.status)


def _halt(prolific: Prolific, study: Study) -> None:
    """Stops or pauses a study that should take no more people."""
    crowd = Crowd.objects.get(pk=study.funding_id)
    if crowd.state == Crowd.State.FINISHED and study.wanted != Wanted.DRAFT:
        studies.stop(study)
        study.wanted = Wanted.STOPPED
    if study.wanted == Wanted.STOPPED and study.status in ("ACTIVE", "PAUSED"):
        prolific.transition(study.external_id, "STOP")
    elif study.status == "ACTIVE" and not _should_run(study):
        _store(study, paused_here=True)
        prolific.transition(study.external_id, "PAUSE")
    else:
        return
    _read(prolific, study)


def _advance(
    prolific: Prolific, study: Study, questions: int, check_url: Callable[[str], None]
) -> None:
    """Publishes, resumes or adds places. Needs the submissions to be up to date."""
    if not _should_run(study):
        return
    open_slots = study.funding.crowd.slots.filter(task=study.task, state=Slot.State.OPEN)
    if study.status == "UNPUBLISHED":
        check_url(study.url)
        _publish(prolific, study, questions)
    elif study.status == "PAUSED" and study.paused_here:
        check_url(study.url)
        prolific.transition(study.external_id, "START")
    elif study.status == "ACTIVE" and study.paused_here:
        _store(study, paused_here=False)
    elif study.status != "PAUSED" and open_slots.exists() and _is_used_up(study):
        check_url(study.url)
        _add_places(prolific, study, questions)
    else:
        return
    _read(prolific, study)


def _should_run(study: Study) -> bool:
    crowd = Crowd.objects.get(pk=study.funding_id)
    # Places fill within minutes, so a concept study waits until all its questions are ready.
    if study.task != Task.ORACLE and study.task in crowd.coming:
        return False
    work = crowd.slots.filter(task=study.task, state__in=[Slot.State.OPEN, Slot.State.LEASED])
    return study.wanted == Wanted.RUNNING and crowd.state == Crowd.State.OPEN and work.exists()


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
