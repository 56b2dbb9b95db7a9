"""One URL for the whole path: it shows the step that the server has the participant at."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotation import answers, entry, leases, path
from annotation.errors import InvalidAnswer
from annotation.models import Participant, Step, Task
from annotation.pages import payloads, practice, screens
from annotation.pages.identity import home_of, participant_view
from annotation.pages.payloads import ClassCard, Setup
from annotation.pages.wording import DEFAULTS, words_for


@participant_view
@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        _act(participant, request.POST.get("action", ""), request.POST.get("text", ""))
        return redirect(home_of(participant))
    return _SCREENS[participant.step](request, participant)


def _act(participant: Participant, action: str, text: str) -> None:
    match action:
        case "agree" | "decline":
            path.consent(participant, agreed=action == "agree")
        case "practise":
            path.finish_instructions(participant)
        case "undo":
            answers.undo(participant, text)
        case "finish":
            path.finish_questions(participant)
        case "complete":
            path.finish_questions(participant)
            path.complete(participant, text)
        case "again":
            entry.start_again(participant)
        case _:
            raise InvalidAnswer("action", "there is no such step")


def _consent(request: HttpRequest, participant: Participant) -> HttpResponse:
    return _page(request, participant, "consent", {})


def _instructions(request: HttpRequest, participant: Participant) -> HttpResponse:
    return _page(request, participant, "instructions", _guide(participant, _cards(participant)))


def _practice(request: HttpRequest, participant: Participant) -> HttpResponse:
    # Without the study's own classes, which the practice does not use.
    guide = _guide(participant, [])
    setup = Setup(
        mode="practice",
        task=participant.task,
        heading=DEFAULTS[participant.task].heading,
        classes=practice.CLASSES,
        home=home_of(participant),
        token=participant.token,
        turn=payloads.rehearsed(practice.questions(participant.task, texts=bool(guide["texts"]))),
    )
    return screens.task_page(request, setup, guide)


def _questions(request: HttpRequest, participant: Participant) -> HttpResponse:
    work = leases.lease(participant)
    # Only the page knows when it has no answer left to send, so it asks for the next step itself.
    if work.may_complete and "finished" in request.GET:
        return _comment(request, participant)
    words, cards = words_for(participant.crowd, participant.task), _cards(participant)
    setup = Setup(
        mode="live",
        task=participant.task,
        heading=words.heading,
        classes=cards,
        vocabulary=words.vocabulary,
        home=home_of(participant),
        token=participant.token,
        turn=payloads.turn_of(participant, work, home_of(participant)),
    )
    return screens.task_page(request, setup, _guide(participant, cards))


def _comment(request: HttpRequest, participant: Participant) -> HttpResponse:
    context: dict[str, object] = {"longest": answers.LONGEST_REMARK}
    if participant.step == Step.QUESTIONS and participant.task == Task.ORACLE and participant.done:
        given = participant.answers.order_by("pk").values_list("question__token", flat=True)
        context["undoable"] = given.last()
    return _page(request, participant, "comment", context)


def _done(request: HttpRequest, participant: Participant) -> HttpResponse:
    context: dict[str, object] = {"again": entry.can_start_again(participant)}
    if participant.link_id:
        completion = path.completion(participant)
        is_web = urlsplit(completion.url).scheme in ("http", "https")
        context |= {"code": completion.code, "onward": completion.url if is_web else ""}
    return _page(request, participant, "done", context)


def _cards(participant: Participant) -> list[ClassCard]:
    if participant.task != Task.ORACLE:
        return []
    examples = f"{home_of(participant)}examples/"
    return payloads.class_cards(participant.crowd, lambda example: f"{examples}{example.pk}/")


def _guide(participant: Participant, cards: list[ClassCard]) -> dict[str, object]:
    crowd, task = participant.crowd, participant.task
    texts = task == Task.ORACLE and screens.shows_texts(crowd)
    return screens.instructions(crowd, task, cards, texts=texts)


def _page(
    request: HttpRequest, participant: Participant, name: str, context: dict[str, object]
) -> HttpResponse:
    common = {"participant": participant, "crowd": participant.crowd}
    return render(request, f"participant/{name}.html", common | context)


_SCREENS: dict[str, Callable[[HttpRequest, Participant], HttpResponse]] = {
    Step.CONSENT: _consent,
    Step.INSTRUCTIONS: _instructions,
    Step.PRACTICE: _practice,
    Step.QUESTIONS: _questions,
    Step.COMMENT: _comment,
    Step.DONE: _done,
}
