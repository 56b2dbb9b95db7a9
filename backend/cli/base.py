"""What the product's commands have in common."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.core.management.base import CommandParser
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from backend.backups.schema import refuse_newer
from backend.cli.main import COMMANDS
from discovery.errors import InputError


class ProductCommand(BaseCommand):
    """Brings the database up to date first, and leaves Django's own options out of the help."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        name = subcommand.replace("_", "-")
        self.help = COMMANDS[name]
        return super().create_parser(prog_name, name, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        _migrate()
        return super().execute(*args, **options)


def _migrate() -> None:
    # Commands that start together would otherwise each create the tables.
    with FileLock(settings.HOME / "home.lock"):
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise InputError(f"Cannot open the database: {error}") from error
        refuse_newer(executor, executor.loader.applied_migrations, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
