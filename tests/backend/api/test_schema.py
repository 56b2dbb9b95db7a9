"""The schema, the docs page and the examples in docs/api.md, against a server on loopback."""

import re
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pytest
from django.core.management import call_command

from backend.campaigns.results import results_of
from backend.jobs.progress import wait_for
from tests.backend.helpers import fresh_results, launched, small_plan
from tests.backend.reports.bulk import imported_texts

pytestmark = pytest.mark.django_db(transaction=True)

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"
CHECKS = """
[checks]
enabled = false
not_a_server_error.enabled = true
status_code_conformance.enabled = true
content_type_conformance.enabled = true
response_schema_conformance.enabled = true
negative_data_rejection.enabled = true

# A form has no types: a null name arrives as the valid name "null".
[[operations]]
include-operation-id = "datasets_upload"
checks.negative_data_rejection.enabled = false
"""


def example(heading, server, api, campaign, monkeypatch):
    code = re.search(rf"(?s)## {heading}\n.*?```python\n(.*?)```", MANUAL.read_text("utf-8"))[1]
    monkeypatch.setenv("TOKEN", api.token)
    code = code.replace("http://127.0.0.1:8000", server.url)
    return code.replace("campaigns/1/", f"campaigns/{campaign.pk}/")


def test_schema_is_valid_and_complete(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yml")

    assert "/api/v1/campaigns/{id}/triples/" in (tmp_path / "schema.yml").read_text("utf-8")


def test_schemathesis_finds_no_server_error_and_no_mismatch(live_server, api, finished, tmp_path):
    live = launched(finished.dataset)
    fresh_results(live)
    token = live.crowd.questions.first().token
    # Known ids take it past the 404s. Its deletions are aimed at ids of its own making.
    aims = {
        "^(repairs|screenings|comparisons)_(?!delete)": f'"path.id" = {finished.pk}',
        "^results_|^campaigns_(vocabulary|read)": f'"path.id" = {finished.pk}',
        "^oracle_(picture|heat)": f'"path.id" = {live.pk}, token = "{token}"',
        "^oracle_.*s$|^campaigns_(?!list|launch|delete|vocabulary|read)": f'"path.id" = {live.pk}',
        "^datasets_(read|jobs|retry)": f'"path.id" = {live.dataset.pk}',
        "^campaigns_launch": f'"body.dataset" = {live.dataset.pk}',
        "_delete$": '"path.id" = 999999',
    }
    (tmp_path / "schemathesis.toml").write_text(
        CHECKS
        + "".join(
            f'[[operations]]\ninclude-operation-id-regex = "{names}"\nparameters = {{ {values} }}\n'
            for names, values in aims.items()
        )
    )
    (tmp_path / "schema.json").write_bytes(api.client.get("/api/v1/schema/").content)
    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run"),
            *("schema.json", "--url", live_server.url, "--request-timeout", "60"),
            *("--header", f"Authorization: Token {api.token}"),
            *("--phases", "fuzzing", "--max-examples", "12"),
            *("--seed", "0", "--generation-database", "none", "--no-color"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stdout + run.stderr


def test_docs_page_works_offline_under_the_security_policy(live_server, page):
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(f"{live_server.url}/api/v1/")
    page.locator("#operations-results-results_triples button").first.click()
    page.get_by_text("predicted_class").first.wait_for()

    assert all(url.startswith((live_server.url, "data:")) for url in requested)
    assert not errors


def test_manual_reads_results_into_pandas(live_server, api, finished, monkeypatch):
    names = {}
    exec(example("Results in pandas", live_server, api, finished, monkeypatch), names)
    results = results_of(finished)

    assert list(names["triples"].concept) == [str(t.cause.concept) for t in results.triples]
    assert len(names["flagged"]) == results.figures.flagged > 0
    assert names["items"].flagged.sum() == results.figures.flagged


def test_manual_answers_as_an_oracle(live_server, api, tmp_path, monkeypatch):
    campaign = launched(imported_texts(tmp_path, 40)[0], small_plan(12, oracle_answers=1))
    code = example("Answering as an oracle", live_server, api, campaign, monkeypatch)
    names = {"classify": lambda text: "positive"}
    oracle = Thread(target=exec, args=(code, names), daemon=True)
    oracle.start()
    for _ in range(600):
        wait_for([campaign.topic])
        oracle.join(0.05)
        if not oracle.is_alive():
            break
    wait_for([campaign.topic])

    assert not oracle.is_alive()
    assert api.get(f"campaigns/{campaign.pk}/summary/")["asked"] == 12
