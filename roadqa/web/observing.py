"""Gives each request an id, a line in the log and its place in the metrics."""

import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from roadqa.web.limits import Message, Receive, Send
from roadqa.web.logs import Facts, about
from roadqa.web.meters import REQUESTS, meter

HEADER = "X-Request-ID"
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
# Machines ask for these all day.
ROUTINE = ("healthz", "metrics")

logger = logging.getLogger("roadqa.request")


def observe(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Middleware, and the outermost. An id that a client sends is not believed."""

    def observing(request: HttpRequest) -> Any:
        request_id, start = secrets.token_hex(8), time.perf_counter()
        with about(partial(_facts_of, request, request_id)):
            response = get_response(request)
            _note(request, response.status_code, time.perf_counter() - start)
        response[HEADER] = request_id
        return response

    return observing


def _note(request: HttpRequest, status: int, duration_s: float) -> None:
    route = _route_of(request)
    meter.observe(REQUESTS, (route, str(status)), duration_s)
    if logger.isEnabledFor(level := _level_of(route, status)):
        method = request.method if request.method in METHODS else "other"
        facts = {"method": method, "status": status, "duration_ms": round(duration_s * 1000, 1)}
        facts["address"] = request.META.get("REMOTE_ADDR")
        logger.log(level, "request", extra={"facts": facts})


def _level_of(route: str, status: int) -> int:
    if status == 500:
        return logging.ERROR
    return logging.DEBUG if route in ROUTINE and status == 200 else logging.INFO


def _route_of(request: HttpRequest) -> str:
    if request.resolver_match:
        return request.resolver_match.view_name
    return "healthz" if request.path_info == "/healthz" else "unmatched"


def _facts_of(request: HttpRequest, request_id: str) -> Facts:
    arguments = request.resolver_match.kwargs if request.resolver_match else {}
    secret_parts = [arguments[name] for name in ("secret", "key") if name in arguments]
    credential = request.META.get("HTTP_AUTHORIZATION", "").rpartition(" ")[2]
    return {
        "request_id": request_id,
        "route": _route_of(request),
        "project_id": arguments.get("project_id"),
        "user_id": _user_id_of(request),
        "private": [*secret_parts, credential, request.META.get("QUERY_STRING", "")],
    }


def _user_id_of(request: HttpRequest) -> int | None:
    """Only if the request has already looked, since the database may be what has failed."""
    user = vars(request).get("user")
    if type(user) is SimpleLazyObject:
        user = vars(request).get("_cached_user")
    return getattr(user, "pk", None)


class CountSockets:
    def __init__(self, application: Callable[..., Awaitable[None]]):
        self.application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        meter.open_sockets += 1
        try:
            await self.application(scope, receive, send)
        finally:
            meter.open_sockets -= 1
