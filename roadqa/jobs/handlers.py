"""Which function does each kind of job. Dotted names keep the science out of the web process."""

import logging
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

_handlers: dict[str, str] = {}
_guards: dict[str, Callable[[Any], None]] = {}
_warm_ups: list[str] = []
_live_warm_ups: list[str] = []
_chores: list[str] = []

logger = logging.getLogger(__name__)


def register_handler(kind: str, dotted_name: str) -> None:
    """Call from `AppConfig.ready`. The function takes a `roadqa.jobs.context.JobContext`."""
    _handlers[kind] = dotted_name


def register_guard(kind: str, guard: Callable[[Any], None]) -> None:
    """For jobs that a technician may not cancel or retry. It takes an `Access`, and raises."""
    _guards[kind] = guard


def guard_of(kind: str) -> Callable[[Any], None]:
    return _guards.get(kind, lambda access: None)


def register_warm_up(dotted_name: str) -> None:
    """Names something that workers import before their first job. It is not called."""
    _warm_ups.append(dotted_name)


def register_live_warm_up(dotted_name: str) -> None:
    """The same for workers on the live queue, which import nothing else."""
    _live_warm_ups.append(dotted_name)


def register_chore(dotted_name: str) -> None:
    """Names a short function that the supervisor calls every few minutes, to tidy up."""
    _chores.append(dotted_name)


def handler_of(kind: str) -> Callable[[Any], object]:
    return resolve_name(_handlers[kind])


def warm_up(is_live: bool = False) -> None:
    for dotted_name in _live_warm_ups if is_live else [*_handlers.values(), *_warm_ups]:
        try:
            resolve_name(dotted_name)
        except Exception:
            logger.exception("%s cannot be imported, so jobs that need it will fail", dotted_name)


def do_chores() -> None:
    for dotted_name in _chores:
        try:
            resolve_name(dotted_name)()
        except Exception:
            logger.exception("%s failed", dotted_name)
