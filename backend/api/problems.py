"""Every failure leaves the API in one shape: a status, and a sentence under `detail`."""

from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import BaseModel
from rest_framework import exceptions, views
from rest_framework.response import Response

from discovery.errors import InputError


class Problem(BaseModel):
    detail: str


class Conflict(exceptions.APIException):
    status_code = 409


def as_response(error: Exception, context: dict[str, Any]) -> Response | None:
    # Django raises SuspiciousOperation for a request that is over one of its limits.
    if isinstance(error, InputError | SuspiciousOperation):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        field, problems = next(iter(error.detail.items()))
        error = exceptions.ParseError(f"{field}: {' '.join(map(str, problems))}")
    return views.exception_handler(error, context)


@csrf_exempt
def no_such_address(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "There is no such address in the API."}, status=404)
