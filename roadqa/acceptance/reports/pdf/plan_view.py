"""A map to scale, with north up unless that would make its road small."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Proj

from roadqa.acceptance.reports.pdf.chainage import chainage_ticks
from roadqa.acceptance.reports.pdf.marks import EDGE_COLOUR, ROAD_COLOUR, Band, Spot, draw_spots
from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project, Site
from roadqa.projects.road import road_of
from workers.formats.pdf.plots import FULL_WIDTH_MM, round_step
from workers.formats.pdf.sketch import INK, SOFT, Sketch, text_width_mm

HEIGHT_MM, MARGIN_MM = 62, 11
LEAST_VIEW_M = 30
POINTS_ALONG = 240
# Readers expect north to be up, so the map turns only to become this much larger.
WORTH_TURNING = 1.5


class PlanView:
    def __init__(self, project: Project, lon: ArrayLike, lat: ArrayLike, may_turn: bool = False):
        """It is fitted round these points. Turned, it has the first left and the last right."""
        self.project, self.sketch = project, Sketch(FULL_WIDTH_MM, HEIGHT_MM)
        lons, lats = np.atleast_1d(lon), np.atleast_1d(lat)
        middle = len(lons) // 2
        self._flat = Proj(proj="aeqd", lon_0=lons[middle], lat_0=lats[middle], ellps="WGS84")
        points = np.array(self._flat(lons, lats))
        turn = _levelling(*(points[:, -1] - points[:, 0]))
        self.is_turned = may_turn and _scale(turn @ points) > WORTH_TURNING * _scale(points)
        self._turn = turn if self.is_turned else np.eye(2)
        points = self._turn @ points
        self._centre = (points.min(axis=1) + points.max(axis=1)) / 2
        self.mm_per_m = _scale(points)

    def at(self, lon: Any, lat: Any) -> tuple[Any, Any]:
        right_m, up_m = self._turn @ np.array(self._flat(lon, lat))
        return (
            FULL_WIDTH_MM / 2 + (right_m - self._centre[0]) * self.mm_per_m,
            HEIGHT_MM / 2 - (up_m - self._centre[1]) * self.mm_per_m,
        )

    def road(self, site: Site, from_m: float, to_m: float, bands: list[Band]) -> None:
        spare_m = FULL_WIDTH_MM / self.mm_per_m
        drawn_m = max(from_m - spare_m, 0), min(to_m + spare_m, site.length_m)
        for lane_id in road_of(site).lanes:
            outline = self._lane(site, lane_id, *drawn_m)
            self.sketch.fill(*outline, ROAD_COLOUR)
            self.sketch.stroke(*outline, EDGE_COLOUR, 0.1)
        for band in bands:
            for lane_id in [band.lane_id] if band.lane_id else road_of(site).lanes:
                self.sketch.fill(*self._lane(site, lane_id, band.from_m, band.to_m), band.colour)
        self._ticks(site, from_m, to_m)

    def finish(self, spots: list[Spot]) -> Sketch:
        placed = [(*self.at(spot.lon, spot.lat), spot) for spot in spots if spot.lon is not None]
        draw_spots(self.sketch, placed)
        right, bottom = FULL_WIDTH_MM - 0.1, HEIGHT_MM - 0.1
        self.sketch.clip(0, 0, right, bottom)
        self.sketch.stroke(
            [0.1, right, right, 0.1, 0.1], [0.1, 0.1, bottom, bottom, 0.1], "#cfd5db"
        )
        self._scale_bar()
        self._north_arrow()
        return self.sketch

    def _on_road(self, site: Site, distance_m: Any, offset_m: Any) -> tuple[Any, Any]:
        centreline = road_of(site).centreline
        assert centreline is not None
        return self.at(*centreline.position(distance_m, offset_m))

    def _lane(self, site: Site, lane_id: int, from_m: float, to_m: float) -> tuple[Any, Any]:
        section = road_of(site).cross_section
        lane = section.lanes[lane_id]
        from_m, to_m = np.clip([from_m, to_m], lane.from_m, lane.to_m)
        count = int(min((to_m - from_m) * self.mm_per_m, 4 * POINTS_ALONG)) + 2
        along_m = np.linspace(from_m, to_m, count)
        left_m, right_m = section.edges(lane_id, along_m)
        around_m = np.append(along_m, along_m[::-1])
        return self._on_road(site, around_m, np.append(left_m, right_m[::-1]))

    def _ticks(self, site: Site, from_m: float, to_m: float) -> None:
        section, last = road_of(site).cross_section, np.array([np.inf, np.inf])
        for distance_m, label in chainage_ticks(site, from_m, to_m):
            edges_m = [edge for pk in section.lanes for edge in section.edges(pk, distance_m)]
            left_m = np.nanmin([0, *edges_m])
            offsets_m = left_m - np.array([0, 3.5, 4.5]) / self.mm_per_m
            x, y = self._on_road(site, np.full(3, distance_m), offsets_m)
            self.sketch.stroke(x[:2], y[:2], SOFT, 0.15)
            outward = np.array([x[2] - x[1], y[2] - y[1]])
            room = np.array([text_width_mm(label), 2.6])
            middle = np.array([x[2], y[2]]) + outward * room / 2
            if (abs(middle - last) > room * 1.1).any():
                self.sketch.text(middle[0], middle[1], label)
                last = middle

    def _scale_bar(self) -> None:
        look = shown(self.project, LENGTH)
        length = round_step(14 / self.mm_per_m * look.factor)
        end, y = 4 + length / look.factor * self.mm_per_m, HEIGHT_MM - 3
        self.sketch.stroke([4, 4, end, end], [y - 1.2, y, y, y - 1.2], INK, 0.3)
        self.sketch.text((4 + end) / 2, y - 2.4, f"{length:,.0f} {look.unit}", colour=INK)

    def _north_arrow(self) -> None:
        x, y = FULL_WIDTH_MM - 9, 9
        right, up = self._turn @ np.array([[0, 1.8, 0, -1.8, 0], [3, -4, -2.3, -4, 5.2]])
        self.sketch.fill(x + right[:-1], y - up[:-1], INK)
        self.sketch.text(x + right[-1], y - up[-1], "N", colour=INK)


def _levelling(east_m: float, north_m: float) -> np.ndarray:
    """The rotation that makes this direction point to the right."""
    angle = np.arctan2(north_m, east_m)
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _scale(points_m: np.ndarray) -> float:
    room_mm = np.array([FULL_WIDTH_MM - 2 * MARGIN_MM, HEIGHT_MM]) - 2 * MARGIN_MM
    return float((room_mm / np.ptp(points_m, axis=1).clip(LEAST_VIEW_M)).min())
