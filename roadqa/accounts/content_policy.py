"""Gives every response its content security policy."""

from collections.abc import Callable
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest

from roadqa.accounts.models import Installation
from roadqa.web import policy


def add_policy(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Middleware."""

    def adding(request: HttpRequest) -> Any:
        response = get_response(request)
        response[policy.HEADER] = _policy_of(request, response)
        return response

    return adding


def _policy_of(request: HttpRequest, response: Any) -> str:
    content_type = response.get("Content-Type", "")
    if response.streaming or response.has_header("Content-Disposition"):
        return policy.for_file(content_type)
    if not content_type.startswith(("text/html", "text/javascript")):
        return policy.for_file(content_type)
    is_whole_page = response.status_code == 200 and "HX-Request" not in request.headers
    return policy.for_page(_map_origins() if is_whole_page else [])


def _map_origins() -> list[str]:
    try:
        return Installation.current().basemap_origins()
    except DatabaseError:
        return []
