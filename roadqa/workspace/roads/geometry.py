"""Giving a site a new line or new stations. Callers are inside `changing_road`."""

from dataclasses import replace

from numpy.typing import ArrayLike

from roadqa.acceptance.lots.road_changes import keep_lot_stations
from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Lane, Site
from roadqa.projects.road import road_of
from roadqa.surveys.road_changes import keep_stations
from roadqa.workspace.roads.chainage import check_stationing, same_station, stationing_of
from workers.geometry.centreline import Centreline, geodesic_distances
from workers.geometry.stations import Stationing
from workers.refusals import NeedsAnswer, Refusal

MOST_DRAWN_POINTS = 20_000
SAME_LENGTH_M = 0.01
SHORTEST_LINE_M = 0.1
# A line further than this from the stated length is not the same stretch of road.
MOST_STRETCH = 0.1


def drawn_line(coordinates: ArrayLike) -> Centreline:
    try:
        line = Centreline.from_lonlat(coordinates)
    except ValueError as error:
        raise Refusal("bad_line", str(error)) from error
    if line.length_m < SHORTEST_LINE_M:
        raise Refusal("bad_line", "The line has no length. Put its points further apart.")
    return line


def has_stated_length(site: Site) -> bool:
    """True where its length was typed or designed, and not just measured along its line."""
    line = road_of(site).centreline
    if line is None:
        return True
    return abs(geodesic_distances(line.lon, line.lat)[-1] - site.length_m) > SAME_LENGTH_M


def take_line(site: Site, line: Centreline, keep_length: bool | None) -> None:
    """For a line with no stations of its own. The site keeps its start and its equations."""
    differs = abs(line.length_m - site.length_m) > SAME_LENGTH_M
    if keep_length is None and differs and has_stated_length(site):
        raise _which_length(site, line)
    if keep_length or not differs:
        line = _stretched(site, line)
    set_geometry(site, replace(stationing_of(site), length_m=line.length_m), line)


def set_geometry(site: Site, stationing: Stationing, line: Centreline | None) -> None:
    site.centreline = line.as_json() if line else None
    set_stationing(site, stationing)


def set_stationing(site: Site, stationing: Stationing) -> None:
    """Lanes and paving keep their stations, as typed chainages do."""
    check_stationing(stationing, site.station_unit)
    old = stationing_of(site)
    site.length_m, site.start_station_m = stationing.length_m, stationing.start_station_m
    site.equations = stationing.equations_as_json()
    site.save()
    if (old.start_station_m, old.equations) != (stationing.start_station_m, stationing.equations):
        for lane in Lane.objects.filter(carriageway__site=site):
            _keep_stations(lane, old, stationing)
        for keep in (keep_stations, keep_lot_stations):
            keep(site, lambda distance_m: same_station(distance_m, old, stationing))


def _keep_stations(lane: Lane, old: Stationing, new: Stationing) -> None:
    lane.from_m, lane.to_m = (
        None if end_m is None else same_station(end_m, old, new)
        for end_m in (lane.from_m, lane.to_m)
    )
    if lane.from_m is not None and lane.to_m is not None:
        lane.from_m, lane.to_m = sorted((lane.from_m, lane.to_m))
    if len(lane.widths) > 1:
        moved = [[same_station(at_m, old, new), width_m] for at_m, width_m in lane.widths]
        lane.widths = sorted(moved, key=lambda pair: pair[0])
    lane.save()


def _stretched(site: Site, line: Centreline) -> Centreline:
    if abs(line.length_m / site.length_m - 1) > MOST_STRETCH:
        raise Refusal(
            "line_does_not_fit",
            f"{_two_lengths(site, line)} They differ by over {MOST_STRETCH:.0%}, too much to "
            "spread along the line. Correct the line, or let the end chainage follow it.",
        )
    distance_m = line.distance_m * site.length_m / line.length_m
    distance_m[-1] = site.length_m
    return Centreline(line.lon, line.lat, distance_m)


def _which_length(site: Site, line: Centreline) -> NeedsAnswer:
    return NeedsAnswer(
        "lengths_differ",
        f"{_two_lengths(site, line)} Say whether to keep the end chainage and spread the "
        "difference along the line, or to let the end chainage follow the line.",
        "keep_length",
        ["true", "false"],
    )


def _two_lengths(site: Site, line: Centreline) -> str:
    length = replace(shown(site.project, LENGTH), decimals=2)
    return (
        f"The line is {length.text(line.length_m)} long, and the chainages of {site} span "
        f"{length.text(site.length_m)}."
    )
