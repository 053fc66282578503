"""Many rows at once. The ORM's own bulk calls spend most of their time on each row's objects."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar, cast

from django.db import connection, connections, models, transaction

Item = TypeVar("Item")

# Well under the number of parameters that either database takes in one query.
BATCH = 5000
# The most that every build of SQLite takes in one statement.
SQLITE_PARAMETERS = 999


def in_batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    target = f"{_quoted(model._meta.db_table)} ({', '.join(_columns(model, names))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            _copy(cursor, target, rows)
        else:
            _insert_together(cursor, target, len(names), rows)


def _insert_together(cursor: Any, target: str, width: int, rows: Iterable[Sequence[Any]]) -> None:
    """SQLite opens the table, its indexes and its counter of ids anew for each statement."""
    places, most = f"({', '.join(['%s'] * width)})", SQLITE_PARAMETERS // width

    def insert(count: int, batch: Sequence[Sequence[Any]]) -> None:
        groups = (batch[start : start + count] for start in range(0, len(batch), count))
        statement = f"INSERT INTO {target} VALUES {', '.join([places] * count)}"
        cursor.executemany(statement, [tuple(chain.from_iterable(group)) for group in groups])

    for batch in _drawn(rows):
        whole = len(batch) - len(batch) % most
        for count, part in ((most, batch[:whole]), (1, batch[whole:])):
            if part:
                insert(count, part)


def update_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Each row holds the values of `names`, and then the id."""
    table, columns = _quoted(model._meta.db_table), _columns(model, names)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            _update_from_copy(cursor, table, columns, rows)
        else:
            assignments = ", ".join(f"{column} = %s" for column in columns)
            _execute_each(cursor, f"UPDATE {table} SET {assignments} WHERE id = %s", rows)


def _execute_each(cursor: Any, statement: str, rows: Iterable[Sequence[Any]]) -> None:
    """In batches, because Django's SQLite cursor keeps every row that it is given."""
    for batch in _drawn(rows):
        cursor.executemany(statement, batch)


def _drawn(rows: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        yield batch


@transaction.atomic
def _update_from_copy(
    cursor: Any, table: str, columns: list[str], rows: Iterable[Sequence[Any]]
) -> None:
    listed = ", ".join(columns)
    cursor.execute(f"CREATE TEMP TABLE changes AS SELECT {listed}, id FROM {table} WITH NO DATA")
    _copy(cursor, "changes", rows)
    assignments = ", ".join(f"{column} = changes.{column}" for column in columns)
    cursor.execute("ANALYZE changes")
    cursor.execute(f"UPDATE {table} SET {assignments} FROM changes WHERE {table}.id = changes.id")
    cursor.execute("DROP TABLE changes")


def _copy(cursor: Any, target: str, rows: Iterable[Sequence[Any]]) -> None:
    """Making a row may take a query, which would wait for ever in the middle of a COPY."""
    for batch in _drawn(rows):
        with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in batch:
                copy.write_row(row)


def save_fields(instances: Sequence[models.Model], names: Sequence[str]) -> None:
    if not instances:
        return
    model, database = type(instances[0]), connections["default"]
    fields = [_field(model, name) for name in names]
    rows = (
        [
            *(field.get_db_prep_save(getattr(each, field.attname), database) for field in fields),
            each.pk,
        ]
        for each in instances
    )
    update_rows(model, names, rows)


def _field(model: type[models.Model], name: str) -> models.Field:
    return cast(models.Field, model._meta.get_field(name))


def _columns(model: type[models.Model], names: Sequence[str]) -> list[str]:
    return [_quoted(str(_field(model, name).column)) for name in names]


def _quoted(name: str) -> str:
    return connection.ops.quote_name(name)
