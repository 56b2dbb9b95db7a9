"""However a command is stopped, nothing of it stays half done or blocks the next."""

import signal
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from backend.simulation.demo.material import write_table
from benchmarks.deployment.program import Program, eventually
from tests.backend.helpers import table

TABLES = ("datasets_dataset", "campaigns_campaign", "loop_comparison", "loop_screening")
REMOVAL = "kind = 'command.remove-unfinished'"
SMALL = ("--budget=8", "--second-opinion=none")


@pytest.fixture(scope="module")
def program(tmp_path_factory, sample):
    """A home with a dataset and a finished campaign."""
    program = Program(tmp_path_factory.mktemp("stopped"))
    program.import_sample(sample)
    program.run("simulate", "rooms", "--truth", sample.truth, "--out=first", *SMALL)
    return program


@pytest.fixture
def commands(sample):
    files = ("--predictions", sample.predictions, "--embeddings", sample.embeddings)
    return {
        "import": ("import", "again", sample.photos, *files),
        "simulate": ("simulate", "rooms", "--truth", sample.truth, "--out=out", SMALL[1]),
        "screen": ("screen", 1, sample.photos, *files, "--out=out/items.csv"),
    }


def contents(program):
    return [program.rows(f"SELECT count(*) FROM {table}")[0][0] for table in TABLES]


@contextmanager
def caught_midway(program, arguments, watched=f"SELECT 1 FROM jobs_job WHERE {REMOVAL}"):
    """The command's process, suspended as soon as the query finds something."""
    process = program.start(*arguments)
    try:
        with closing(sqlite3.connect(program.home / "blindspotter.sqlite3", timeout=60)) as db:
            while not db.execute(watched).fetchall():
                assert process.poll() is None, (program.folder / "log").read_text()
                time.sleep(0.005)
            # So that it is not suspended with the write lock in its hands.
            db.execute("BEGIN IMMEDIATE")
            process.send_signal(signal.SIGSTOP)
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize("name", ["simulate", "screen"])
def test_what_a_killed_command_began_is_gone_at_the_next_command(program, commands, name):
    before = contents(program)
    with caught_midway(program, commands[name]):
        assert contents(program) != before
    program.run("list")
    assert contents(program) == before
    assert not [*program.folder.glob("out/*"), *program.home.glob("commands/*")]


def test_a_killed_comparison_leaves_no_simulated_tiebreak_running(program, sample):
    rows = [(row["id"], row["label"], 0.99) for row in table(sample.truth)]
    write_table(program.folder / "v2.csv", ("id", "prediction", "confidence"), rows)
    asking = ("--predictions=v2.csv", "--ask=30", "--truth", sample.truth, "--out=out")
    running = "SELECT 1 FROM campaigns_campaign WHERE stage != 'finished'"
    with caught_midway(program, ("compare", 1, *asking), running):
        assert program.rows(running)
    program.run("list")
    assert not program.rows(running) and not program.rows("SELECT 1 FROM loop_comparison")


@pytest.mark.parametrize(
    ("name", "number"), [("simulate", signal.SIGTERM), ("import", signal.SIGHUP)]
)
def test_a_command_that_is_told_to_stop_tidies_up_itself(program, commands, name, number):
    before = contents(program)
    with caught_midway(program, commands[name]) as process:
        process.send_signal(number)
        process.send_signal(signal.SIGCONT)
        assert process.wait(60) == 128 + number
    assert contents(program) == before


def test_an_import_holds_its_name_while_it_lives_and_no_longer(program, commands):
    with caught_midway(program, commands["import"]):
        assert "import is still running" in program.attempt(*commands["import"]).stderr
    assert "Imported again" in program.run(*commands["import"])


def test_a_running_server_removes_a_killed_simulation_but_not_a_suspended_one(program, commands):
    def outwait_the_silence():
        with closing(sqlite3.connect(program.home / "blindspotter.sqlite3", timeout=60)) as db, db:
            db.execute(f"UPDATE jobs_job SET due_at = '2000-01-01' WHERE {REMOVAL}")

    before = contents(program)
    with program.serving():
        with caught_midway(program, commands["simulate"]):
            outwait_the_silence()
            put_off = (
                f"SELECT 1 FROM jobs_job WHERE {REMOVAL} AND attempt > 0 AND state = 'waiting'"
            )
            eventually(lambda: program.rows(put_off))
            assert contents(program) != before
        outwait_the_silence()
        eventually(lambda: contents(program) == before, 30)
