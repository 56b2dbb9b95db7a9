"""Who is asking. There are no accounts and no sessions: a participant is their secret token.

Pages and pictures are fetched with the token in a cookie. Whatever changes anything carries it in
the request itself, which another site cannot forge and a lost cookie cannot interrupt.
"""

import re
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Concatenate, ParamSpec

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt

from annotation.errors import InvalidAnswer, Refused, TryAgain
from annotation.models import Participant

COOKIE = "participant"
HEADER = "X-Participant"
COOKIE_LIFE = timedelta(days=90)
TOKEN = re.compile(r"[\w-]{22,32}", re.ASCII)

P = ParamSpec("P")
Failure = Refused | InvalidAnswer | TryAgain


def admit(request: HttpRequest, participant: Participant) -> HttpResponse:
    """Sends the browser to this participant's current step."""
    response = redirect(home_of(participant))
    remember(request, response, COOKIE, participant.token, home_of(participant))
    return response


def home_of(participant: Participant) -> str:
    """Each has a path of their own, so that one browser can be in several studies at once."""
    return reverse("participant:home", args=[participant.pseudonym])


def remember(
    request: HttpRequest, response: HttpResponse, name: str, value: str, path: str
) -> None:
    secure = request.is_secure()
    response.set_cookie(
        name, value, COOKIE_LIFE, path=path, secure=secure, httponly=True, samesite="Lax"
    )


def participant_view(
    view: Callable[Concatenate[HttpRequest, Participant, P], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Hands the view its participant, and turns a refusal into a page or into JSON."""

    @csrf_exempt
    @wraps(view)
    def identified(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        home = ""
        try:
            participant = _participant(request, str(kwargs.pop("pseudonym")))
            home = home_of(participant)
            response = view(request, participant, *args, **kwargs)
            if request.COOKIES.get(COOKIE) != participant.token:
                remember(request, response, COOKIE, participant.token, home)
        except (Refused, InvalidAnswer, TryAgain) as failure:
            response = refusal(request, failure, home)
        if "Cache-Control" not in response:
            add_never_cache_headers(response)
        return response

    return identified


def refusal(request: HttpRequest, failure: Failure, onward: str = "") -> HttpResponse:
    status = {Refused: 403, InvalidAnswer: 400, TryAgain: 503}[type(failure)]
    if request.content_type == "application/json":
        return JsonResponse({"error": str(failure)}, status=status)
    context = {"message": str(failure), "onward": onward}
    return render(request, "participant/refusal.html", context, status=status)


def _participant(request: HttpRequest, pseudonym: str) -> Participant:
    if request.method == "POST":
        token = request.headers.get(HEADER) or request.POST.get("token", "")
    else:
        token = request.COOKIES.get(COOKIE, "")
    if TOKEN.fullmatch(token):
        for participant in Participant.objects.filter(token=token, pseudonym=pseudonym):
            return participant
    raise Refused("Please open the study's link again. It brings you back to where you were.")
