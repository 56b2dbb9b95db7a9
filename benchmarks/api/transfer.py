"""Importing 10,000 texts and exporting 10,000 answers, beside Label Studio."""

import csv
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx

from benchmarks.api.home import fresh_home, served
from benchmarks.deployment.program import eventually
from benchmarks.deployment.site import cpu_seconds
from benchmarks.harness import print_table, timed
from benchmarks.label_studio import label_studio

SIZE = 10_000
REPEATS = 3
FORM = (
    '<View><Text name="text" value="$text"/><Choices name="class" toName="text">'
    '<Choice value="negative"/><Choice value="positive"/></Choices></View>'
)
ANSWER = {
    "from_name": "class",
    "to_name": "text",
    "type": "choices",
    "value": {"choices": ["negative"]},
}


def import_ours(api: httpx.Client, table: Path, vectors: Path) -> None:
    """Ready-made vectors are sent too, so that no embedding competes with the next run."""
    files = {"source": table, "embeddings": vectors}
    form = {field: (path.name, path.read_bytes()) for field, path in files.items()}
    dataset = api.post("datasets/", files=form).raise_for_status().json()
    deadline = time.monotonic() + 60
    while dataset["state"] == "reading" and time.monotonic() < deadline:
        time.sleep(0.05)
        dataset = api.get(f"datasets/{dataset['id']}/").raise_for_status().json()
    assert dataset["size"] == SIZE


def wait_until_ready(api: httpx.Client) -> None:
    eventually(
        lambda: {each["state"] for each in api.get("datasets/").json()["results"]} == {"ready"}
    )


def new_project(studio: httpx.Client) -> str:
    made = studio.post("/api/projects/", json={"title": "Texts", "label_config": FORM})
    return f"/api/projects/{made.raise_for_status().json()['id']}"


def import_theirs(studio: httpx.Client, projects: list[str], table: Path) -> None:
    reply = studio.post(
        f"{projects.pop()}/import", files={"file": (table.name, table.read_bytes())}
    )
    assert reply.raise_for_status().json()["task_count"] == SIZE


def measured(run: Callable[[], object], pid: int, repeats: int = 1) -> tuple[float, float]:
    """The median seconds of `run`, and the mean CPU seconds that the server spent on it."""
    before = cpu_seconds(pid)
    seconds, _ = timed(run, repeats)
    return seconds, (cpu_seconds(pid) - before) / repeats


def export_ours(api: httpx.Client, campaign: int) -> None:
    assert api.get(f"campaigns/{campaign}/files/answers.csv").content.count(b"\n") == SIZE + 1


def export_theirs(studio: httpx.Client, project: str) -> None:
    assert studio.get(f"{project}/export?exportType=JSON").content.count(b'"from_name"') == SIZE


def main() -> None:
    with fresh_home() as program:
        from tests.backend.helpers import fresh_results, launched
        from tests.backend.reports.bulk import add_answers, imported_texts

        campaign = launched(imported_texts(program.folder, SIZE)[0])
        fresh_results(campaign)
        add_answers(campaign, SIZE, people=1)
        table, vectors = program.folder / "texts.csv", program.folder / "vectors.npz"
        with served(program) as (api, pid):
            load = partial(import_ours, api, table, vectors)
            # On both sides, a first import loads the code and is not counted.
            load()
            ours = [measured(load, pid, REPEATS)]
            wait_until_ready(api)
            ours.append(measured(partial(export_ours, api, campaign.pk), pid))

        with label_studio() as server, table.open(encoding="utf-8") as file:
            studio = server.client()
            projects = [new_project(studio) for _ in range(REPEATS + 1)]
            load = partial(import_theirs, studio, projects, table)
            load()
            theirs = [measured(load, server.pid, REPEATS)]
            answered = [{"result": [ANSWER]}]
            tasks = [{"data": row, "annotations": answered} for row in csv.DictReader(file)]
            project = new_project(studio)
            studio.post(f"{project}/import", json=tasks).raise_for_status()
            theirs.append(measured(partial(export_theirs, studio, project), server.pid))

    jobs = (f"Import {SIZE:,} texts (of {REPEATS} runs)", f"Export {SIZE:,} answers (one run)")
    print_table(
        ["Job", "Measure", "Blindspotter", "Label Studio", "Ratio"],
        [
            (job, measure, f"{our:.2f} s", f"{their:.2f} s", f"{their / our:.1f}×")
            for job, *sides in zip(jobs, ours, theirs, strict=True)
            for measure, our, their in zip(("Waiting", "Server CPU"), *sides, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
