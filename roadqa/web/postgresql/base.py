"""Django's PostgreSQL backend, with a pool that recovers at once from a restart of the server."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check pauses ever longer between dead connections, and all are dead."""
        pool: Any = self.pool
        while True:
            connection = super().get_new_connection(conn_params)
            if pool is None or _answers(pool, connection):
                return connection
            pool.putconn(connection)
            pool.check()


def _answers(pool: Any, connection: Any) -> bool:
    try:
        pool.check_connection(connection)
    except psycopg.Error:
        return False
    return True
