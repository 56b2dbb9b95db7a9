"""Endpoints for a load balancer or a monitor. They say only whether things work."""

from django.db import Error as DatabaseFault
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from backend.jobs.heartbeat import staffed_queues
from backend.jobs.models import WORKER_QUEUES


@require_safe
@never_cache
def web(request: HttpRequest) -> JsonResponse:
    """Whether answers can be stored, which needs no worker."""
    return _verdict(())


@require_safe
@never_cache
def workers(request: HttpRequest) -> JsonResponse:
    return _verdict(WORKER_QUEUES)


def _verdict(queues: tuple[str, ...]) -> JsonResponse:
    try:
        staffed = staffed_queues()
    except DatabaseFault:
        return JsonResponse({"database": False}, status=503)
    checks = {"database": True} | {queue: queue in staffed for queue in queues}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)
