"""Telling a service that is away from a fault. Requests then get a 503, and jobs wait."""

import sys
from collections.abc import Iterator

from django.db import InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

DATABASE, REDIS = "The database", "Redis"
RETRY_AFTER_S = 5
# A lost connection, a shutdown, a deadlock, no free connection, and a standby not yet promoted.
PASSING_SQL_STATES = ("08", "57P", "40", "53300", "25006")
FOR_REQUESTS = (
    "{service} is not answering just now. What was saved before is safe. Try again in a minute, "
    "and tell your administrator if it lasts."
)


class Outage(Exception):
    """Raise it from the error of a service that is away, with its name, as "The file store"."""

    def __init__(self, service: str):
        super().__init__(f"{service} is not answering")
        self.service = service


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
    if isinstance(error, Outage):
        return error.service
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


def server_error(request: HttpRequest) -> HttpResponse:
    """As Django's `handler500`, it also hears of errors in middleware, such as a session's."""
    if (service := service_away(sys.exception())) is None:
        return defaults.server_error(request)
    message = FOR_REQUESTS.format(service=service)
    headers = {"Retry-After": str(RETRY_AFTER_S), "Cache-Control": "no-store"}
    if request.path.startswith("/api/"):
        body = {"error": {"code": "unavailable", "message": message}}
        return JsonResponse(body, status=503, headers=headers)
    # Without the request, so that nothing on the page asks the database who is signed in.
    page = render_to_string("503.html", {"message": message})
    return HttpResponse(page, status=503, headers=headers)
