"""The tables of drawn geometry. They are none of Django's, so backups and handovers leave them."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import connection, transaction

from roadqa.workspace.gis.outlines import OUTLINES, Columns

STATIONS: Columns = {
    **dict.fromkeys(("from_station", "to_station"), "text"),
    **dict.fromkeys(("from_station_m", "to_station_m"), "float8"),
}
# Where it was when it was drawn, so that the view can leave out one that has moved since.
MEASUREMENT: Columns = {"id": "bigint", "lon": "float8", "lat": "float8"} | STATIONS
# A restored backup may give an id to another project, so a project is known by its creation too.
PART: Columns = {"project": "bigint", "created_at": "timestamptz", "part": "text"}


def _shaped(columns: Columns, geometry: str) -> Columns:
    return columns | {"geom": f"geometry({geometry}, 4326)"}


TABLES: dict[str, Columns] = {
    "stamps": {"stamp": "text"},
    "quantities": {"quantity": "text", "unit": "text", "classes": "jsonb"},
    "measurement_points": _shaped(MEASUREMENT, "Point"),
    "measurement_lines": _shaped(MEASUREMENT, "LineString"),
    **{it.name: _shaped({"id": "bigint"} | it.columns, it.geometry) for it in OUTLINES.values()},
}
LAYOUT = hashlib.sha256(repr((PART, TABLES)).encode()).hexdigest()


def run(statement: str, parameters: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []


def create_store() -> None:
    """Keeps what is drawn, unless its tables have changed."""
    if run("SELECT obj_description(to_regnamespace('gis_store'), 'pg_namespace')") == [(LAYOUT,)]:
        return
    run("DROP SCHEMA IF EXISTS gis_store CASCADE; CREATE SCHEMA gis_store")
    for name, columns in TABLES.items():
        listed = ", ".join(f"{column} {kind}" for column, kind in (PART | columns).items())
        run(f"CREATE TABLE gis_store.{name} ({listed})")
        run(f"CREATE INDEX ON gis_store.{name} (project, part)")
        if "geom" in columns:
            run(f"CREATE INDEX ON gis_store.{name} (id)")
            run(f"CREATE INDEX ON gis_store.{name} USING gist (geom)")
    run("COMMENT ON SCHEMA gis_store IS %s", [LAYOUT])


def stamps_held(project_id: int) -> dict[str, str]:
    return dict(run("SELECT part, stamp FROM gis_store.stamps WHERE project = %s", [project_id]))


def stamp_held(project_id: int, part: str) -> str:
    query = "SELECT stamp FROM gis_store.stamps WHERE project = %s AND part = %s"
    return "".join(stamp for (stamp,) in run(query, [project_id, part]))


def clear(project_id: int, part: str) -> None:
    for name in TABLES:
        run(f"DELETE FROM gis_store.{name} WHERE project = %s AND part = %s", [project_id, part])


def add(table: str, part: tuple[Any, ...], rows: Iterable[Sequence[Any]]) -> None:
    """`part` holds the values of PART, and each row those of the table's own columns."""
    with connection.cursor() as cursor, cursor.copy(f"COPY gis_store.{table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row((*part, *row))


def keep_only(project_ids: Collection[int]) -> None:
    drawn = {pk for (pk,) in run("SELECT DISTINCT project FROM gis_store.stamps")}
    for project_id in drawn - set(project_ids):
        with transaction.atomic():
            for name in TABLES:
                run(f"DELETE FROM gis_store.{name} WHERE project = %s", [project_id])
