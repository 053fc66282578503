import sqlite3
from contextlib import closing
from queue import Empty

import pytest
from kombu import Connection

from roadqa.jobs.polling import GlancingChannel

# kombu uses a loader option that SQLAlchemy deprecates.
pytestmark = pytest.mark.filterwarnings("ignore:The ``noload``")


@pytest.fixture
def channel(settings, tmp_path):
    settings.QUEUE_FILE = tmp_path / "queue.sqlite3"
    with Connection(f"sqla+sqlite:///{settings.QUEUE_FILE}") as connection:
        yield GlancingChannel(connection.transport)


def test_a_message_comes_once_and_only_from_its_own_queue(channel):
    with pytest.raises(Empty):
        channel._get("quick")
    channel._put("batch", {"said": "wake"})
    with pytest.raises(Empty):
        channel._get("quick")
    assert channel._get("batch") == {"said": "wake"}
    with pytest.raises(Empty):
        channel._get("batch")


def test_an_empty_queue_is_seen_while_a_sender_holds_the_write_lock(channel):
    channel._new_queue("quick")
    with closing(sqlite3.connect(channel.session.bind.url.database)) as sender:
        sender.execute("BEGIN IMMEDIATE")
        with pytest.raises(Empty):
            channel._get("quick")
