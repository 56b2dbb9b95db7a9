"""What every endpoint shares: who may call it, and what they may see."""

from collections.abc import Sequence
from typing import Any, cast

from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS, IsAuthenticated
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from backend.accounts.access import api_token_holder
from backend.api.parsing import Input, query_of
from backend.api.problems import Conflict
from backend.campaigns.activity import answers_of_people
from backend.campaigns.models import Campaign, CampaignSet
from backend.campaigns.results import Results, results_of
from backend.datasets.models import Dataset
from backend.reports.wording import counted


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        if user := api_token_holder(token.strip()):
            return user, None
        raise exceptions.AuthenticationFailed("That token is unknown, or has been revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class _TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "`blindspotter api-token`"}


class _OneFormat(DefaultContentNegotiation):
    """Each address has one format, so `Accept: text/csv` must not turn a download away."""

    def select_renderer(
        self, request: Request, renderers: Any, format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


class Endpoint(APIView):
    authentication_classes: Sequence[type[BaseAuthentication]] = [TokenAuthentication]
    permission_classes = [IsAuthenticated]
    content_negotiation_class: Any = _OneFormat

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def campaigns(self) -> CampaignSet:
        visible = Campaign.objects.visible_to(self.user)
        return visible.select_related("crowd", "classifier__dataset", "owner")

    def campaign(self, id: int) -> Campaign:
        """Those with whom a campaign is shared may read it, and no more."""
        campaign = self.campaigns().with_id(id).first()
        if campaign is None:
            raise exceptions.NotFound(f"You have no campaign {id}.")
        if self.request.method not in SAFE_METHODS and not campaign.is_run_by(self.user):
            raise exceptions.PermissionDenied("Only its owner may change this campaign.")
        return campaign

    def results(self, id: int) -> Results:
        results = results_of(campaign := self.campaign(id))
        if results is None:
            raise Conflict(campaign.why_no_results)
        return results

    def dataset(self, id: int) -> Dataset:
        dataset = Dataset.objects.visible_to(self.user).filter(pk=id).first()
        if dataset is None:
            raise exceptions.NotFound(f"You have no dataset {id}.")
        return dataset


class Deletion(Input):
    with_answers: bool = False
    """Without this, a deletion that would lose people's answers is refused."""


def warn_of_answers(request: Request, campaigns: CampaignSet) -> None:
    if not query_of(request, Deletion).with_answers and (lost := answers_of_people(campaigns)):
        raise Conflict(
            f"This would delete {counted(lost, 'answer')}, which may have been paid for. "
            "To go ahead, add ?with_answers=true."
        )
