"""Whether the database is sound: its pages and indexes, and the links between its rows."""

from collections.abc import Iterator
from typing import Any

from django.apps.registry import Apps
from django.db import connection
from django.db.models import Exists, OuterRef

from roadqa.backup.reading import row_count, tables_of
from roadqa.results.snapshots import one_instant

REMEDY = "Restore the latest backup with `roadqa restore FILE --replace`."
INVALID_INDEXES = "SELECT indexrelid::regclass::text FROM pg_index WHERE NOT indisvalid"


def database_faults(models: Apps) -> list[str]:
    with one_instant(connection):
        if connection.vendor == "sqlite":
            return [*_page_faults(), *_link_faults(models)]
        # PostgreSQL checks each page as it reads it.
        for table in tables_of(models):
            row_count(connection, table)
        return [*_index_faults(), *_link_faults(models)]


def _page_faults() -> list[str]:
    with connection.cursor() as cursor:
        said = [" ".join(row[0].split()) for row in cursor.execute("PRAGMA integrity_check(10)")]
    return [f"The database is damaged: {it}. {REMEDY}" for it in said if it != "ok"]


def _index_faults() -> list[str]:
    with connection.cursor() as cursor:
        names = [row[0] for row in cursor.execute(INVALID_INDEXES)]
    return [f"The index {name} is invalid. Run REINDEX INDEX {name} in psql." for name in names]


def _link_faults(models: Apps) -> Iterator[str]:
    for model in models.get_models(include_auto_created=True):
        for link in model._meta.local_concrete_fields if model._meta.managed else ():
            if getattr(link, "db_constraint", False) and (count := _dangling(model, link)):
                table = model._meta.db_table
                yield f"The {link.name} of {count} rows of {table} does not exist. {REMEDY}"


def _dangling(model: Any, link: Any) -> int:
    same = {link.target_field.attname: OuterRef(link.attname)}
    exists = Exists(link.related_model._base_manager.filter(**same))
    return int(model._base_manager.filter(~exists, **{f"{link.attname}__isnull": False}).count())
