"""Keeping a restore and a running installation apart."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import IO

from django.db import connection

from workers.refusals import Refusal

IN_USE_LOCK, SERVE_LOCK = "in-use.lock", "serve.lock"
# A connection that has just been closed is listed for a moment longer.
LOOKS, LOOK_EVERY_S = 10, 0.2
OTHER_SESSIONS = """
SELECT count(*) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND backend_type = 'client backend'
    AND application_name <> current_setting('application_name')
"""


@cache
def mark_in_use(folder: Path) -> IO[str]:
    """Until this process ends."""
    lock = (folder / IN_USE_LOCK).open("a")
    if not _take(lock, fcntl.LOCK_SH):
        lock.close()
        raise Refusal(
            "restore_running", f"{folder} is being restored or moved. Wait until that has finished."
        )
    return lock


@contextmanager
def stopped(folder: Path) -> Iterator[None]:
    """Refuses while anything runs on the folder, and lets nothing start on it."""
    with ExitStack() as held:
        for name in (IN_USE_LOCK, SERVE_LOCK):
            if not _take(held.enter_context((folder / name).open("a")), fcntl.LOCK_EX):
                raise Refusal(
                    "still_running",
                    f"RoadQA is running on {folder}. Stop it, with its workers and any backup, "
                    "and run this again.",
                )
        yield


def name_own_sessions() -> None:
    """Call before connecting, so that `require_no_other_machine` can tell them from others'."""
    options = connection.settings_dict["OPTIONS"]
    if connection.vendor == "postgresql":
        options["application_name"] = f"roadqa restore {os.urandom(4).hex()}"


def require_no_other_machine() -> None:
    if connection.vendor != "postgresql":
        return
    for _ in range(LOOKS):
        with connection.cursor() as cursor:
            (count,) = cursor.execute(OTHER_SESSIONS).fetchone()
        if not count:
            return
        time.sleep(LOOK_EVERY_S)
    raise Refusal(
        "still_running",
        f"RoadQA seems to be running on this database (other connections under its role: {count}). "
        "Stop the site and the workers on every machine, close any psql, and run this again.",
    )


def _take(lock: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
