"""Which version of the tables stored data has."""

from collections.abc import Iterable

from django.db.migrations.executor import MigrationExecutor

from discovery.errors import InputError

Migration = tuple[str, str]


def refuse_newer(executor: MigrationExecutor, applied: Iterable[Migration], what: str) -> None:
    """Older code would write to newer tables without knowing their rules."""
    if unknown := sorted(set(applied) - executor.loader.graph.nodes.keys()):
        name = ".".join(unknown[0])
        raise InputError(f"{what} was written by a newer Blindspotter ({name}). Upgrade this one.")
