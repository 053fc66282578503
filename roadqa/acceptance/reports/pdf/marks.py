"""What a report points out on its maps."""

from dataclasses import dataclass
from math import copysign

from roadqa.projects.models import Site
from roadqa.projects.road import road_of
from roadqa.results.models import Test
from workers.formats.pdf.sketch import BLUE, INK, TEXT_MM, Sketch, text_width_mm

ROAD_COLOUR, EDGE_COLOUR = "#d3d8dd", "#8a949e"
_SIDES = ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, 1), (0, -2), (0, 2))


@dataclass(frozen=True)
class Spot:
    site: Site | None
    distance_m: float | None
    offset_m: float | None
    lon: float | None
    lat: float | None
    label: str = ""
    colour: str = BLUE
    key: str = ""


@dataclass(frozen=True)
class Band:
    """With no lane, it covers them all."""

    site: Site
    lane_id: int | None
    from_m: float
    to_m: float
    colour: str = BLUE
    key: str = ""


def spot_of(test: Test, label: str, colour: str = BLUE, key: str = "") -> Spot:
    return Spot(test.site, test.distance_m, _offset_m(test), test.lon, test.lat, label, colour, key)


def _offset_m(test: Test) -> float | None:
    if test.offset_m is not None or not (test.site and test.lane_id) or test.distance_m is None:
        return test.offset_m
    section = road_of(test.site).cross_section
    return float(section.path_offset(test.lane_id, test.wheel_path or "centre", test.distance_m))


def keys_of(spots: list[Spot], bands: list[Band]) -> dict[str, str]:
    marks: list[Spot | Band] = [*bands, *spots]
    return {mark.key: mark.colour for mark in marks if mark.key}


def draw_spots(sketch: Sketch, placed: list[tuple[float, float, Spot]]) -> None:
    """A label that finds no room beside its dot is left out. The tables give every place."""
    taken = [(x, y, 1.8) for x, y, _ in placed]
    for x, y, spot in placed:
        sketch.dot(x, y, spot.colour)
    for x, y, spot in placed:
        width = text_width_mm(spot.label)
        reach = width / 2 + 1.4
        places = (
            (min(max(x + right * reach, reach), sketch.width_mm - reach), y + down * 3.4)
            for right, down in _SIDES
        )
        free = next((at for at in places if _is_free(*at, width, taken)), None)
        if free and spot.label:
            sketch.text(*free, spot.label, colour=INK)
            if free[1] != y:
                sketch.stroke(x, [y, free[1] - copysign(1.2, free[1] - y)], spot.colour, 0.15)
            taken.append((*free, width + 0.8))


def _is_free(x: float, y: float, width: float, taken: list[tuple[float, float, float]]) -> bool:
    return all(
        abs(x - other_x) >= (width + other_width) / 2 or abs(y - other_y) >= TEXT_MM
        for other_x, other_y, other_width in taken
    )
