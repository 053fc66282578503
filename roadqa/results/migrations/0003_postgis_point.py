"""On PostgreSQL, gives each measurement an indexed point for GIS tools. RoadQA never reads it."""

from typing import Any

from django.db import DatabaseError, migrations

ADD = """
ALTER TABLE results_measurement ADD COLUMN geom geometry(Point, 4326)
    GENERATED ALWAYS AS (ST_SetSRID(ST_MakePoint(lon, lat), 4326)) STORED;
CREATE INDEX measurement_geom ON results_measurement USING gist (geom)
"""
NO_POSTGIS = (
    "PostGIS could not be enabled in this database. Install it, and have a superuser run "
    "CREATE EXTENSION postgis there. PostgreSQL said: "
)


def add_point(apps: Any, editor: Any) -> None:
    if editor.connection.vendor != "postgresql":
        return
    try:
        editor.execute("CREATE EXTENSION IF NOT EXISTS postgis")
    except DatabaseError as error:
        raise DatabaseError(f"{NO_POSTGIS}{error}") from error
    editor.execute(ADD)


def drop_point(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE results_measurement DROP COLUMN geom")


class Migration(migrations.Migration):
    dependencies = [("results", "0002_rollup")]
    operations = [migrations.RunPython(add_point, drop_point)]
