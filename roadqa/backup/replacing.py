"""Whether an installation holds data, and setting that aside for a restore."""

import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from roadqa.backup.manifest import HTTPS_FOLDER
from roadqa.backup.sources import stored_files
from roadqa.backup.upgrading import copy_database
from roadqa.backup.versions import UNFINISHED, applied_steps, require_usable, unknown_steps
from roadqa.backup.writing import write_backup
from roadqa.environment import DATABASE_FILE, SECRET_KEY_FILE
from roadqa.storage.folder import FolderStore
from roadqa.storage.store import Store
from workers.refusals import CannotRead, Refusal

# Everything else belongs to one of these.
ROOT_TABLES = ("accounts_user", "accounts_organisation")
DATABASE_FILES = [f"{DATABASE_FILE}{ending}" for ending in ("", "-wal", "-shm", "-journal")]
SQLITE_HEADER = b"SQLite format 3\0"


def holds_data(store: Store | None, coming: Collection[str]) -> bool:
    """What an interrupted attempt to bring these same files left does not count."""
    try:
        applied = applied_steps(connection)
        if UNFINISHED in applied:
            return has_other_files(store, coming)
        return bool(unknown_steps(applied)) or _has_rows() or has_other_files(store, ())
    except DatabaseError:
        if connection.vendor == "sqlite":
            return True
        raise


def has_other_files(store: Store | None, names: Collection[str]) -> bool:
    return store is not None and any(entry.name not in names for entry in stored_files(store))


def _has_rows() -> bool:
    tables = set(connection.introspection.table_names()).intersection(ROOT_TABLES)
    with connection.cursor() as cursor:
        return any(cursor.execute(f"SELECT 1 FROM {it} LIMIT 1").fetchone() for it in tables)


def set_aside(store: Store) -> Path:
    """Gives where it now is. An embedded one is only renamed, which works even if it is damaged."""
    if connection.vendor == "sqlite" and isinstance(store, FolderStore):
        return _rename_aside([*DATABASE_FILES, store.root.name, HTTPS_FOLDER])
    if unknown_steps(applied_steps(connection) - {UNFINISHED}):
        raise Refusal(
            "database_newer",
            "This database was upgraded by a newer RoadQA, so this version cannot keep what it "
            "holds. Nothing was changed. Restore into a new database and an empty store.",
        )
    kept = _new_folder() / "backup.zip"
    try:
        write_backup(kept, store)
    except BaseException:
        kept.parent.rmdir()
        raise
    return kept


def remove_files(store: Store) -> None:
    for entry in list(stored_files(store)):
        store.delete(entry.name)


def is_database_copy(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def put_back_database(copy: Path) -> Path:
    """Undoes an upgrade. Files stay as they are. Gives where the database that was here now is."""
    _check_copy(copy)
    staged = settings.DATA_DIR / f"{DATABASE_FILE}.restoring"
    copy_database(copy, staged)
    kept = _rename_aside(DATABASE_FILES)
    staged.replace(settings.DATA_DIR / DATABASE_FILE)
    return kept


def _check_copy(copy: Path) -> None:
    try:
        with closing(sqlite3.connect(copy)) as database:
            if (said := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(said)
            steps = set(database.execute("SELECT app, name FROM django_migrations"))
    except sqlite3.Error as error:
        message = f"{copy} is damaged or is not RoadQA's ({error}). Nothing was changed."
        raise CannotRead("backup_damaged", message) from error
    require_usable(steps)


def _rename_aside(names: Iterable[str]) -> Path:
    """The database goes first, so what an interruption leaves never passes for the whole."""
    connection.close()
    kept = _new_folder()
    if (key := settings.DATA_DIR / SECRET_KEY_FILE).exists():
        shutil.copy(key, kept)
    for name in names:
        path = settings.DATA_DIR / name
        if path.is_dir() and (path.is_symlink() or path.is_mount()):
            _move_contents(path, kept / name)
        elif path.exists():
            path.rename(kept / name)
    return kept


def _move_contents(folder: Path, target: Path) -> None:
    """It lies on a disk of its own, where the restored files must go too."""
    target.mkdir()
    for path in folder.iterdir():
        # The file system's own, which only root may move.
        if path.name != "lost+found":
            shutil.move(path, target)


def _new_folder() -> Path:
    prefix = f"replaced-{timezone.now():%Y-%m-%d-%H%M%S}-"
    return Path(tempfile.mkdtemp(prefix=prefix, dir=settings.DATA_DIR))
