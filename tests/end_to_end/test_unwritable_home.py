"""A home that is read-only or full gives one message, and can still be backed up."""

import errno
import shutil
import subprocess
import sys
import zipfile

import pytest

from backend.home import UnwritableHome, explaining_write_failures
from benchmarks.deployment.program import Program

# Each runs before the command, in its process. Neither needs a privilege, as a mount would.
FULL = """
import resource, sys
room, most = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, most))
# No file can grow until the command copies to the other disk.
sys.addaudithook(
    lambda event, _: event == "shutil.copyfile"
    and resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
)
"""
READ_ONLY = """
import ctypes, os, subprocess
subprocess.run(["chmod", "-R", "a-w", "home"], check=True)
if os.geteuid() == 0:
    # Without its capabilities, even root is bound by permissions.
    header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(header, none) == 0
"""
MAIN = "from backend.cli.main import main; main()"
# Dies with its last commit in the log alone.
KILLED_WRITER = """
import os, sqlite3
database = sqlite3.connect("home/blindspotter.sqlite3", isolation_level=None)
database.execute("UPDATE auth_user SET first_name = 'Latest'")
os._exit(0)
"""


def test_commands_name_the_trouble_and_backup_still_saves_everything(program, tmp_path):
    program.run("api-token")
    subprocess.run([sys.executable, "-c", KILLED_WRITER], cwd=program.folder, check=True)
    (program.home / "blindspotter.sqlite3-shm").unlink()

    for message, trouble in {"is full": FULL, "is read-only": READ_ONLY}.items():
        troubled = Program(tmp_path / message)
        shutil.copytree(program.home, troubled.home)
        troubled.command = [sys.executable, "-B", "-P", "-c", trouble + MAIN]
        refusal = troubled.attempt("api-token")
        assert refusal.returncode == 1 and message in refusal.stderr
        assert refusal.stderr.startswith("Error: Cannot write in the home")

        troubled.run("backup", "all.zip")
        with zipfile.ZipFile(troubled.folder / "all.zip") as backup:
            assert b"Latest" in backup.read("tables/auth_user.jsonl")
        assert not list(troubled.folder.glob(".*"))


@pytest.mark.parametrize(
    ("number", "message"),
    [(errno.ENOSPC, "is full"), (errno.EDQUOT, "is full"), (errno.EROFS, "is read-only")],
)
def test_the_home_is_blamed_for_its_own_files_alone(tmp_path, number, message):
    with pytest.raises(UnwritableHome, match=message), explaining_write_failures(tmp_path):
        raise OSError(number, "", str(tmp_path / "home.lock"))
    with pytest.raises(OSError, match="elsewhere"), explaining_write_failures(tmp_path):
        raise OSError(number, "", "/elsewhere")
