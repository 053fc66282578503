"""Faults of the storage, which are nobody's file's fault and pass once they are put right."""

import errno
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

# PostgreSQL's `disk_full`.
FULL_SQLSTATE = "53100"
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
# Libraries in C and Rust give the system's or SQLite's words, but no number.
FULL_WORDS = ("No space left on device", "Disk quota exceeded", "database or disk is full")


class StorageUnavailable(Exception):
    """No `OSError`, so that nothing takes it for a missing or damaged file."""


@dataclass(frozen=True)
class Outage:
    code: str
    status: int
    cause: str
    remedy: str

    @property
    def message(self) -> str:
        return f"{self.cause} Nothing that was saved earlier is lost. {self.remedy}"


DISK_FULL = Outage(
    "disk_full",
    507,
    "The server's disk is full.",
    "Ask your administrator to free some space, then try again.",
)
UNAVAILABLE = Outage(
    "storage_unavailable",
    503,
    "The server cannot reach its file storage.",
    "Try again in a few minutes, and tell your administrator if it lasts.",
)


def outage_behind(error: BaseException) -> Outage | None:
    """Libraries wrap errors in their own, so each cause is looked at."""
    for cause in _causes(error):
        if _is_full(cause):
            return DISK_FULL
        if isinstance(cause, StorageUnavailable):
            return UNAVAILABLE
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _is_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno:
        return error.errno in NO_SPACE
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    if state := getattr(error, "sqlstate", None):
        return bool(state == FULL_SQLSTATE)
    # RoadQA's own errors may quote a user's file.
    is_own = type(error).__module__.startswith(("roadqa.", "workers."))
    return not is_own and any(words in str(error) for words in FULL_WORDS)
