"""The standard's own parameters, and its coordinate systems."""

import datetime
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from django.http import QueryDict
from pyproj import Transformer
from rest_framework import serializers as s

from roadqa.projects.models import Project
from roadqa.results.exports.grid import Grid
from roadqa.results.queries.selection import Several, within
from roadqa.results.rollup.cells import Box
from roadqa.results.templatetags.exports import project_systems
from workers.geometry.crs import parse_crs

CRS84 = "http://www.opengis.net/def/crs/OGC/1.3/CRS84"
EPSG = "http://www.opengis.net/def/crs/EPSG/0/"
DEFAULT_LIMIT, MOST_ITEMS = 1000, 10_000
Days = tuple[datetime.date, datetime.date]


@dataclass(frozen=True)
class Asked:
    project: Project
    grid: Grid
    limit: int = 1
    after: tuple[int, ...] = ()
    # In degrees: two where the box spans the 180th meridian, and none where there is no box.
    boxes: tuple[Box, ...] = ()
    days: Days | None = None

    def meets(self, shapes: Any) -> np.ndarray:
        """A box may be a line or a point, which as a polygon would meet nothing."""
        windows = [shapely.multipoints([box[:2], box[2:]]).envelope for box in self.boxes]
        windows = [shapely.make_valid(window) for window in windows]
        return np.any([shapely.intersects(shapes, window) for window in windows], axis=0)


def systems_of(project: Project) -> dict[str, str]:
    """Address to code. Only those with the easting first, which is how the exports write."""
    codes = [code for code, _ in project_systems(project) if code.startswith("EPSG:")]
    offered = [it for it in (*codes, "EPSG:3857") if parse_crs(it).axis_info[0].direction == "east"]
    return {CRS84: ""} | {EPSG + code.removeprefix("EPSG:"): code for code in offered}


class Parameters(s.Serializer):
    limit = s.IntegerField(default=DEFAULT_LIMIT, min_value=1)
    after = s.RegexField(r"^\d{1,18}(-\d{1,18})?$", required=False)
    bbox = Several(within(1e9), min_length=4, max_length=6)
    datetime = s.CharField(required=False, max_length=100)
    crs = s.CharField(default=CRS84)

    def __init__(self, project: Project, query: QueryDict):
        super().__init__(data=query)
        self.project = project
        self.fields["bbox-crs"] = s.CharField(default=CRS84)

    def asked(self) -> Asked:
        self.is_valid(raise_exception=True)
        given = self.validated_data
        return Asked(
            self.project,
            Grid(self._code("crs")),
            min(given["limit"], MOST_ITEMS),
            tuple(map(int, re.findall(r"\d+", given.get("after", "")))),
            _boxes(given.get("bbox"), self._code("bbox-crs")),
            given.get("datetime"),
        )

    def _code(self, name: str) -> str:
        address = self.validated_data[name]
        if address == CRS84:
            return ""
        if address not in (systems := systems_of(self.project)):
            raise s.ValidationError({name: f"Choose from {', '.join(systems)}."})
        return systems[address]

    def validate_datetime(self, text: str) -> Days:
        """Results have a day and no time, so an instant stands for the day that it names."""
        start, is_interval, end = text.partition("/")
        try:
            days = _days(start, end) if is_interval else (_day(start),) * 2
        except ValueError:
            examples = "2026-05-14, 2026-05-14T08:00:00Z or 2026-05-01/.."
            raise s.ValidationError(f"Give a time or an interval, such as {examples}") from None
        if days[0] > days[1]:
            raise s.ValidationError("It ends before it starts. Swap the two.")
        return days


def _days(start: str, end: str) -> Days:
    return (
        datetime.date.min if start in ("", "..") else _day(start),
        datetime.date.max if end in ("", "..") else _day(end),
    )


def _day(text: str) -> datetime.date:
    # A plus that was not escaped arrives as a space.
    return datetime.datetime.fromisoformat(re.sub(r"(T.*) ", r"\1+", text.upper())).date()


def _boxes(numbers: list[float] | None, code: str) -> tuple[Box, ...]:
    if not numbers:
        return ()
    upper = len(numbers) // 2
    west, south, east, north = *numbers[:2], *numbers[upper : upper + 2]
    if len(numbers) == 5 or south > north or (code and west > east):
        raise s.ValidationError({"bbox": "Give west, south, east and north, in that order."})
    if code:
        to_degrees = Transformer.from_crs(code, "EPSG:4326", always_xy=True)
        west, south, east, north = to_degrees.transform_bounds(west, south, east, north)
    if not all(abs(degrees) <= 360 for degrees in (west, south, east, north)):
        raise s.ValidationError({"bbox": "It is off the globe. Name its system in bbox-crs."})
    if west > east:
        return (west, south, 180, north), (-180, south, east, north)
    return ((west, south, east, north),)
