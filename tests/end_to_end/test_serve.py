import socket
import stat
from contextlib import suppress

import httpx
import psutil
import pytest

from backend.jobs import ports
from benchmarks.deployment.program import Program, eventually, free_port
from discovery.errors import InputError

REVIEWS = "id,text,prediction,confidence\na,A moving film.,good,0.9\nb,Dull.,bad,0.8\n"


def workers(program):
    return {
        queue: int(name.split("@")[0])
        for queue, name in program.rows("SELECT queue, name FROM jobs_worker")
    }


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_serve_runs_jobs_on_celery_replaces_a_dead_worker_and_stops_cleanly(program):
    (program.folder / "backend.py").write_text("raise SystemExit('the wrong backend')")
    (program.folder / "reviews.csv").write_text(REVIEWS)
    with program.serving() as server:
        signed_in = httpx.get(server.link("Sign in"), trust_env=False, timeout=60)
        assert signed_in.headers["location"] == "/admin/"
        assert stat.S_IMODE((program.home / "secret-key").stat().st_mode) == 0o600
        assert "already serving" in program.attempt("serve").stderr

        first = eventually(lambda: len(workers(program)) == 2 and workers(program))["model"]
        psutil.Process(first).kill()
        eventually(lambda: workers(program).get("model") not in (first, None))
        program.run("import", "reviews", "reviews.csv")
        [(embedded_by,)] = program.rows("SELECT worker FROM jobs_job WHERE title LIKE 'Embedding%'")
        assert embedded_by.startswith(f"{workers(program)['model']}@")

        children = psutil.Process(server.process.pid).children(recursive=True)
        sockets = [each for child in children for each in child.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert server.process.returncode == 0
    eventually(lambda: all(map(ended, children)), 10)
    assert workers(program) == {}

    with program.serving() as server:
        assert "Sign in" not in server.output
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        eventually(lambda: all(map(ended, children)), 30)


def test_port_in_use_is_named(program):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = program.attempt("serve", "--port", taken.getsockname()[1])
    assert refusal.returncode == 1
    assert "Choose another --host or --port" in refusal.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("import", "rooms", "nowhere.zip"), "Error: nowhere.zip does not exist.\n"),
        (
            ("export", "7", "--out", "results"),
            "Error: There is no campaign '7'. `blindspotter list` shows their ids.\n",
        ),
    ],
)
def test_users_mistake_gives_one_message_and_no_traceback(program, arguments, message):
    refusal = program.attempt(*arguments)
    assert (refusal.returncode, refusal.stdout, refusal.stderr) == (1, "", message)


def test_servers_started_together_never_share_a_port(program, tmp_path):
    port, other = free_port(), Program(tmp_path / "other")
    starts = [(program, "serve"), (other, "serve"), (other, "web"), (program, "web")]
    servers = [home.start(command, "--port", port) for home, command in starts]
    try:
        eventually(lambda: [server.poll() for server in servers].count(1) == 3)
        logs = "".join((home.folder / "log").read_text() for home in (program, other))
        assert logs.count("Choose another --host or --port") == 3, logs
        assert eventually(lambda: answers(port))
        assert [server.poll() for server in servers].count(None) == 1
    finally:
        for server in servers:
            server.terminate()
            server.wait(30)


def answers(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health/", trust_env=False).is_success


def test_a_port_is_held_before_anything_listens_on_it():
    """As it is while `audit` imports."""
    port = free_port()
    with (
        ports.holding("127.0.0.1", port),
        pytest.raises(InputError, match="Cannot listen"),
        ports.holding("127.0.0.1", port),
    ):
        pass
    with ports.holding("127.0.0.1", port):
        pass
