"""Many rows at once. The ORM's own bulk calls spend most of their time on each row's objects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, count, groupby, islice
from typing import Any, TypeVar, cast

from django.db import connection, connections, models, transaction

Item = TypeVar("Item")
# Takes the SQL for each column's value, and for the table that those come from.
Statement = Callable[[list[str], str], str]

# Well under the number of parameters that either database takes in one query.
BATCH = 5000
# The most that every build of SQLite takes in one statement.
SQLITE_PARAMETERS = 999


def in_batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def binary_rows(
    rows: models.QuerySet[Any, Any], size: int, may_be_large: bool = False
) -> Iterator[list[Any]]:
    """A `values_list` in batches. Django has PostgreSQL send bytes as hex, at twice the time."""
    query = rows.query.sql_with_params()
    with connection.chunked_cursor() if may_be_large else connection.cursor() as cursor:
        if may_be_large or connection.vendor != "postgresql":
            cursor.execute(*query)
            yield from iter(lambda: cursor.fetchmany(size), [])
            return
        import psycopg

        with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as binary:
            binary.execute(*query, binary=True)
            yield from iter(lambda: binary.fetchmany(size), [])


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    table, columns = _quoted(model._meta.db_table), _columns(model, names)
    target = f"{table} ({', '.join(columns)})"

    def statement(sources: list[str], values: str) -> str:
        return f"INSERT INTO {target} SELECT {', '.join(sources)} FROM {values}"

    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            _copy(cursor, target, rows)
        else:
            _execute_together(cursor, statement, rows)


def update_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Each row holds the values of `names`, and then the id."""
    table, columns = _quoted(model._meta.db_table), _columns(model, names)

    def statement(sources: list[str], values: str) -> str:
        assignments = ", ".join(map("{} = {}".format, columns, sources))
        return f"UPDATE {table} SET {assignments} FROM {values} WHERE id = {sources[-1]}"

    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            _update_from_copy(cursor, table, columns, rows)
        else:
            _execute_together(cursor, statement, rows)


def _execute_together(cursor: Any, statement: Statement, rows: Iterable[Sequence[Any]]) -> None:
    """SQLite's time goes on statements and parameters, so what rows share is passed only once."""
    for batch in _drawn(rows):
        columns = list(zip(*batch, strict=True))
        is_shared = [*map(_is_one_value, columns[:-1]), False]
        shared = tuple(compress(batch[0], is_shared))
        own = [column for column, once in zip(columns, is_shared, strict=True) if not once]
        cells, width = tuple(chain.from_iterable(zip(*own, strict=True))), len(own)
        numbers = count(1)
        sources = ["%s" if once else f"column{next(numbers)}" for once in is_shared]
        step = (SQLITE_PARAMETERS - len(shared)) // width * width
        parts = (cells[start : start + step] for start in range(0, len(cells), step))
        for size, alike in groupby(parts, len):
            sql = statement(sources, _values(size // width, width))
            cursor.executemany(sql, [shared + part for part in alike])


def _is_one_value(column: tuple[Any, ...]) -> bool:
    return column[0] == column[-1] and column.count(column[0]) == len(column)


def _values(height: int, width: int) -> str:
    row = f"({', '.join(['%s'] * width)})"
    return f"(VALUES {', '.join([row] * height)})"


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
