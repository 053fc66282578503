"""On PostgreSQL, geometry for GIS tools leaves the measurement table, where it slowed recording.

The view of tests and the search for a tile's blocks spell their geometry exactly as the indexes
here do, or those would go unused.
"""

from importlib import import_module

from django.db import migrations

on_postgresql = import_module("roadqa.jobs.migrations.0002_postgresql").on_postgresql
stored = import_module("roadqa.results.migrations.0003_postgis_point")

FORWARD = """
ALTER TABLE results_measurement DROP COLUMN geom;
CREATE INDEX test_point ON results_test
    USING gist ((ST_SetSRID(ST_MakePoint(lon, lat), 4326)::geometry(Point, 4326)))
    WHERE lon IS NOT NULL;
CREATE INDEX block_box ON results_block USING gist (box(point(west, south), point(east, north)))
"""
BACKWARD = f"DROP INDEX test_point, block_box; {stored.ADD}"


class Migration(migrations.Migration):
    dependencies = [("results", "0008_review")]
    operations = [migrations.RunPython(on_postgresql(FORWARD), on_postgresql(BACKWARD))]
