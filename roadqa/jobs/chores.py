"""Tidying up. Every machine does it, since some of it is on each one's own disk."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error as DatabaseError
from django.db import connection

from roadqa.jobs.handlers import do_chores

logger = logging.getLogger(__name__)


class Chores:
    """In a thread, so that a chore that waits for a slow service lets no lease lapse."""

    def __init__(self) -> None:
        self._thread = threading.Thread()

    def start(self) -> None:
        if not self._thread.is_alive():
            self._thread = threading.Thread(target=_do, daemon=True)
            self._thread.start()


def _do() -> None:
    try:
        with _one_machine_at_a_time():
            do_chores()
    except DatabaseError as error:
        logger.warning("Tidying up is put off: %s", error)
    finally:
        connection.close()


@contextmanager
def _one_machine_at_a_time() -> Iterator[None]:
    """Otherwise two could both find that nobody has been told of something, and both tell."""
    _on_postgresql("SELECT pg_advisory_lock(hashtext('roadqa chores'))")
    try:
        yield
    finally:
        _on_postgresql("SELECT pg_advisory_unlock(hashtext('roadqa chores'))")


def _on_postgresql(statement: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(statement)
