"""What every admin view needs: its page, its researcher, and a place for refusals."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from discovery.errors import InputError


def page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    context = {**admin.site.each_context(request), "title": title, **context}
    return render(request, f"admin/{template}.html", context)


def researcher(request: HttpRequest) -> User:
    """The site lets nobody else reach a view."""
    return cast(User, request.user)


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data: None leaves it unbound."""
    return request.POST if request.method == "POST" else None


def absolute(request: HttpRequest, path: str) -> str:
    """A link to hand to someone else."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


@contextmanager
def refusal_in(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
