"""Round chainages along a site, for axes and maps."""

from roadqa.projects.models import Site
from roadqa.projects.road import road_of
from workers.formats.pdf.plots import Axis, round_step
from workers.geometry.stations import format_station
from workers.geometry.units import METRES_PER_UNIT

MOST_TICKS = 10


def chainage_ticks(site: Site, from_m: float, to_m: float) -> list[tuple[float, str]]:
    """At distances along the centreline, so that they stay true across equations."""
    unit_m = METRES_PER_UNIT[site.station_unit]
    step_m = round_step(max((to_m - from_m) / unit_m / MOST_TICKS, 1)) * unit_m
    distances_m, stations_m = road_of(site).stationing.ticks(step_m)
    return [
        (distance_m, format_station(station_m, site.station_unit, 0))
        for distance_m, station_m in zip(distances_m.tolist(), stations_m.tolist(), strict=True)
        if from_m - 1e-6 <= distance_m <= to_m + 1e-6
    ]


def chainage_axis(site: Site, from_m: float, to_m: float) -> Axis:
    return Axis("Chainage", from_m, to_m, chainage_ticks(site, from_m, to_m))
