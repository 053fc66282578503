"""Limits, lots and sand patches for tests, on the `site` fixture."""

from roadqa.acceptance.lots.cutting import cut_lots
from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.models import Limit, Lot
from roadqa.acceptance.specifications.versions import save_limit
from roadqa.projects.access import Access
from tests.fixtures.measurements import record, spot
from tests.fixtures.roads import lane_named

PATCHES = {"name": "Texture depth", "quantity": "mtd_mm", "method": "readings", "tests_required": 3}
LASER = {"method": "profile", "tests_required": None, "averaging_m": 10, "valid_share_pct": 80}


def set_limit(project, manager, **fields):
    """Three sand patches, each 0.8 mm or more with a mean of 1.0 mm, unless told otherwise."""
    limit = Limit(**PATCHES | {"least": 0.8, "mean_least": 1.0} | fields)
    return save_limit(Access(manager, project), limit)


def make_lot(site, manager, from_m=0.0, to_m=100.0, lane="R1", **fields):
    whole = Lot(site=site, from_m=from_m, to_m=to_m, **fields)
    return cut_lots(Access(manager, site.project), whole, [lane and lane_named(site, lane)])[0]


def patches(site, *depths_mm, start_m=10.0, **details):
    """Tests 10 m apart in R1."""
    said = {"site": site.name, "lane": "R1", "purpose": "acceptance", "date": "2025-06-10"}
    findings = [
        spot(depth_mm, "mtd_mm", name=f"Patch {at:g}", station_m=at, **said | details)
        for at, depth_mm in ((start_m + 10 * n, each) for n, each in enumerate(depths_mm))
    ]
    return list(record(site.project, *findings).tests.order_by("pk"))


def failing_lot(site, manager):
    """The lot, and its three tests. The second is below the least single value."""
    set_limit(site.project, manager)
    return make_lot(site, manager), patches(site, 1.2, 0.6, 1.3)


def verdict_of(lot):
    return judge([lot])[0]
