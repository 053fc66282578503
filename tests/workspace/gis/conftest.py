import datetime

import pytest

from roadqa.projects.models import Layer
from roadqa.surveys import paving
from tests.acceptance.lots import failing_lot
from tests.fixtures.measurements import record, sections, spot
from tests.fixtures.roads import lane_named


@pytest.fixture
def surveyed(project, site):
    """Two runs of five 100 m lengths, in May and June; two spots; and one value with no place."""
    record(
        project,
        sections([1, 2, 3, 4, 5], step_m=100, site="A1", lane="R1", date="2026-05-14"),
        sections([6, 7, 8, 9, 10], step_m=100, site="A1", lane="L1", date="2026-06-14"),
        spot(0.9, "mtd_mm", name="Patch", station_m=1250, lane="R1", date="2026-05-20"),
        spot(0.8, "mtd_mm", name="Undated", station_m=1500),
        spot(55, "bpn20"),
    )


@pytest.fixture
def built(project, site, manager):
    """A failing lot over the first 100 m of R1, and 300 m of base, of which 200 m is covered."""
    for order, (name, to_m) in enumerate([("Base", 300), ("Surface", 200)], 1):
        layer = Layer.objects.create(site=site, name=name, order=order, thickness_mm=50)
        day = datetime.date(2025, 3, order)
        drafts = paving.drafts_of(layer, [lane_named(site, "R1")], 0, to_m, date=day)
        paving.add_records(project, manager, drafts)
    return failing_lot(site, manager)
