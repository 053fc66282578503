"""Filling an empty installation from a backup, or from another installation.

From the first change to the last, the database is marked as unfinished, and nothing starts on it.
"""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from roadqa.backup import reading
from roadqa.backup.archive import Archive
from roadqa.backup.loading import empty_tables, fill_tables
from roadqa.backup.named_files import is_unaltered, recorded_hashes
from roadqa.backup.reading import Batch, Table
from roadqa.backup.replacing import remove_files
from roadqa.backup.sources import Hashing, Source, side_by_side
from roadqa.backup.upgrading import migration_lock
from roadqa.backup.versions import UNFINISHED, Step, applied_steps, known_steps
from roadqa.jobs.agreement import KEY
from roadqa.jobs.models import Agreement, Job, Worker
from roadqa.jobs.sweep import release_workers
from roadqa.storage.folder import FolderStore
from roadqa.storage.store import BLOCK_BYTES, Store
from roadqa.storage.whole_files import whole_file
from roadqa.uploads.models import Transfer
from roadqa.workspace.gis.postgis.store import run
from roadqa.workspace.gis.postgis.views import drop_views
from workers.refusals import Refusal


def restore_backup(archive: Archive, store: Store) -> None:
    """Whatever the installation held must have been set aside."""
    with unfinished():
        remove_files(store)
        copy_tables(archive)
        copy_files(archive, store, archive.file_sizes())
        _write_keys(archive.key_files())


@contextmanager
def unfinished() -> Iterator[None]:
    recorder = MigrationRecorder(connection)
    with migration_lock():
        if UNFINISHED not in applied_steps(connection):
            recorder.record_applied(*UNFINISHED)
        yield
        recorder.record_unapplied(*UNFINISHED)


def copy_tables(source: Source) -> None:
    """Into the schema that they came from, which is then migrated like any other."""
    if connection.vendor == "postgresql":
        _drop_gis()
    _migrate_to(source.steps)
    counts: Counter[str] = Counter()
    fill_tables(source.tables, partial(_counted, source, counts))
    _require_counts(source.tables, counts)
    # On PostgreSQL this also makes the views for GIS tools, and lets the restored logins read them.
    if connection.vendor == "postgresql" or known_steps() - source.steps:
        call_command("migrate", verbosity=0, interactive=False)
    _release_work()


def copy_files(source: Source, store: Store, names: Iterable[str]) -> dict[str, str]:
    """Gives the hash of each, as it was read."""
    return dict(side_by_side(partial(_copy_file, source, store), names))


def repair_files(archive: Archive, store: Store, names: set[str]) -> list[str]:
    """Puts back those of which the backup has a good copy, and gives their names."""
    members = {name: archive.manifest.files[name] for name in names & archive.manifest.files.keys()}
    recorded = recorded_hashes(reading.models_at(applied_steps(connection)), connection.alias)
    good = [
        name
        for name, member in members.items()
        if is_unaltered(name, member.sha256, recorded) and archive.is_whole(member)
    ]
    return sorted(copy_files(archive, store, good))


def require_room(archive: Archive, store: Store, freed_bytes: int) -> None:
    sizes = archive.file_sizes() if isinstance(store, FolderStore) else {}
    needed = sum(sizes.values()) - (freed_bytes if sizes else 0)
    if connection.vendor == "sqlite":
        needed += sum(member.size for member in archive.manifest.rows.values())
    if (free := store.free_bytes()) < needed:
        raise Refusal(
            "disk_full",
            f"The restore needs at least {needed / 1e6:,.0f} MB in {settings.DATA_DIR}, and its "
            f"disk has {free / 1e6:,.0f} MB free. Nothing was changed. Free some space.",
        )


def _counted(source: Source, counts: Counter[str], table: Table) -> Iterator[Batch]:
    for batch in source.batches(table):
        counts[table.name] += len(batch)
        yield batch


def _require_counts(tables: Iterable[Table], counts: Counter[str]) -> None:
    for table in tables:
        if (found := reading.row_count(connection, table)) != counts[table.name]:
            raise Refusal(
                "rows_differ",
                f"{table.name} has {found} rows where {counts[table.name]} were copied. Make sure "
                "that nothing else writes to the database, and run this again.",
            )


def _copy_file(source: Source, store: Store, name: str) -> str:
    with source.open(name) as stream:
        hashing = Hashing(stream)
        store.save(name, io.BufferedReader(hashing, BLOCK_BYTES))
    return hashing.digest.hexdigest()


def _drop_gis() -> None:
    """The views would hold the schema fast, and what is drawn is of other rows. Both come back."""
    drop_views()
    run("DROP SCHEMA IF EXISTS gis_store CASCADE")


def _migrate_to(wanted: set[Step]) -> None:
    applied = applied_steps(connection) - {UNFINISHED}
    if applied - wanted:
        empty_tables(reading.tables_of(reading.models_at(applied)))
        _apply(applied - wanted, backwards=True)
    if wanted - applied:
        _apply(wanted - applied, backwards=False)


def _apply(steps: set[Step], *, backwards: bool) -> None:
    """The `migrate` command takes one app's target, and here each app has its own."""
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [(it, backwards) for it, _ in whole if (it.app_label, it.name) in steps]
    executor.migrate(None, plan[::-1] if backwards else plan)


@transaction.atomic
def _release_work() -> None:
    """The machines of that time are not here, and nor are the parts of unfinished uploads."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    workers = {*running.values_list("worker", flat=True)}
    release_workers(workers | {*Worker.objects.values_list("name", flat=True)}, blameless=True)
    Worker.objects.all().delete()
    Agreement.objects.exclude(name=KEY).delete()
    Transfer.objects.filter(upload=None).delete()


def _write_keys(contents: Mapping[str, bytes]) -> None:
    for name, content in contents.items():
        path = settings.DATA_DIR / name
        path.parent.mkdir(exist_ok=True)
        with whole_file(path) as part:
            part.write_bytes(content)
