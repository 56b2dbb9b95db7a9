"""The folder that holds all state, and the secret key kept in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from discovery.errors import InputError

SECRET_FILE = "secret-key"


def open_home() -> Path:
    """BLINDSPOTTER_HOME, made if missing and then readable by its owner alone."""
    named = os.environ.get("BLINDSPOTTER_HOME")
    home = Path(named).expanduser().resolve() if named else user_data_path("blindspotter", False)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {home} as BLINDSPOTTER_HOME: {error.strerror}.") from error
    return home


def secret_key(home: Path) -> str:
    path = home / SECRET_FILE
    if not path.exists():
        # Processes that start together must agree on one key, and never read half of it.
        with FileLock(home / "home.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text()
