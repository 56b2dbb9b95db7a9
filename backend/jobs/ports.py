"""Keeps two servers off one port."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from discovery.errors import InputError


@contextmanager
def holding(host: str, port: int) -> Iterator[None]:
    """Keep every other Blindspotter from this address, or refuse if it cannot be had.

    The web server listens with SO_REUSEPORT, so a second one would be let in and get half of the
    requests. The UDP port of the same number serves as the lock: the system gives it to one
    process, whatever its home or user, and frees it when that process dies.
    """
    with _refusing(host, port):
        lock = socket.socket(_family(host), socket.SOCK_DGRAM)
    with lock:
        with _refusing(host, port):
            lock.bind((host, port))
        check_free(host, port)
        yield


def check_free(host: str, port: int) -> None:
    """Refuse if any program listens there."""
    with _refusing(host, port):
        socket.create_server((host, port), family=_family(host)).close()


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


@contextmanager
def _refusing(host: str, port: int) -> Iterator[None]:
    if not 0 < port < 2**16:
        raise InputError("--port must be between 1 and 65535.")
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error
