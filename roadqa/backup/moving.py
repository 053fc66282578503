"""Moving an embedded installation to the servers: a restore, with it in place of a backup."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, connections

from roadqa import environment
from roadqa.backup.replacing import has_other_files, holds_data
from roadqa.backup.restoring import copy_files, copy_tables, unfinished
from roadqa.backup.running import require_no_other_machine
from roadqa.backup.sources import Installation
from roadqa.backup.verifying import Findings, verify_installation
from roadqa.backup.versions import applied_steps, require_usable
from roadqa.results.snapshots import one_instant
from roadqa.storage.store import Store
from roadqa.storage.stores import store_at
from workers.refusals import Refusal

SOURCE = "embedded"


def move_installation(store: Store) -> Findings:
    """Of the database and the files, whichever the settings now put elsewhere."""
    with _embedded() as source:
        names = source.file_sizes() if settings.STORAGE_URL else {}
        if connection.vendor == "sqlite":
            _require_empty(has_other_files(store, names))
            return verify_installation(store, copy_files(source, store, names))
        require_no_other_machine()
        _require_empty(holds_data(store if settings.STORAGE_URL else None, names))
        with unfinished():
            copy_tables(source)
            return verify_installation(store, copy_files(source, store, names))


@contextmanager
def _embedded() -> Iterator[Installation]:
    described = environment.database(None, settings.DATA_DIR)
    connections.settings[SOURCE] = connections.configure_settings({"default": described})["default"]
    with closing(connections[SOURCE]) as database, one_instant(database):
        require_usable(applied_steps(database))
        yield Installation(database, store_at(Path(settings.MEDIA_ROOT)))


def _require_empty(has_data: bool) -> None:
    if has_data:
        raise Refusal(
            "not_empty",
            "The database or the bucket already holds data. Nothing was changed. Give a new "
            "database, and an empty bucket or a prefix of its own.",
        )
