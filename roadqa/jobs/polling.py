"""How an idle worker watches the queue's SQLite file, which cannot call it as Redis does."""

import sqlite3
from contextlib import suppress
from functools import cached_property
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport.sqlalchemy import Channel, Transport

INTERVALS_S = {"quick": 0.02, "batch": 0.1, "training": 1.0, "live": 0.02}
WAITING = """
SELECT 1 FROM kombu_message
WHERE visible = 1 AND queue_id IN (SELECT id FROM kombu_queue WHERE name = ?) LIMIT 1
"""


class GlancingChannel(Channel):
    """kombu's own takes the write lock and a millisecond to find that nothing waits."""

    @cached_property
    def _file(self) -> sqlite3.Connection:
        return sqlite3.connect(settings.QUEUE_FILE, isolation_level=None)

    def _get(self, queue: str) -> Any:  # type: ignore[override]
        # kombu then meets the same trouble, and connects again.
        with suppress(sqlite3.Error):
            if not self._file.execute(WAITING, [queue]).fetchall():
                raise Empty
        return super()._get(queue)


def watch(queue: str) -> None:
    """On the class, since transport options are passed on to SQLAlchemy and refused."""
    Transport.Channel, Transport.polling_interval = GlancingChannel, INTERVALS_S[queue]
