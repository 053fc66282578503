import pytest
from django.db import connection

from roadqa.results.editing import move_tests
from tests.fixtures.measurements import record, spot
from tests.fixtures.roads import north_of_start

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="Needs PostgreSQL.")


def values_near(lon, lat):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT value FROM results_measurement"
            " WHERE ST_DWithin(geom, ST_SetSRID(ST_MakePoint(%s, %s), 4326), 1e-6)",
            [lon, lat],
        )
        return [value for (value,) in cursor.fetchall()]


def test_the_indexed_point_follows_its_measurement(project, site, technician):
    record(project, spot(1.1, station_m=100), spot(2.2))
    assert values_near(*north_of_start(100)) == [1.1]
    move_tests(project, project.tests.exclude(lon=None), technician, station_m=900)
    assert (values_near(*north_of_start(100)), values_near(*north_of_start(900))) == ([], [1.1])
    indexes = connection.introspection.get_constraints(connection.cursor(), "results_measurement")
    assert indexes["measurement_geom"]["type"] == "gist"
