"""The one way in which a view gets hold of a campaign."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from backend.campaigns.models import Campaign


def readable(request: HttpRequest, pk: int) -> Campaign:
    campaigns = Campaign.objects.visible_to(request.user).with_id(pk)
    return get_object_or_404(campaigns.select_related("crowd", "classifier__dataset", "owner"))


def changeable(request: HttpRequest, pk: int) -> Campaign:
    campaign = readable(request, pk)
    if not campaign.is_run_by(request.user):
        raise PermissionDenied(f"Only {campaign.owner} can change this campaign.")
    return campaign


def steerable(request: HttpRequest, pk: int) -> Campaign:
    """Nobody would answer a simulated campaign that was opened again."""
    campaign = changeable(request, pk)
    if campaign.crowd.simulated:
        raise PermissionDenied("This campaign is simulated. Run another simulation instead.")
    return campaign
