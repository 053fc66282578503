"""What goes around every migration: one at a time, and a copy of an embedded database first."""

import fcntl
import shlex
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from roadqa.backup.versions import applied_steps, known_steps, require_usable
from roadqa.storage.whole_files import whole_file
from workers.refusals import Refusal

COPIES_FOLDER = "before-upgrade"
COPIES_KEPT = 3


@contextmanager
def upgrading(*, backwards: bool = False) -> Iterator[None]:
    """Migrate inside this. A process that had to wait finds that nothing is left to do."""
    with migration_lock():
        applied = applied_steps(connection)
        require_usable(applied)
        if connection.vendor == "sqlite" and applied and (backwards or known_steps() - applied):
            copy = _keep_copy(len(applied))
            print(
                f"Upgrading the database. It was first copied to {copy}\nTo go back, stop RoadQA, "
                "install the earlier version and run\n    roadqa restore "
                f"{shlex.quote(str(copy))} --replace --data {shlex.quote(str(settings.DATA_DIR))}",
                file=sys.stderr,
            )
        yield


@contextmanager
def migration_lock() -> Iterator[None]:
    """Ends with its process, however that ends."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    import psycopg

    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as session:
        session.execute("SET statement_timeout = 0; SET lock_timeout = 0")
        session.execute("SELECT pg_advisory_lock(hashtext('roadqa migrations'))")
        yield


def _keep_copy(step_count: int) -> Path:
    folder = settings.DATA_DIR / COPIES_FOLDER
    ending = f"-schema-{step_count}.sqlite3"
    copy = folder / f"{timezone.now():%Y-%m-%d-%H%M%S}{ending}"
    try:
        folder.mkdir(exist_ok=True)
        copy_database(Path(connection.settings_dict["NAME"]), copy)
    except (OSError, sqlite3.Error) as error:
        raise Refusal(
            "no_copy",
            f"The database was not upgraded, because it could not first be copied to {folder}: "
            f"{error}. Make room there for one copy of it.",
        ) from error
    # One of each schema, so an upgrade that fails at every start never pushes out the good one.
    others = sorted(set(folder.glob("*-schema-*.sqlite3")) - {copy}, reverse=True)
    kept = [path for path in others if not path.name.endswith(ending)][: COPIES_KEPT - 1]
    for path in set(others) - set(kept):
        path.unlink()
    return copy


def copy_database(source: Path, target: Path) -> None:
    """As of one instant, in one file that needs no log beside it."""
    with (
        whole_file(target) as part,
        closing(sqlite3.connect(source, timeout=120)) as original,
        closing(sqlite3.connect(part)) as copy,
    ):
        original.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")
