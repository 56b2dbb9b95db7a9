"""A home that is read-only or full gives one message, and can still be backed up."""

import shutil
import subprocess
import zipfile

import pytest

from benchmarks.deployment.program import COMMAND, Program
from tests.conftest import need

# Mounts made in there are the command's own, and go with it.
APART = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
ON_A_SMALL_DISK = "mkdir -p disk; mount -t tmpfs -o size=8m none disk; cp -a home/. disk"
TROUBLES = {
    "full": ("cat /dev/zero >disk/filler 2>/dev/null || true; exec", "is full"),
    "mounted read-only": ("mount -o remount,ro disk; exec", "is read-only"),
    # Without this capability, permissions bind even root.
    "write-protected": (
        "chmod -R a-w disk; exec setpriv --bounding-set=-dac_override",
        "read-only",
    ),
}
# Dies with its last commit in the log alone.
KILLED_WRITER = """
import os, sqlite3
database = sqlite3.connect("home/blindspotter.sqlite3", isolation_level=None)
database.execute("UPDATE auth_user SET first_name = 'Latest'")
os._exit(0)
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    allowed = shutil.which("unshare") and not subprocess.run([*APART, "true"]).returncode
    need(allowed, "Linux's user namespaces, to mount a small disk")
    program = Program(tmp_path_factory.mktemp("unwritable"))
    program.run("api-token")
    subprocess.run([COMMAND[0], "-c", KILLED_WRITER], cwd=program.folder, check=True)
    (program.home / "blindspotter.sqlite3-shm").unlink()
    program.environment["BLINDSPOTTER_HOME"] = str(program.folder / "disk")
    return program


@pytest.mark.parametrize("trouble", TROUBLES)
def test_commands_name_the_trouble_and_backup_still_saves_everything(program, trouble):
    spoil, message = TROUBLES[trouble]
    program.command = [*APART, f'{ON_A_SMALL_DISK}; {spoil} "$@"', "sh", *COMMAND]
    refusal = program.attempt("api-token")
    assert refusal.returncode == 1
    assert (
        refusal.stderr.startswith("Error: Cannot write in the home") and message in refusal.stderr
    )

    program.run("backup", f"{trouble}.zip")
    with zipfile.ZipFile(program.folder / f"{trouble}.zip") as backup:
        assert b"Latest" in backup.read("tables/auth_user.jsonl")
    assert not list(program.folder.glob(".*"))
