"""Which function does each kind of job. Dotted names keep the science out of the web process."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

_handlers: dict[str, str] = {}
_warm_ups: list[str] = []


def register_handler(kind: str, dotted_name: str) -> None:
    """Call from `AppConfig.ready`. The function takes a `roadqa.jobs.context.JobContext`."""
    _handlers[kind] = dotted_name


def register_warm_up(dotted_name: str) -> None:
    """Names something that workers import before their first job. It is not called."""
    _warm_ups.append(dotted_name)


def handler_of(kind: str) -> Callable[[Any], object]:
    return resolve_name(_handlers[kind])


def warm_up() -> None:
    for dotted_name in [*_handlers.values(), *_warm_ups]:
        resolve_name(dotted_name)
