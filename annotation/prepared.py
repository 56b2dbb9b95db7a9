"""Queries that are turned into SQL once, for the few that run at every answer.

Building and compiling a queryset costs several times what the database spends on running it.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any, Generic, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.sql import UpdateQuery

Row = TypeVar("Row")


class Blank(models.Expression):
    """Stands in a queryset for the value of that name, which is given at each run."""

    def __init__(self, name: str, kind: "models.Field[Any, Any] | None" = None) -> None:
        super().__init__(output_field=kind or models.Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Select(Generic[Row]):
    def __init__(self, queryset: "models.QuerySet[Any, Row]") -> None:
        self._queryset = queryset
        self._compiled: tuple[Any, str, Any] | None = None

    def __call__(self, **values: object) -> list[Row]:
        # Not before the first run, since a locking query compiles only inside a transaction.
        if self._compiled is None:
            first = self._queryset.all().query.get_compiler(DEFAULT_DB_ALIAS)
            self._compiled = (first, *first.as_sql())
        shared, sql, parameters = self._compiled
        compiler, queryset = copy(shared), self._queryset.all()
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (sql, _filled(parameters, values))
        vars(queryset.query)["get_compiler"] = lambda *_, **__: compiler
        return list(queryset)


def update(queryset: "models.QuerySet[Any]", *fields: str) -> Callable[..., None]:
    """Sets each of the fields to the value of the same name."""
    query = cast(UpdateQuery, queryset.query.chain(UpdateQuery))
    kinds = queryset.model._meta
    query.add_update_values({name: Blank(name, kinds.get_field(name)) for name in fields})
    compiled = cache(lambda: query.get_compiler(DEFAULT_DB_ALIAS).as_sql())

    def run(**values: object) -> None:
        sql, parameters = compiled()
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(sql, _filled(parameters, values))

    return run


def save(row: models.Model, *fields: str) -> None:
    """As `row.save(update_fields=fields)`. Name a foreign key by its column."""
    _saver(cast(Any, type(row)), fields)(pk=row.pk, **{name: getattr(row, name) for name in fields})


@cache
def _saver(model: Any, fields: tuple[str, ...]) -> Callable[..., None]:
    return update(models.QuerySet(model).filter(pk=Blank("pk")), *fields)


def _filled(parameters: Any, values: dict[str, object]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [
        each.output_field.get_db_prep_save(values[each.name], connection)
        if isinstance(each, Blank)
        else each
        for each in parameters
    ]
