"""Faults of the storage, which are nobody's file's fault and pass once they are put right."""

import errno
import shutil

from django.conf import settings

# PostgreSQL's `disk_full`.
FULL_SQL_STATE = "53100"
# Libraries in C and Rust give the system's or SQLite's words, but no number.
FULL_WORDS = ("No space left on device", "Disk quota exceeded", "database or disk is full")
# What `tempfile` says when its trial write fails everywhere.
NO_TEMP_FOLDER = "No usable temporary directory"
NEARLY_FULL_BYTES = 1024**2


class StorageUnavailable(Exception):
    """No `OSError`, so that nothing takes it for a missing or damaged file."""


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno:
        return error.errno in (errno.ENOSPC, errno.EDQUOT) or NO_TEMP_FOLDER in str(error.strerror)
    if state := getattr(error, "sqlstate", None):
        return bool(state == FULL_SQL_STATE)
    if name := getattr(error, "sqlite_errorname", ""):
        # SQLite says only "disk I/O error" when it is the index of its log that cannot grow.
        is_vague = name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN"))
        return name == "SQLITE_FULL" or (is_vague and _is_nearly_full())
    # Other errors may quote a user's file.
    is_of_writing = isinstance(error, OSError) or type(error).__module__.startswith("pyogrio")
    return is_of_writing and any(words in str(error) for words in FULL_WORDS)


def _is_nearly_full() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free < NEARLY_FULL_BYTES
