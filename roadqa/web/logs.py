"""The log: a line for each record, as JSON or for reading, with what was then being done."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction

from roadqa.web.redaction import redacted

Facts = dict[str, Any]
LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
# JSON is for a collector, which wants every request. A terminal wants only trouble.
USUAL_LEVELS = {"text": "WARNING", "json": "INFO"}

# "web", "worker", "supervisor" or "command".
process = {"role": "command"}
_at_hand: ContextVar[Callable[[], Facts]] = ContextVar("at_hand", default=dict)
_audit = logging.getLogger("roadqa.audit")


def configuration(variables: Mapping[str, str]) -> dict[str, Any]:
    form = variables.get("ROADQA_LOG_FORMAT", "").strip().lower() or "text"
    if form not in USUAL_LEVELS:
        raise ImproperlyConfigured("ROADQA_LOG_FORMAT is text or json.")
    level = variables.get("ROADQA_LOG", "").strip().upper() or USUAL_LEVELS[form]
    if level not in LEVELS:
        raise ImproperlyConfigured(f"ROADQA_LOG is one of {', '.join(LEVELS)}.")
    logging.captureWarnings(form == "json")
    handler = {"class": "logging.StreamHandler", "formatter": form}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"text": {"()": ReadableLines}, "json": {"()": JsonLines}},
        "filters": {
            "paths": {"()": WithoutPaths},
            "outages": {"()": "roadqa.web.outages.InOneLine"},
            "repeats": {"()": "roadqa.web.outages.OnceAMinute"},
        },
        "handlers": {"stderr": handler | {"filters": ["paths", "outages"]}},
        # Below a warning, libraries quote addresses, signatures and queries.
        "root": {"handlers": ["stderr"], "level": max(level, "WARNING", key=LEVELS.index)},
        "loggers": {
            "roadqa": {"level": level},
            "django": {"handlers": [], "level": "NOTSET"},
            "django.request": {"level": "ERROR"},
            "psycopg.pool": {"filters": ["repeats"]},
        },
    }


@contextmanager
def about(facts: Callable[[], Facts]) -> Iterator[None]:
    """Every line that is logged within the block carries these facts."""
    before = _at_hand.set(facts)
    try:
        yield
    finally:
        _at_hand.reset(before)


def facts_at_hand() -> Facts:
    return _at_hand.get()()


def audit(event: str, **facts: object) -> None:
    """A sign-in or an act of administration, once it is stored. Give ids, never what was typed."""
    transaction.on_commit(partial(_audit.info, event, extra={"facts": facts}))


class WithoutPaths(logging.Filter):
    """Django ends what it says of a request with the path, which can hold a one-time link."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == "django.request":
            record.msg, record.args = "A fault in %s", (facts_at_hand().get("route", "a request"),)
            # Any other has its own line from `observing`.
            return bool(record.exc_info)
        if record.name.startswith("django.security."):
            # The rest of them quote a header.
            record.msg, record.args, record.exc_info = "The request was refused", (), None
        return True


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.fields(record), default=str)

    def fields(self, record: logging.LogRecord) -> Facts:
        second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        facts = facts_at_hand() | getattr(record, "facts", {})
        private = facts.pop("private", ())
        # An event's name is fixed, and a client must not blank it by sending it as a secret.
        is_event = hasattr(record, "facts")
        fields = {
            "time": f"{second}.{int(record.msecs):03d}Z",
            "level": record.levelname,
            "role": process["role"],
            "pid": record.process,
            "logger": record.name,
            "message": record.msg if is_event else redacted(record.getMessage(), private),
            **{name: value for name, value in facts.items() if value is not None},
        }
        if record.exc_info and record.exc_info[0]:
            fields["exception"] = redacted(self.formatException(record.exc_info), private)
        return fields


class ReadableLines(JsonLines):
    def format(self, record: logging.LogRecord) -> str:
        fields = self.fields(record)
        # Indented, so that nothing that an exception quotes can pass for a line of its own.
        trace = [f"    {line}" for line in fields.pop("exception", "").splitlines()]
        start = "{time} {level} {role}[{pid}] {logger}: {message}".format_map(fields)
        facts = [f"{name}={value}" for name, value in list(fields.items())[6:]]
        return "\n".join(map(_printable, [" ".join([start, *facts]), *trace]))


def _printable(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in line)
