"""Prolific's REST API. Nothing is retried here, since its writes have no idempotency key."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import quote

import httpx
from django.conf import settings
from pydantic import BaseModel, Field, ValidationError

TIMEOUT_SECONDS = 10.0
PAGE_SIZE = 100
MOST_APPROVALS = 1_000
MOST_BONUSES = 200

_Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\p{Cc},]+$")]
_Status = Annotated[str, Field(max_length=50, pattern=r"^\P{Cc}*$")]
_Amount = Annotated[float, Field(ge=0, lt=2**31)]
_Reply = TypeVar("_Reply", bound=BaseModel)


class ProlificError(Exception):
    """Prolific was down, slow or unintelligible, so a write may or may not have happened."""


class ProlificSilence(ProlificError):
    """No reply came at all, so the next request would probably wait in vain too."""


class ProlificDeferral(ProlificError):
    """Turned down for the token or the rate, so not carried out, but worth sending again later."""


class ProlificRefusal(ProlificError):
    """Prolific understood the request and did not carry it out."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"Prolific refused ({status}): {reason}")
        self.status = status


class ListedStudy(BaseModel):
    id: _Id
    internal_name: str | None = None


class RemoteStudy(ListedStudy):
    status: _Status
    total_available_places: _Amount
    reward: _Amount


class ListedSubmission(BaseModel):
    id: _Id
    status: _Status


class RemoteSubmission(ListedSubmission):
    participant: str
    study_id: str
    parent_study_id: str | None = None
    bonus_payments: list[float] | None = None


class BonusBatch(BaseModel):
    id: _Id
    amount: _Amount


class _Link(BaseModel):
    href: str | None = None


class _Links(BaseModel):
    next: _Link | None = None


_Row = TypeVar("_Row", ListedStudy, ListedSubmission)


class _Page(BaseModel, Generic[_Row]):
    results: list[_Row]
    links: _Links = Field(default=_Links(), alias="_links")


def is_configured() -> bool:
    return bool(settings.PROLIFIC_TOKEN)


class Prolific(httpx.Client):
    def __init__(self) -> None:
        token = settings.PROLIFIC_TOKEN
        if not (token and token.isascii() and token.isprintable()):
            raise ProlificError("BLINDSPOTTER_PROLIFIC_TOKEN is not set to a Prolific API token.")
        super().__init__(
            base_url=settings.PROLIFIC_URL,
            headers={"Authorization": f"Token {token}"},
            timeout=TIMEOUT_SECONDS,
        )

    def find_study(self, internal_name: str) -> str | None:
        studies = self._pages(_Page[ListedStudy], "studies/")
        return next((study.id for study in studies if study.internal_name == internal_name), None)

    def create_study(self, fields: Mapping[str, Any]) -> str:
        return _read(ListedStudy, self._call("POST", "studies/", json=fields)).id

    def study(self, study: str) -> RemoteStudy:
        return _read(RemoteStudy, self._call("GET", f"studies/{_part(study)}/"))

    def update_study(self, study: str, **fields: Any) -> None:
        self._call("PATCH", f"studies/{_part(study)}/", json=fields)

    def transition(self, study: str, action: str) -> None:
        self._call("POST", f"studies/{_part(study)}/transition/", json={"action": action})

    def submissions(self, study: str) -> list[ListedSubmission]:
        return list(self._pages(_Page[ListedSubmission], "submissions/", study=study))

    def submission(self, submission: str) -> RemoteSubmission:
        return _read(RemoteSubmission, self._call("GET", f"submissions/{_part(submission)}/"))

    def approve(self, submission: str) -> None:
        body = {"action": "APPROVE"}
        self._call("POST", f"submissions/{_part(submission)}/transition/", json=body)

    def approve_all(self, submissions: Sequence[str]) -> None:
        """Only starts the approvals. They show later in each submission's status."""
        self._call("POST", "submissions/bulk-approve/", json={"submission_ids": submissions})

    def reject(self, submission: str, message: str, category: str) -> None:
        body = {"action": "REJECT", "message": message, "rejection_category": category}
        self._call("POST", f"submissions/{_part(submission)}/transition/", json=body)

    def request_return(self, submission: str, reason: str) -> None:
        body = {"request_return_reasons": [reason]}
        self._call("POST", f"submissions/{_part(submission)}/request-return/", json=body)

    def prepare_bonuses(self, study: str, amounts: Mapping[str, int]) -> BonusBatch:
        """Pays nothing yet."""
        body = {"study_id": study, "csv_bonuses": bonus_lines(amounts)}
        return _read(BonusBatch, self._call("POST", "submissions/bonus-payments/", json=body))

    def pay_bonuses(self, batch: str) -> None:
        """Pays again each time that it is called."""
        self._call("POST", f"bulk-bonus-payments/{_part(batch)}/pay/")

    def _pages(self, shape: type[_Page[_Row]], path: str, **query: str) -> Iterator[_Row]:
        """By page number, since following a URL from a reply could carry the token elsewhere."""
        seen: set[str] = set()
        for number in count(1):
            try:
                reply = self._call(
                    "GET", path, params=query | {"page": number, "page_size": PAGE_SIZE}
                )
            except ProlificRefusal as refusal:
                if refusal.status == httpx.codes.NOT_FOUND and number > 1:
                    return
                raise
            page = _read(shape, reply)
            fresh = [row for row in page.results if row.id not in seen]
            yield from fresh
            seen.update(row.id for row in fresh)
            if not (fresh and page.links.next and page.links.next.href):
                return

    def _call(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            reply = self.request(method, path, **options)
        except httpx.HTTPError as error:
            raise ProlificSilence(f"Prolific did not answer ({type(error).__name__}).") from None
        if reply.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.TOO_MANY_REQUESTS):
            raise ProlificDeferral(
                f"Prolific refused for now ({reply.status_code}): {_reason(reply)}"
            )
        if reply.is_client_error and reply.status_code != httpx.codes.REQUEST_TIMEOUT:
            raise ProlificRefusal(reply.status_code, _reason(reply))
        if not reply.is_success:
            raise ProlificError(f"Prolific failed ({reply.status_code}): {_reason(reply)}")
        return reply


def bonus_lines(amounts: Mapping[str, int]) -> str:
    """Here alone, Prolific counts in pounds or dollars."""
    return "\n".join(f"{who},{cents // 100}.{cents % 100:02}" for who, cents in amounts.items())


def _part(text: str) -> str:
    """An id as one segment of a path, even if it is `..`."""
    return quote(text, safe="").replace(".", "%2E")


def _read(shape: type[_Reply], reply: httpx.Response) -> _Reply:
    try:
        return shape.model_validate_json(reply.content)
    except ValidationError:
        raise ProlificError("Prolific's reply could not be understood.") from None


def _reason(reply: httpx.Response) -> str:
    try:
        body = reply.json()
        error = body.get("error", body)
        reason = " ".join(
            str(error[key]) for key in ("title", "message", "detail") if error.get(key)
        )
    except (ValueError, AttributeError):
        reason = ""
    reason = (reason or reply.reason_phrase).replace(settings.PROLIFIC_TOKEN, "…")
    return "".join(filter(str.isprintable, reason))[:500]
