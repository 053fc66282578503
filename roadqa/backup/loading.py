"""Filling the database's tables in one transaction, with indexes, links and triggers set aside.

Indexes are built and links are checked once, at the end, which is many times faster than by row.
"""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.management.color import no_style
from django.db import connection, transaction

from roadqa.backup.reading import Batch, Table
from roadqa.results.snapshots import lift_time_limits

Rows = Callable[[Table], Iterable[Batch]]

logger = logging.getLogger(__name__)

# Each row is a statement that sets something aside, and the one that brings it back.
SQLITE_EXTRAS = """
SELECT printf('DROP %s "%w"', type, name), sql FROM sqlite_master
WHERE type IN ('index', 'trigger') AND sql IS NOT NULL AND tbl_name = ?
"""
POSTGRESQL_EXTRAS = """
SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
FROM pg_index WHERE indrelid = %(table)s::regclass
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)
UNION ALL
SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
    format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname,
        pg_get_constraintdef(oid))
FROM pg_constraint WHERE conrelid = %(table)s::regclass AND contype = 'f'
UNION ALL
SELECT format('ALTER TABLE %%s DISABLE TRIGGER %%I', tgrelid::regclass, tgname),
    format('ALTER TABLE %%s ENABLE TRIGGER %%I', tgrelid::regclass, tgname)
FROM pg_trigger WHERE tgrelid = %(table)s::regclass AND NOT tgisinternal AND tgenabled = 'O'
"""
NUL_IN_JSON = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


def empty_tables(tables: Sequence[Table]) -> None:
    names = [table.name for table in tables]
    with connection.constraint_checks_disabled():
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), names))


def fill_tables(tables: Sequence[Table], rows_of: Rows) -> None:
    empty_tables(tables)
    (_fill_sqlite if connection.vendor == "sqlite" else _fill_postgresql)(tables, rows_of)


def _fill_sqlite(tables: Sequence[Table], rows_of: Rows) -> None:
    database = connection.connection
    with connection.constraint_checks_disabled(), _without_log(database), transaction.atomic():
        for table in tables:
            with _set_aside(database, database.execute(SQLITE_EXTRAS, [table.name]).fetchall()):
                places = ", ".join("?" * len(table.columns))
                for batch in rows_of(table):
                    database.executemany(f"INSERT INTO {_target(table)} VALUES ({places})", batch)
            database.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table.name])
            if table.last_id:
                last = [table.name, table.last_id]
                database.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", last)


@contextmanager
def _without_log(database: Any) -> Iterator[None]:
    """The write-ahead log would hold a second copy of everything."""
    with connection.wrap_database_errors:
        database.execute("PRAGMA journal_mode=DELETE")
        yield
        database.execute("PRAGMA journal_mode=WAL")


def _fill_postgresql(tables: Sequence[Table], rows_of: Rows) -> None:
    with transaction.atomic(), connection.cursor() as cursor, connection.wrap_database_errors:
        lift_time_limits(cursor)
        cursor.execute("SET LOCAL TIME ZONE 'UTC'; SET LOCAL maintenance_work_mem = '256MB'")
        found = (cursor.execute(POSTGRESQL_EXTRAS, {"table": it.name}).fetchall() for it in tables)
        with _set_aside(cursor, [pair for pairs in found for pair in pairs]):
            for table in tables:
                _copy_in(cursor, table, rows_of(table))
        cursor.execute(f"ANALYZE {', '.join(connection.ops.quote_name(it.name) for it in tables)}")


def _copy_in(cursor: Any, table: Table, batches: Iterable[Batch]) -> None:
    with cursor.copy(f"COPY {_target(table)} FROM STDIN") as copy:
        for batch in batches:
            for row in _without_nuls(table, batch):
                copy.write_row(row)
    if table.last_id:
        sequence = "pg_get_serial_sequence(%s, 'id')"
        cursor.execute(f"SELECT setval({sequence}, %s)", [table.name, table.last_id])


def _without_nuls(table: Table, batch: Batch) -> Batch:
    """SQLite holds them in text and PostgreSQL cannot. One must not keep an agency from moving."""
    for at, (name, kind) in enumerate(table.columns.items()):
        if kind not in ("CharField", "TextField", "JSONField"):
            continue
        joined = "".join([row[at] or "" for row in batch])
        if ("\\u0000" if kind == "JSONField" else "\0") not in joined:
            continue
        batch = [list(row) for row in batch]
        for row in batch:
            if row[at] and (text := _marked(row[at], kind)) != row[at]:
                logger.warning("A NUL in %s of %s %s became U+FFFD", name, table.name, row[0])
                row[at] = text
    return batch


def _marked(text: str, kind: str) -> str:
    if kind == "JSONField":
        return NUL_IN_JSON.sub(r"\1\\ufffd", text)
    return text.replace("\0", "\ufffd")


@contextmanager
def _set_aside(cursor: Any, pairs: Sequence[Sequence[str]]) -> Iterator[None]:
    for remove, _ in pairs:
        cursor.execute(remove)
    yield
    for _, bring_back in pairs:
        cursor.execute(bring_back)


def _target(table: Table) -> str:
    quoted = connection.ops.quote_name
    return f"{quoted(table.name)} ({', '.join(map(quoted, table.columns))})"
