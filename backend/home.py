"""The folder that holds all state, and the secret key kept in it."""

import errno
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db.utils import OperationalError
from filelock import FileLock
from platformdirs import user_data_path

from discovery.errors import InputError

SECRET_FILE = "secret-key"


class UnwritableHome(InputError):
    def __init__(self, home: Path, cause: str) -> None:
        super().__init__(
            f"Cannot write in the home, {home}: {cause}. Put that right, or set BLINDSPOTTER_HOME "
            "to another folder. `blindspotter backup FILE` can still save it to another disk."
        )


def open_home() -> Path:
    """BLINDSPOTTER_HOME, made if missing and then readable by its owner alone."""
    named = os.environ.get("BLINDSPOTTER_HOME")
    home = Path(named).expanduser().resolve() if named else user_data_path("blindspotter", False)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Another user's home is there, but cannot be looked into.
        os.scandir(home).close()
    except OSError as error:
        raise InputError(f"Cannot use {home} as BLINDSPOTTER_HOME: {error.strerror}.") from error
    return home


def check_writable(home: Path) -> None:
    for path in (home, *home.glob("*.sqlite3*"), home / "files"):
        # In this order, since SQLite's log comes and goes.
        if not os.access(path, os.W_OK) and os.path.lexists(path):
            raise UnwritableHome(home, f"{'it' if path == home else path.name} is read-only")


@contextmanager
def explaining_write_failures(home: Path) -> Iterator[None]:
    """Turns a failure to write in the home into one message, and lets other errors through."""
    try:
        yield
    except OSError as error:
        at_home = Path(str(error.filename or home)).is_relative_to(home)
        if at_home and error.errno in (errno.ENOSPC, errno.EDQUOT):
            which = "its disk" if error.filename else "its disk, or that of temporary files,"
            raise UnwritableHome(home, f"{which} is full") from error
        if at_home and error.filename and error.errno in (errno.EACCES, errno.EROFS):
            raise UnwritableHome(home, f"{error.filename} is read-only") from error
        raise
    except OperationalError as error:
        # The lowest byte is the general code. A full disk often shows as an input or output error.
        code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise UnwritableHome(home, f"its disk is full or failing ({error})") from error
        if code == sqlite3.SQLITE_READONLY:
            raise UnwritableHome(home, "its database is read-only") from error
        raise


def secret_key(home: Path) -> str:
    path = home / SECRET_FILE
    if not path.exists():
        # Processes that start together must agree on one key, and never read half of it.
        with explaining_write_failures(home), FileLock(home / "home.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    try:
        return path.read_text()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
