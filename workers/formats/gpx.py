"""Tracks and routes from GPX, as centrelines."""

from pathlib import PurePath
from xml.etree.ElementTree import Element

import numpy as np

from workers.contract import InputFile, Notice
from workers.formats import road_lines as lines
from workers.formats.xml_tree import read_xml
from workers.geometry.centreline import WGS84
from workers.geometry.crs import WGS84_CODE

SKIPPED = {"wpt", "extensions", "ele", "time", "sat", "hdop", "vdop", "pdop", "speed", "course"}
# A logger starts a new segment after a pause. A longer jump is not known to follow the road.
LONGEST_BRIDGED_GAP_M = 30
FROM_GPS = Notice(
    "gps_track",
    "A GPS track wanders by metres and lengthens at every stop, so its chainage is approximate.",
)


def read_gpx(file: InputFile) -> list[lines.Candidate]:
    root = read_xml(file, SKIPPED)
    tracks = [_feature(track, _segments(track)) for track in root.iter("trk")]
    routes = [_feature(route, [_fixes(route, "rtept")]) for route in root.iter("rte")]
    stem = PurePath(file.name).stem
    return [
        *lines.line_candidates(tracks, stem, WGS84_CODE, [FROM_GPS]),
        *lines.line_candidates(routes, stem, WGS84_CODE),
    ]


def _feature(node: Element, parts: list[np.ndarray]) -> lines.LineFeature:
    return lines.LineFeature(node.findtext("name", ""), parts)


def _segments(track: Element) -> list[np.ndarray]:
    runs: list[list[np.ndarray]] = []
    for fixes in filter(len, (_fixes(segment, "trkpt") for segment in track.iter("trkseg"))):
        if runs and WGS84.inv(*runs[-1][-1][-1], *fixes[0])[2] <= LONGEST_BRIDGED_GAP_M:
            runs[-1].append(fixes)
        else:
            runs.append([fixes])
    return [np.concatenate(run) for run in runs]


def _fixes(node: Element, tag: str) -> np.ndarray:
    points = lines.as_points(
        [fix.get(axis, "").replace(",", ".") for axis in ("lon", "lat")] for fix in node.iter(tag)
    )
    # Receivers write 0, 0 while they have no fix.
    return points[(points != 0).any(axis=1)]
