import pytest

from benchmarks.deployment.program import Program
from benchmarks.deployment.services import ObjectStore, Postgres, Redis, find_program
from tests.conftest import need


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


def started(service):
    need(find_program(service.PROGRAM), f"{service.PROGRAM} on the PATH")
    with service() as running:
        yield running


@pytest.fixture
def postgres():
    yield from started(Postgres)


@pytest.fixture
def redis():
    yield from started(Redis)


@pytest.fixture
def object_store():
    yield from started(ObjectStore)
