"""Starts Label Studio on loopback with its outside calls off, and signs people in.

Install it in an environment of its own, and name its program in BLINDSPOTTER_LABEL_STUDIO.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.deployment.program import eventually, free_port

# Accounts on a server that lasts as long as the benchmark.
OWNER, PASSWORD = "owner@example.org", "only-for-the-benchmark"
NO_OUTSIDE_CALLS = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}


@dataclass(frozen=True)
class LabelStudio:
    """Its pages ask for /heidi-tips, which calls GitHub: block that path in a browser."""

    url: str
    pid: int

    def client(self, email: str = OWNER) -> httpx.Client:
        """Signed in. An account is made for anyone but the owner."""
        client = httpx.Client(base_url=self.url, timeout=600, trust_env=False)
        page = "/user/login/" if email == OWNER else "/user/signup/"
        client.get(page)
        form = {
            "email": email,
            "password": PASSWORD,
            "csrfmiddlewaretoken": client.cookies["csrftoken"],
            "persist_session": "on",
            "how_find_us": "Other",
            "elaborate": "benchmark",
        }
        if not client.post(page, data=form).is_redirect:
            raise RuntimeError(f"Label Studio did not let {email} in.")
        return client


@contextmanager
def label_studio(**environment: str) -> Iterator[LabelStudio]:
    """On a fresh SQLite database, unless `environment` names another."""
    program, port = os.environ.get("BLINDSPOTTER_LABEL_STUDIO", "label-studio"), free_port()
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        inherited = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        home = {"LABEL_STUDIO_BASE_DATA_DIR": folder}
        process = subprocess.Popen(
            [
                *(program, "start", "--no-browser", "--internal-host", "127.0.0.1"),
                *("--port", str(port), "--username", OWNER, "--password", PASSWORD),
            ],
            cwd=folder,
            env=inherited | environment | home | NO_OUTSIDE_CALLS,
            stdout=log,
            stderr=log,
        )
        try:
            eventually(lambda: process.poll() is not None or _answers(url), 600)
            if process.poll() is not None:
                raise RuntimeError(f"Label Studio stopped:\n{Path(log.name).read_text()[-2000:]}")
            yield LabelStudio(url, process.pid)
        finally:
            process.terminate()
            process.wait(30)


def _answers(url: str) -> bool:
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
