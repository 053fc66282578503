import sqlite3

from django.db import OperationalError, connection

from tests.fixtures.people import api_as


def on_a_full_disk(execute, sql, *rest):
    if not sql.startswith("UPDATE"):
        return execute(sql, *rest)
    cause = sqlite3.OperationalError("database or disk is full")
    cause.sqlite_errorname = "SQLITE_FULL"
    raise OperationalError from cause


def test_a_token_still_reads_when_its_use_cannot_be_noted(technician):
    api = api_as(technician)
    with connection.execute_wrapper(on_a_full_disk):
        assert api.get("/api/v1/me/").status_code == 200
