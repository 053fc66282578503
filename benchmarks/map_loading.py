"""Bulk-loads copies of a project's first survey on other sites and days, with new values.

Rows go in by COPY, with the indexes built afterwards and foreign keys unchecked, which takes a
PostgreSQL superuser. The rollup is built from the same rows by the code that recording uses.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl
from django.db import connection, transaction

from roadqa.projects.road import road_of
from roadqa.results.models import Analysis, Measurement, Test
from roadqa.results.rollup.refreshing import store_slab
from roadqa.results.rollup.rows import SCHEMA, slabs

SURVEYS_AT_ONCE = 25
TABLE = Measurement._meta.db_table
LINKS = {name: f"{name}_id" for name in ("test", "site", "lane", "mix")}


def load_copies(project, surveys: list, random: np.random.Generator) -> None:
    """Each survey is a site and a day."""
    firsts = list(project.tests.select_related("analysis", "lane").order_by("pk"))
    rows = {it.pk: next(slabs(it.measurements.order_by("pk"), 10**6)) for it in firsts}
    last_id = Measurement.objects.latest("pk").pk
    with transaction.atomic(), connection.cursor() as cursor, unchecked(cursor):
        for start in range(0, len(surveys), SURVEYS_AT_ONCE):
            batch = surveys[start : start + SURVEYS_AT_ONCE]
            tests = copied_tests(firsts, batch)
            pairs = zip(tests, firsts * len(batch), strict=True)
            slab = pl.concat([values_of(test, rows[first.pk], random) for test, first in pairs])
            slab = slab.with_columns(id=pl.int_range(pl.len()) + last_id + 1).rechunk()
            last_id += len(slab)
            copy_in(cursor, project, slab)
            store_slab(project.pk, slab.select(*SCHEMA, owner=pl.col("test").cast(pl.Int64)))
        cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [TABLE, last_id])
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


@contextmanager
def unchecked(cursor) -> Iterator[None]:
    cursor.execute("SET LOCAL session_replication_role = replica")
    cursor.execute("SET LOCAL maintenance_work_mem = '512MB'")
    cursor.execute(
        "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = %s AND indexname <> %s",
        [TABLE, f"{TABLE}_pkey"],
    )
    indexes = dict(cursor.fetchall())
    cursor.execute(f"DROP INDEX {', '.join(indexes)}")
    yield
    cursor.execute(";".join(indexes.values()))


def copied_tests(firsts: list[Test], surveys: list) -> list[Test]:
    tests = [copied_test(first, site, day) for site, day in surveys for first in firsts]
    analyses = [copy.copy(first.analysis) for _ in surveys for first in firsts]
    for test, analysis in zip(Test.objects.bulk_create(tests), analyses, strict=True):
        analysis.pk, analysis.test = None, test
    for test, analysis in zip(tests, Analysis.objects.bulk_create(analyses), strict=True):
        test.analysis = analysis
    Test.objects.bulk_update(tests, ["analysis"])
    return tests


def copied_test(first: Test, site, day) -> Test:
    test = copy.copy(first)
    test.lane = next(it for it in road_of(site).lanes.values() if it.name == first.lane.name)
    test.pk, test.site, test.tested_on = None, site, day
    test.key = test.name = f"{site} {test.lane} {test.wheel_path} {day}"
    if test.distance_m is not None:
        test.lon, test.lat = road_of(site).centreline.position(test.distance_m)
    return test


def values_of(test: Test, first: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    middles_m = ((first["from_m"] + first["to_m"]) / 2).to_numpy()
    lon, lat = road_of(test.site).centreline.position(middles_m, first["offset_m"].to_numpy())
    depths = 1 + 0.3 * np.sin(middles_m / 400 + test.site_id) + random.normal(0, 0.08, len(first))
    ids = {"test": test.pk, "site": test.site_id, "lane": test.lane_id}
    return first.with_columns(
        *(pl.lit(pk, pl.UInt32).alias(name) for name, pk in ids.items()),
        analysis_id=test.analysis_id,
        tested_on=test.tested_on,
        value=depths.round(3),
        lon=lon,
        lat=lat,
    )


def copy_in(cursor, project, slab: pl.DataFrame) -> None:
    rows = slab.rename(LINKS).with_columns(
        project_id=project.pk,
        is_current=True,
        given_from_m="from_m",
        given_to_m="to_m",
        given_wheel_path="wheel_path",
    )
    with cursor.copy(f"COPY {TABLE} ({', '.join(rows.columns)}) FROM STDIN CSV") as stream:
        stream.write(rows.write_csv(include_header=False))
