"""The timed points of a GPX track."""

import math
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl

from workers.contract import InputFile
from workers.formats.cells import parse_number
from workers.formats.instants import stamp_seconds
from workers.formats.tracks.track import METRES_PER_HDOP, Track
from workers.formats.xml_tree import read_xml
from workers.refusals import CannotRead

SKIPPED = {"wpt", "rte", "ele", "sat", "vdop", "pdop", "course", "geoidheight", "metadata"}


def read_timed_gpx(file: InputFile) -> Track:
    found = read_xml(file, SKIPPED).iter("trkpt")
    points = [point for point in found if point.findtext("fix") != "none"]
    if not points:
        raise CannotRead(
            "no_track_points",
            f"{file.name} holds no track points: waypoints and routes do not say where the "
            "receiver was at each moment. Export the recorded track.",
        )
    times = pl.Series([point.findtext("time") for point in points], dtype=pl.String)
    instants = stamp_seconds(times, where=file.name)
    if (untimed := int(np.isnan(instants).sum())) > len(points) / 2:
        raise CannotRead(
            "track_without_times",
            f"{untimed} of the {len(points)} track points of {file.name} have no times, so they "
            "cannot be matched to a recording. Export the track again with its timestamps.",
        )
    return Track.of_fixes(np.column_stack([instants, list(map(_fix, points))]), name=file.name)


def _fix(point: Element) -> tuple[float, ...]:
    lon, lat, speed = point.get("lon"), point.get("lat"), point.findtext(".//speed")
    return *map(_number, (lon, lat, speed)), _number(point.findtext("hdop")) * METRES_PER_HDOP


def _number(text: str | None) -> float:
    number = parse_number(text, "," in text) if text else None
    return math.nan if number is None else number
