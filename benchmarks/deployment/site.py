"""`serve` on either database, with a text study that is open, and the CPU time that it uses."""

import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.deployment.program import Program, Server
from benchmarks.deployment.services import Postgres, Redis
from benchmarks.deployment.study import Study, launch, write_texts

DATABASES = ("sqlite", "postgresql")
ITEMS = 10_000


def cpu_seconds(pid):
    """Of a process and all below it, with the children that have ended."""
    root, total = psutil.Process(pid), 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


@dataclass(frozen=True)
class Site:
    program: Program
    server: Server
    study: Study
    postgres: Postgres | None

    def child(self, word):
        children = psutil.Process(self.server.process.pid).children()
        return next(child.pid for child in children if word in child.cmdline()[4:])

    def cpu(self):
        """Seconds so far, by part."""
        parts = {"web": cpu_seconds(self.child("web")), "search": cpu_seconds(self.child("light"))}
        return parts | {"database": cpu_seconds(self.postgres.process.pid) if self.postgres else 0}


@contextmanager
def open_site(database, budget, items=ITEMS, **settings):
    with ExitStack() as stack:
        folder, postgres, environment = (
            Path(stack.enter_context(tempfile.TemporaryDirectory())),
            None,
            {},
        )
        if database == "postgresql":
            postgres = stack.enter_context(Postgres())
            environment = postgres.environment | stack.enter_context(Redis()).environment
        program = Program(folder, **environment)
        program.run("import", "texts", *write_texts(folder, items))
        server = stack.enter_context(program.serving())
        yield Site(program, server, launch(program, server.url, budget, **settings), postgres)
