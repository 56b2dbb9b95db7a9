"""However a command is stopped, nothing of it stays half done or blocks the next."""

import signal
import sqlite3
import time
from contextlib import ExitStack, closing, contextmanager

from backend.simulation.demo.material import write_table
from benchmarks.deployment.program import Program
from tests.backend.helpers import table

TABLES = ("datasets_dataset", "campaigns_campaign", "loop_screening")
WATCHED = "SELECT 1 FROM jobs_job WHERE kind = 'command.remove-unfinished' AND state = 'waiting'"
RUNNING = "SELECT 1 FROM campaigns_campaign WHERE stage != 'finished'"


def contents(program):
    return [program.rows(f"SELECT count(*) FROM {table}")[0][0] for table in TABLES]


@contextmanager
def caught_midway(program, arguments, watched=WATCHED):
    """The command's process, suspended as soon as the query finds one row more, and then killed."""
    before = len(program.rows(watched))
    process = program.start(*arguments)
    try:
        with closing(sqlite3.connect(program.home / "blindspotter.sqlite3", timeout=60)) as db:
            while len(db.execute(watched).fetchall()) == before:
                assert process.poll() is None, (program.folder / "log").read_text()
                time.sleep(0.005)
            # So that it is not suspended with the write lock in its hands.
            db.execute("BEGIN IMMEDIATE")
            process.send_signal(signal.SIGSTOP)
        yield process
    finally:
        process.kill()
        process.wait()


def test_suspended_commands_keep_their_work_and_stopped_ones_leave_none_half_done(
    program, sample, tmp_path
):
    """One story, since most of its time goes into starting processes."""
    files = (sample.photos, "--predictions", sample.predictions, "--embeddings", sample.embeddings)
    truth = ("--truth", sample.truth)
    simulate = ("simulate", "rooms", *truth, "--second-opinion=none")
    importing = ("import", "again", *files)
    program.run("import", "rooms", *files)
    program.run(*simulate, "--budget=8", "--out=first")

    # One that is told to stop tidies up itself.
    for command, number in [((*simulate, "--out=out"), signal.SIGTERM), (importing, signal.SIGHUP)]:
        with caught_midway(program, command) as process:
            process.send_signal(number)
            process.send_signal(signal.SIGCONT)
            assert process.wait(60) == 128 + number
        assert contents(program) == [1, 1, 0]

    rows = [(row["id"], row["label"], 0.99) for row in table(sample.truth)]
    write_table(program.folder / "v2.csv", ("id", "prediction", "confidence"), rows)
    comparing = ("compare", 1, "--predictions=v2.csv", "--ask=30", *truth, "--out=out")
    with ExitStack() as suspended:
        suspended.enter_context(caught_midway(program, comparing, RUNNING))
        for command in (*simulate, "--out=out"), ("screen", 1, *files, "--out=out/a"), importing:
            suspended.enter_context(caught_midway(program, command))
        assert "import is still running" in program.attempt(*importing).stderr
        assert contents(program)[:2] == [3, 3] and len(program.rows(RUNNING)) == 2
        program.run("backup", "midway.zip")

    # The tie-break stays, finished, since other comparisons share its answers.
    assert "Imported again" in program.run(*importing)
    assert contents(program) == [2, 2, 0] and not program.rows(RUNNING)
    assert not [*program.folder.glob("out/*"), *program.home.glob("commands/*")]

    restored = Program(tmp_path / "restored")
    restored.run("restore", program.folder / "midway.zip")
    assert contents(restored) == [1, 2, 0] and not restored.rows(RUNNING)
