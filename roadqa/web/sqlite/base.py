"""Django's SQLite backend, with connections that can outlive a request.

Each request has a thread, and so a connection, of its own. A new one reads the whole schema and
starts with empty caches, which costs more than most requests' queries do.
"""

import sqlite3
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

_idle: list[sqlite3.Connection] = []
_most_idle = 0


def keep_connections(most: int) -> None:
    """For the web process. Elsewhere, closing the last connection must leave one whole file."""
    global _most_idle
    _most_idle = most


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        with suppress(IndexError):
            return _idle.pop()
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = super().create_cursor(name)
        self._cursors.add(cursor)
        return cursor

    def _close(self) -> None:
        is_sound = not (self.errors_occurred or self.connection.in_transaction)
        if not is_sound or len(_idle) >= _most_idle:
            super()._close()  # type: ignore[misc]
            return
        # One left half read would keep the next request in the past.
        for cursor in list(self._cursors):
            cursor.close()
        _idle.append(self.connection)
