"""Which migrations a database has had, against those that this code knows."""

import pkgutil
from importlib.util import find_spec

from django.apps import apps
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from workers.refusals import Refusal

# An app and the name of one of its migrations.
Step = tuple[str, str]

# Among the migrations while a restore runs, where every machine and every version will see it.
UNFINISHED: Step = ("restore", "unfinished")


def known_steps() -> set[Step]:
    """From the files' names alone, since importing them all would slow every start."""
    steps = set()
    for app in apps.get_app_configs():
        package, _ = MigrationLoader.migrations_module(app.label)
        if package and (spec := find_spec(package)) and spec.submodule_search_locations:
            names = (
                module.name for module in pkgutil.iter_modules(spec.submodule_search_locations)
            )
            steps |= {(app.label, name) for name in names if not name.startswith(("_", "~"))}
    return steps


def applied_steps(database: Database) -> set[Step]:
    recorder = MigrationRecorder(database)
    return set(recorder.migration_qs.values_list("app", "name")) if recorder.has_table() else set()


def unknown_steps(steps: set[Step]) -> list[str]:
    """Those from a later version. Ones that have since been squashed are not."""
    if unknown := steps - known_steps():
        for migration in MigrationLoader(None).disk_migrations.values():
            unknown -= set(migration.replaces)
    return sorted(".".join(step) for step in unknown)


def require_usable(applied: set[Step]) -> None:
    if UNFINISHED in applied:
        raise Refusal(
            "restore_unfinished",
            "A restore or a move into this database has not finished, so it holds only part of "
            "the data. If that was interrupted, run the same command again.",
        )
    if unknown := unknown_steps(applied):
        raise Refusal(
            "database_newer",
            f"This database was upgraded by a newer RoadQA (it has had {unknown[0]}), and this "
            "version could damage it. Nothing was changed. Install the newer version, or go back "
            "with `roadqa restore FILE --replace`, giving a backup from before the upgrade or a "
            "copy from the data folder's before-upgrade/.",
        )
