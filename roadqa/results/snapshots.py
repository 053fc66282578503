"""Reading many tables as they were at one instant, for as long as that takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database


@contextmanager
def one_instant(database: Database) -> Iterator[None]:
    """Every table as of its first query. Unlike `atomic` on SQLite, it keeps no writer waiting."""
    if database.in_atomic_block:
        yield
    elif database.vendor == "sqlite":
        with database.cursor() as cursor:
            cursor.execute("BEGIN")
            try:
                yield
            finally:
                database.connection.rollback()
    else:
        with transaction.atomic(database.alias):
            with database.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                lift_time_limits(cursor)
            yield


def lift_time_limits(cursor: Any) -> None:
    for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
        cursor.execute(f"SET LOCAL {limit} = 0")
