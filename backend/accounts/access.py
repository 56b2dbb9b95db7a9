"""Issuing and checking sign-in links and API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from annotation import entry
from backend.accounts.models import ApiToken, SignInLink
from discovery.errors import InputError

FIRST_USERNAME = "researcher"
LINK_LIFE = timedelta(hours=24)


def researcher(username: str | None = None) -> User:
    """The named account, or else the owner of this home, whose account is made on first use."""
    if username:
        user = User.objects.filter(username=username, is_active=True, is_staff=True).first()
        if user is None:
            raise InputError(f"There is no researcher's account named {username!r}.")
        return user
    owner = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    return owner or User.objects.create_superuser(FIRST_USERNAME)


def anyone_has_signed_in() -> bool:
    return User.objects.exclude(last_login=None).exists()


def new_sign_in_path(user: User) -> str:
    token = secrets.token_urlsafe(24)
    SignInLink.objects.create(user=user, digest=_digest(token))
    return reverse("sign-in", "backend.accounts.urls", args=[token])


def spend_sign_in_token(token: str) -> User | None:
    links = SignInLink.objects.filter(
        digest=_digest(token), created_at__gt=timezone.now() - LINK_LIFE, user__is_active=True
    )
    link = links.first()
    # Of two requests that race, only the one that deletes the row gets in.
    return link.user if link and links.delete()[0] else None


def new_api_token(user: User, name: str) -> str:
    token = secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


def api_token_holder(token: str) -> User | None:
    valid = ApiToken.objects.filter(user__is_active=True, user__is_staff=True)
    found = valid.select_related("user").filter(digest=_digest(token)).first()
    return found.user if found else None


def address_of(request: HttpRequest) -> str:
    """Where a sign-in comes from: an address, or an IPv6 network's first."""
    return entry.address_of(request.META).partition("/")[0] or "127.0.0.1"


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
