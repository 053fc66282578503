"""Telling a service that is away from a fault. Requests then get a 503, and jobs wait."""

import logging
import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

from django.db import InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from roadqa.storage.faults import StorageUnavailable, is_disk_full
from roadqa.web.logs import facts_at_hand

DATABASE, REDIS = "The database", "Redis"
STORAGE, DISK = "The file storage", "The server's disk"
RETRY_AFTER_S = 5
REPEAT_AFTER_S = 60
# A lost connection, a shutdown, a deadlock, no free connection, and a standby not yet promoted.
PASSING_SQL_STATES = ("08", "57P", "40", "53300", "25006")
FOR_REQUESTS = (
    "{service} is not answering just now. What was saved before is safe. Try again in a minute, "
    "and tell your administrator if it lasts."
)
FOR_A_FULL_DISK = (
    "The server's disk is full, so this could not be done. What was saved before is safe. Ask your "
    "administrator to free some space, then try again."
)


class Answer(NamedTuple):
    status: int
    code: str
    message: str

    def as_dict(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}


def answer_to(error: BaseException | None) -> Answer | None:
    """None for a fault."""
    if (service := service_away(error)) == DISK:
        return Answer(507, "disk_full", FOR_A_FULL_DISK)
    return Answer(503, "unavailable", FOR_REQUESTS.format(service=service)) if service else None


def trouble_with(service: str) -> str:
    return f"{service} is {'full' if service == DISK else 'not answering'}"


def service_away(error: BaseException | None) -> str | None:
    """Causes count too, since a reader may take any error for a damaged file."""
    return next(filter(None, map(_service_of, _causes(error))), None)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _service_of(error: BaseException) -> str | None:
    if is_disk_full(error):
        return DISK
    if isinstance(error, StorageUnavailable):
        return STORAGE
    if isinstance(error, InterfaceError) or _is_passing_in_database(error):
        return DATABASE
    is_of_redis = _is_a(error, "redis", "ConnectionError") or _is_a(error, "redis", "TimeoutError")
    return REDIS if is_of_redis else None


def _is_passing_in_database(error: BaseException) -> bool:
    if state := getattr(error, "sqlstate", None):
        return state.startswith(PASSING_SQL_STATES)
    is_locked = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return is_locked or _is_a(error, "psycopg", "OperationalError")


def _is_a(error: BaseException, module: str, name: str) -> bool:
    """A library that was never imported has raised nothing, and need not be imported to ask."""
    return isinstance(error, getattr(sys.modules.get(module), name, ()))


class InOneLine(logging.Filter):
    """Every request fails during an outage, and their tracebacks would bury its cause."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and (service := service_away(error := record.exc_info[1])):
            record.msg, record.args = "%s: %s", (trouble_with(service), error)
            record.exc_info = None
        return True


class OnceAMinute(logging.Filter):
    """The pool of connections says the same of each one that it tries while PostgreSQL is away."""

    def __init__(self) -> None:
        super().__init__()
        self._said_s: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        kind = str(record.msg)
        if 0 <= record.created - self._said_s.get(kind, -math.inf) < REPEAT_AFTER_S:
            return False
        self._said_s[kind] = record.created
        return True


def server_error(request: HttpRequest) -> HttpResponse:
    """As Django's `handler500`, it also hears of errors in middleware, such as a session's."""
    if (answer := answer_to(sys.exception())) is None:
        fault = {"request_id": facts_at_hand().get("request_id")}
        return HttpResponse(render_to_string("500.html", fault), status=500)
    headers = {"Retry-After": str(RETRY_AFTER_S), "Cache-Control": "no-store"}
    if request.path.startswith("/api/"):
        return JsonResponse({"error": answer.as_dict()}, status=answer.status, headers=headers)
    # Without the request, so that nothing on the page asks the database who is signed in.
    page = render_to_string("503.html", answer.as_dict())
    return HttpResponse(page, status=answer.status, headers=headers)
