"""Where a stream is and has been, in a size that does not grow with it."""

from typing import Any

from roadqa.projects.following import place_route
from roadqa.projects.models import Project
from roadqa.projects.road import station_label

MOST_TRAIL_POINTS = 150

Point = list[float]


def followed(project: Project, live: dict[str, Any], points: list[Point]) -> dict[str, Any]:
    """`trail` and `place`, after these further pairs of longitude and latitude."""
    trail = live.get("trail", []) + [[round(lon, 7), round(lat, 7)] for lon, lat in points]
    while len(trail) > MOST_TRAIL_POINTS:
        trail = _thinned(trail)
    place = place_of(project, trail[-1]) if points else live.get("place", "")
    return {"trail": trail, "place": place}


def place_of(project: Project, point: Point) -> str:
    found = place_route(project.sites.all(), point[:1], point[1:])
    site = found.site_at(0)
    return f"{site}, {station_label(site, float(found.route.distance_m[0]), 0)}" if site else ""


def _thinned(trail: list[Point]) -> list[Point]:
    """Drops the points that lie closest among their neighbours, so that old bends stay."""
    spans = {
        index: abs(complex(*trail[index + 1]) - complex(*trail[index - 1]))
        for index in range(1, len(trail) - 1, 2)
    }
    dropped = set(sorted(spans, key=spans.__getitem__)[: len(trail) // 5])
    return [point for index, point in enumerate(trail) if index not in dropped]
