import pytest
from django.db.utils import ConnectionHandler

from roadqa.web.sqlite import base


@pytest.fixture
def connect(tmp_path, monkeypatch, django_db_blocker):
    monkeypatch.setattr(base, "_idle", [])
    monkeypatch.setattr(base, "_most_idle", 2)
    options = {"init_command": "PRAGMA journal_mode=WAL"}
    settings = {"ENGINE": "roadqa.web.sqlite", "NAME": tmp_path / "file", "OPTIONS": options}
    with django_db_blocker.unblock():
        yield lambda: ConnectionHandler({"default": settings})["default"]


def count(connection):
    return connection.cursor().execute("SELECT COUNT(*) FROM runs").fetchone()[0]


def test_a_kept_connection_sees_new_rows_although_its_last_user_stopped_reading(connect):
    writer, first, second = connect(), connect(), connect()
    writer.cursor().execute("CREATE TABLE runs AS VALUES (1), (2), (3)")
    half_read = first.cursor()
    half_read.execute("SELECT * FROM runs").fetchone()
    kept = first.connection
    first.close()
    writer.cursor().execute("INSERT INTO runs VALUES (4)")
    assert count(second) == 4
    assert second.connection is kept


def test_an_open_transaction_is_never_passed_on(connect):
    first = connect()
    for statement in ("CREATE TABLE runs (id)", "BEGIN", "INSERT INTO runs VALUES (1)"):
        first.cursor().execute(statement)
    first.close()
    assert count(connect()) == 0
