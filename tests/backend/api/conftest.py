import pytest
from django.contrib.auth.models import User
from django.test import Client

from backend.accounts.access import new_api_token, researcher
from tests.backend.helpers import simulated, small_plan


class Api:
    def __init__(self, user):
        self.user, self.token = user, new_api_token(user, "tests")
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token}"}
        )

    def call(self, method, path, body=None, status=200):
        """The parsed reply, which must have that status."""
        options = {} if body is None else {"data": body, "content_type": "application/json"}
        path = path if path.startswith("http") else f"/api/v1/{path}"
        reply = getattr(self.client, method)(path, **options)
        assert reply.status_code == status, reply.content
        return reply.json() if reply.content else None

    def get(self, path, status=200):
        return self.call("get", path, status=status)

    def post(self, path, body=None, status=200):
        return self.call("post", path, body, status)

    def everything(self, path):
        page = self.get(path)
        return page["results"] + (self.everything(page["next"]) if page["next"] else [])


@pytest.fixture
def api(db):
    return Api(researcher())


@pytest.fixture
def colleague(api):
    return Api(User.objects.create_user("colleague", is_staff=True))


@pytest.fixture
def finished(dataset, sample):
    return simulated(dataset, sample, small_plan(24))
