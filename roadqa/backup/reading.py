"""Reading every table of either database, as rows that either will take.

Values are as SQLite holds them: dates, instants (in UTC), UUIDs and JSON are text.
"""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel

from roadqa.backup.versions import Step, known_steps

Batch = list[Any]

BATCH_ROWS = 2000
# Rows with JSON or bytes in them can each hold megabytes.
BULKY_BATCH_ROWS = 20
# Django writes an instant to SQLite with six decimals or none, and compares it there as text.
AS_TEXT = {
    "DateTimeField": "replace(to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), "
    "'.000000', '')",
    "DateField": "to_char({}::timestamp, 'YYYY-MM-DD')",
    "UUIDField": "replace({}::text, '-', '')",
    "JSONField": "{}::text",
}


class Table(BaseModel):
    name: str
    # Each column's name, and Django's name for its kind of field.
    columns: dict[str, str]
    # The highest id ever given, also to a row that has since gone.
    last_id: int = 0


def models_at(steps: set[Step]) -> Apps:
    """The models as they were after these migrations."""
    if steps >= known_steps():
        return apps
    loader = MigrationLoader(None)
    return loader.project_state([step for step in steps if step in loader.graph.nodes]).apps


def tables_of(models: Apps) -> list[Table]:
    """Columns that the database works out itself, such as PostGIS points, are in no model."""
    metas = (model._meta for model in models.get_models(include_auto_created=True))
    return [
        Table(name=meta.db_table, columns=_columns(meta.local_concrete_fields))
        for meta in sorted(metas, key=lambda meta: meta.db_table)
        if meta.managed and not meta.proxy
    ]


def _columns(fields: Any) -> dict[str, str]:
    return {field.column: _kind(field) for field in fields if not field.generated}


def _kind(field: Any) -> str:
    return _kind(field.target_field) if field.is_relation else field.get_internal_type()


def last_id(database: Database, table: Table) -> int:
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table.name])
        elif "AutoField" in table.columns.get("id", ""):
            sequence = "pg_get_serial_sequence(%s, 'id')"
            cursor.execute(f"SELECT pg_sequence_last_value({sequence})", [table.name])
        else:
            return 0
        return (cursor.fetchone() or [0])[0] or 0


def batches_of(database: Database, table: Table) -> Iterator[Batch]:
    """Inside `one_instant`."""
    quoted = database.ops.quote_name
    if database.vendor == "sqlite":
        # The plus sign keeps Django from parsing dates.
        columns = [f"+{quoted(name)}" for name in table.columns]
        cursor = database.connection.cursor()
    else:
        columns = [AS_TEXT.get(it, "{}").format(quoted(name)) for name, it in table.columns.items()]
        cursor = database.connection.cursor("backup", binary=True)
    is_bulky = {"JSONField", "BinaryField"} & set(table.columns.values())
    with database.wrap_database_errors, closing(cursor):
        cursor.execute(f"SELECT {', '.join(columns)} FROM {quoted(table.name)}")
        while batch := cursor.fetchmany(BULKY_BATCH_ROWS if is_bulky else BATCH_ROWS):
            yield batch


def row_count(database: Database, table: Table) -> int:
    with database.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM {database.ops.quote_name(table.name)}")
        return cursor.fetchone()[0]
