"""Pictures, for the person who was given their question and for nobody else."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotation import leases
from annotation.errors import Refused
from annotation.models import Participant
from annotation.pages import renditions
from annotation.pages.identity import participant_view

# Long enough to undo an answer or refresh the page, and never in a shared cache.
KEPT = {"Cache-Control": "private, max-age=3600"}
NO_SUCH_PICTURE = "There is no such picture."


@participant_view
@require_safe
def picture(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    name = leases.given_question(participant, key).content.picture
    if not name:
        raise Refused(NO_SUCH_PICTURE)
    return HttpResponse(renditions.stored_picture(name), "image/jpeg", headers=KEPT)


@participant_view
@require_safe
def heat_map(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    name = leases.given_question(participant, key).content.heat_map
    if not name:
        raise Refused(NO_SUCH_PICTURE)
    return HttpResponse(renditions.stored_heat_map(name), "image/png", headers=KEPT)


@participant_view
@require_safe
def example(request: HttpRequest, participant: Participant, number: int) -> HttpResponse:
    found = participant.crowd.examples.filter(pk=number).first()
    if found is None:
        raise Refused(NO_SUCH_PICTURE)
    return HttpResponse(bytes(found.jpeg), "image/jpeg", headers=KEPT)
