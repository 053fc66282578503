"""What paving records and plan rows have in common: a layer over a stretch of a lane."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError

from roadqa.projects.models import Lane, Layer
from roadqa.projects.road import road_of, station_range
from roadqa.surveys.models.stretch import LayerStretch

SHORTEST_M = 0.01
OVERHANG_M = 0.5
FIRST_DATE, LAST_DATE = dt.date(1950, 1, 1), dt.date(2099, 12, 31)


def stretch_fields(layer: Layer, lane: Lane, from_m: float, to_m: float) -> dict[str, Any]:
    """Takes the ends in the direction of work."""
    ends = {"from_m": min(from_m, to_m), "to_m": max(from_m, to_m), "is_reversed": from_m > to_m}
    return {"layer": layer, "lane": lane, **ends}


def lanes_along(layer: Layer, lanes: Sequence[Lane], from_m: float, to_m: float) -> list[Lane]:
    """Of several lanes, those that are there. One that is named alone is left to be checked."""
    shapes, (low_m, high_m) = road_of(layer.site).cross_section.lanes, sorted((from_m, to_m))
    there = [
        lane
        for lane in lanes
        if lane.pk not in shapes
        or (shapes[lane.pk].from_m < high_m and low_m < shapes[lane.pk].to_m)
    ]
    return there or list(lanes[:1])


def check_stretch(stretch: LayerStretch) -> None:
    site = stretch.layer.site
    road = road_of(site)
    if stretch.lane_id not in road.lanes:
        raise ValidationError({"lane": f"Choose a lane of {site}."})
    if stretch.to_m - stretch.from_m < SHORTEST_M:
        raise ValidationError({"to_m": "From and to are the same place."})
    if stretch.from_m < -OVERHANG_M or stretch.to_m > site.length_m + OVERHANG_M:
        span = station_range(road.stationing, site.station_unit)
        raise ValidationError({"to_m": f"That is not on {site}, which runs from {span}."})
    shape = road.cross_section.lanes[stretch.lane_id]
    if stretch.to_m <= shape.from_m or stretch.from_m >= shape.to_m:
        raise ValidationError({"lane": f"{stretch.lane} does not reach these chainages."})


def check_year(name: str, date: dt.date) -> None:
    if not FIRST_DATE <= date <= LAST_DATE:
        raise ValidationError({name: f"Check the year, which reads {date.year}."})
