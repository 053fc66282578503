import datetime

import pytest

from roadqa.results.details import Details
from roadqa.results.editing import place
from roadqa.results.findings import Analysed, Finding, Value
from roadqa.results.models import Test
from roadqa.results.recording import record_typed
from roadqa.results.registry import METHODS
from tests.fixtures.people import api_as
from workers.contract import Basis, Outcome

DAY = datetime.date(2025, 6, 18)


@pytest.fixture
def record(project, site, technician):
    """Records a spot test with these values, which need not be possible ones."""

    def record_test(station_m, values, method="readings", basis=Basis.MEASURED, **fields):
        test = Test(project=project, shape=Test.Shape.POINT, **{"tested_on": DAY} | fields)
        place(test, [site], site=site, source="chainage", station_m=station_m)
        measurements = [Value(key, float(value)) for key, value in values.items()]
        finding = Finding("", f"At {station_m}", test.shape, Details(), values, measurements)
        analysed = Analysed(METHODS[method].spec, Outcome(values, basis=basis), {})
        return record_typed(test, technician, analysed, finding)

    return record_test


@pytest.fixture
def record_pairs(record):
    """A sand patch and a pendulum test every 20 m."""

    def record_all(depths_mm, bpn20s, from_m=0, **fields):
        return [
            (
                record(from_m + 20 * number, {"mtd_mm": depth_mm}, **fields),
                record(from_m + 20 * number, {"bpn20": bpn20}, **fields),
            )
            for number, (depth_mm, bpn20) in enumerate(zip(depths_mm, bpn20s, strict=True))
        ]

    return record_all


@pytest.fixture
def ask(project, viewer):
    client = api_as(viewer)
    return lambda path="friction/", **query: client.get(
        f"/api/v1/projects/{project.pk}/{path}", query
    )
