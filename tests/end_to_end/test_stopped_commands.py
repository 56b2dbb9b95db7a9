"""However a command is stopped, nothing of it stays half done or blocks the next."""

import signal
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from benchmarks.deployment.program import Program, eventually

TABLES = ("datasets_dataset", "campaigns_campaign", "loop_comparison", "loop_screening")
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
        "compare": ("compare", 1, *files[:2], "--out=out"),
        "screen": ("screen", 1, sample.photos, *files, "--out=out/items.csv"),
    }


def contents(program):
    return [program.rows(f"SELECT count(*) FROM {table}")[0][0] for table in TABLES]


@contextmanager
def caught_midway(program, arguments):
    """The command's process, suspended just after it has created something."""
    process = program.start(*arguments)
    try:
        with closing(sqlite3.connect(program.home / "blindspotter.sqlite3", timeout=60)) as db:
            watched = "SELECT 1 FROM jobs_job WHERE kind = 'command.remove-unfinished'"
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


@pytest.mark.parametrize("name", ["simulate", "compare", "screen"])
def test_what_a_killed_command_began_is_gone_at_the_next_command(program, commands, name):
    before = contents(program)
    with caught_midway(program, commands[name]):
        assert contents(program) != before
    program.run("list")
    assert contents(program) == before
    assert not [*program.folder.glob("out/*"), *program.home.glob("commands/*")]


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
            db.execute(f"UPDATE jobs_job SET due_at = '2000-01-01' WHERE {watch}")

    before, watch = contents(program), "kind = 'command.remove-unfinished'"
    with program.serving():
        with caught_midway(program, commands["simulate"]):
            outwait_the_silence()
            put_off = f"SELECT 1 FROM jobs_job WHERE {watch} AND attempt > 0 AND state = 'waiting'"
            eventually(lambda: program.rows(put_off))
            assert contents(program) != before
        outwait_the_silence()
        eventually(lambda: contents(program) == before, 30)
