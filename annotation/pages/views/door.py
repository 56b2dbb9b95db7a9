"""The entry link."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotation import entry
from annotation.errors import Refused, TryAgain
from annotation.models import Link
from annotation.models.crowd import new_token
from annotation.pages.identity import TOKEN, admit, refusal, remember

COOKIE = "browser"


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """A browser without our cookie is first asked for the key that it may still have in storage.

    So losing cookies loses no work, and a program that previews the link takes no place.
    """
    link = Link.objects.filter(token=token).select_related("crowd").first()
    if link is None:
        context = {"message": "This link leads to no study. Please check that it is complete."}
        return render(request, "participant/refusal.html", context, status=404)
    browser = request.COOKIES.get(COOKIE) or request.POST.get("browser", "")
    if not TOKEN.fullmatch(browser):
        return render(request, "participant/door.html", {"crowd": link.crowd, "key": new_token()})
    try:
        address = entry.address_of(request.META)
        participant = entry.enter(link, request.GET.dict(), browser=browser, address=address)
    except Refused as failure:
        return refusal(request, failure)
    except TryAgain as failure:
        return refusal(request, failure, onward=request.get_full_path())
    response = admit(request, participant)
    every_link = reverse("participant:enter", args=[token]).removesuffix(f"{token}/")
    remember(request, response, COOKIE, browser, every_link)
    return response
