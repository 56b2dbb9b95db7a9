from urllib.parse import urlsplit

import pytest
from django.urls import reverse

from backend.accounts.access import researcher
from tests.annotation.pay.mock_prolific import mock_prolific
from tests.backend.admin.helpers import signed_in, words

from .tls import tls_proxy


@pytest.fixture
def prolific(settings):
    with mock_prolific(settings) as mock:
        yield mock


@pytest.fixture
def proxy(live_server, settings, monkeypatch, tmp_path):
    """This server, at a public HTTPS address."""
    with tls_proxy(tmp_path) as running:
        running.upstream = urlsplit(live_server.url).port
        settings.PUBLIC_URL = running.url
        settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        monkeypatch.setenv("SSL_CERT_FILE", str(running.certificate))
        yield running


class Pages:
    """A researcher at one campaign's recruitment pages. Each call returns the page's words."""

    def __init__(self, campaign, user=None):
        self.campaign, self.client = campaign, signed_in(user or researcher())

    def url(self, name, *arguments):
        return reverse(f"recruitment:{name}", args=[self.campaign.pk, *arguments])

    def get(self, name, *arguments, **query):
        self.response = self.client.get(self.url(name, *arguments), query)
        assert self.response.status_code == 200
        return words(self.response)

    def post(self, name, *arguments, **fields):
        self.response = self.client.post(self.url(name, *arguments), fields, follow=True)
        assert self.response.status_code == 200
        return words(self.response)

    def save_terms(self, **changes):
        terms = {"currency": "GBP", "hourly_pay": "9", "fee_percent": "33.3", "cap": "100"}
        return self.post("recruit", **terms | {"least_approval_rate": 90} | changes)

    def publish(self):
        self.get("publish")
        return self.post("publish", total=self.response.context["price"])
