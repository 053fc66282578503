"""Looking after the broker. Its messages may be lost at any time: supervisors send them again."""

import sqlite3
from contextlib import closing

from django.conf import settings

from roadqa.celery import app
from roadqa.jobs.models import Job


def prepare_broker() -> None:
    """Connects, and makes the queues before several processes can race to."""
    if not settings.REDIS_URL:
        _in_queue_file("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for queue in Job.Queue.values:
            app.amqp.queues[queue](connection.default_channel).declare()


def import_transport() -> None:
    app.connection_for_write().get_transport_cls()


def prune_messages() -> None:
    """The SQLite transport only marks a message as delivered."""
    if not settings.REDIS_URL:
        _in_queue_file("DELETE FROM kombu_message WHERE NOT visible")


def _in_queue_file(statement: str) -> None:
    with closing(sqlite3.connect(settings.QUEUE_FILE, timeout=30, isolation_level=None)) as file:
        file.execute(statement)
