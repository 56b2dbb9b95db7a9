"""Job handlers whose result is a row that can be counted."""

from django.contrib.auth.models import Group

from backend.jobs.handlers import HANDLERS
from backend.jobs.models import Queue
from backend.jobs.queueing import JobKind
from discovery.errors import InputError

RECORD = JobKind("test.record", "Recording", Queue.MODEL)
REFUSE = JobKind("test.refuse", "Refusing")
CRASH = JobKind("test.crash", "Crashing")
HANDLERS.update({f"test.{name}": f"{__name__}.{name}" for name in ("record", "refuse", "crash")})


def record(claim, *, name):
    with claim.finishing():
        Group.objects.create(name=f"{name} {claim.job.pk} {claim.job.attempt}")


def refuse(claim):
    raise InputError("The model's folder has no weights.")


def crash(claim):
    with claim.finishing():
        Group.objects.create(name="half a result")
        raise RuntimeError("out of luck")


def results():
    return Group.objects.count()
