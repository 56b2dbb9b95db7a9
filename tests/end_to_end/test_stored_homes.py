"""Data stored by a release opens whole in every later one.

Each ZIP in `homes/` holds a home as one stored format left it, and what it exported then. It has
a finished simulation (campaign 1) and a live campaign that waits for answers (campaign 2), on a
few drawn rooms. Never change one: add another when the format changes.
"""

import zipfile
from pathlib import Path

import pytest

from tests.backend.helpers import table

HOMES = sorted(Path(__file__).with_name("homes").glob("*.zip"))


@pytest.mark.parametrize("home", HOMES, ids=lambda path: path.stem)
def test_stored_home_opens_exports_the_same_answers_and_runs_on(program, home):
    with zipfile.ZipFile(home) as archive:
        archive.extractall(program.folder)
    for campaign in (1, 2):
        program.run("export", campaign, "--out", f"now/{campaign}")
        for name in ("queries.csv", "answers.csv"):
            then, now = (
                table(program.folder / when / str(campaign) / name) for when in ("then", "now")
            )
            assert then and [{column: row[column] for column in then[0]} for row in now] == then
    assert table(program.folder / "now" / "1" / "triples.csv")[0]["concept"] == "plant"
    options = ("--stages=find,explain", "--budget=8", "--explain-budget=2", "--second-opinion=none")
    program.run("simulate", "rooms", "--truth=truth.csv", "--out=again", *options)
