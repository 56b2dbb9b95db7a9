"""Importing 10,000 texts and exporting 10,000 answers, beside Label Studio."""

import csv
import time
from functools import partial
from pathlib import Path

import httpx

from benchmarks.api.home import fresh_home, served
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
        time.sleep(0.02)
        dataset = api.get(f"datasets/{dataset['id']}/").raise_for_status().json()
    assert dataset["size"] == SIZE


def new_project(studio: httpx.Client) -> str:
    made = studio.post("/api/projects/", json={"title": "Texts", "label_config": FORM})
    return f"/api/projects/{made.raise_for_status().json()['id']}"


def import_theirs(studio: httpx.Client, projects: list[str], table: Path) -> None:
    reply = studio.post(
        f"{projects.pop()}/import", files={"file": (table.name, table.read_bytes())}
    )
    assert reply.raise_for_status().json()["task_count"] == SIZE


def warm(run: partial) -> float:
    """The median seconds, once a first run has loaded the code."""
    run()
    return timed(run, REPEATS)[0]


def main() -> None:
    with fresh_home() as program:
        from tests.backend.helpers import fresh_results, launched
        from tests.backend.reports.bulk import add_answers, imported_texts

        campaign = launched(imported_texts(program.folder, SIZE)[0])
        fresh_results(campaign)
        add_answers(campaign, SIZE, people=1)
        table, vectors = program.folder / "texts.csv", program.folder / "vectors.npz"
        with served(program) as api:
            our_import = warm(partial(import_ours, api, table, vectors))
            export = partial(api.get, f"campaigns/{campaign.pk}/files/answers.csv")
            assert export().content.count(b"\n") == SIZE + 1
            our_export, _ = timed(export, REPEATS)

        with label_studio() as server, table.open(encoding="utf-8") as file:
            studio = server.client()
            projects = [new_project(studio) for _ in range(REPEATS + 1)]
            their_import = warm(partial(import_theirs, studio, projects, table))
            answered = [{"result": [ANSWER]}]
            tasks = [{"data": row, "annotations": answered} for row in csv.DictReader(file)]
            project = new_project(studio)
            studio.post(f"{project}/import", json=tasks).raise_for_status()
            export = partial(studio.get, f"{project}/export?exportType=JSON")
            their_export, reply = timed(export, REPEATS)
            assert sum(len(task["annotations"]) for task in reply.json()) == SIZE

    print_table(
        [f"Median of {REPEATS}", "Blindspotter", "Label Studio", "Ratio"],
        [
            (name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}×")
            for name, ours, theirs in [
                (f"Import {SIZE:,} texts", our_import, their_import),
                (f"Export {SIZE:,} answers", our_export, their_export),
            ]
        ],
    )


if __name__ == "__main__":
    main()
