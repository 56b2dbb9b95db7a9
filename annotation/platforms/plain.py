"""A plain link: for a lab's own people, and any platform that passes an id and takes a code."""

from collections.abc import Mapping
from urllib.parse import quote

from annotation.models import Ending, Link, Participant
from annotation.platforms.protocol import Completion, Identity, read_id


def identify(link: Link, parameters: Mapping[str, str]) -> Identity:
    return Identity(read_id(parameters, link.id_parameter) if link.id_parameter else "")


def completion(link: Link, participant: Participant) -> Completion:
    if participant.ending != Ending.COMPLETED:
        return way_back(link)
    code = link.completion_code or participant.completion_code
    url = link.return_url.replace("{id}", quote(participant.external_id, safe=""))
    return Completion(code, url.replace("{code}", quote(code, safe="")))


def way_back(link: Link) -> Completion:
    return Completion("", "")
