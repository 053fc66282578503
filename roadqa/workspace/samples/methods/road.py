"""LandXML for a road of straights, clothoids and arcs, and for a ramp that leaves it."""

import cmath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree as Xml

from pyproj import Transformer

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.parts import SampleFile
from workers.geometry.elements import TRANSITIONS, transition

# Open farmland in UTM zone 31 north.
EPSG_CODE = "25831"
# Length in metres, then the radius at its start and end. Left is positive, and 0 is a straight.
Leg = tuple[float, float, float]
ROAD_LEGS: list[Leg] = [
    (220, 0, 0),
    (80, 0, -420),
    (260, -420, -420),
    (80, -420, 0),
    (200, 0, 0),
    (70, 0, 350),
    (290, 350, 350),
    (70, 350, 0),
    (130, 0, 0),
    (60, 0, -500),
    (190, -500, -500),
    (60, -500, 0),
    (90, 0, 0),
]
RAMP_LEGS: list[Leg] = [(40, 0, 0), (50, 0, -130), (110, -130, -130), (50, -130, 0), (50, 0, 0)]
# The ramp starts beside the end of this many legs of the road, and clear of its lanes.
RAMP_AFTER_LEGS, RAMP_OFFSET_M, RAMP_ANGLE_RAD = 4, 7.0, -0.05


@dataclass(frozen=True)
class Pose:
    """Easting + i·northing, and a unit step ahead."""

    point: complex
    heading: complex

    def after(self, leg: Leg) -> "Pose":
        length_m, first, last = leg[0], _curvature(leg[1]), _curvature(leg[2])
        shape = transition(length_m, first, last, TRANSITIONS["clothoid"])
        turn = cmath.exp(0.5j * length_m * (first + last))
        return Pose(self.point + shape.end * self.heading, self.heading * turn)

    def to_the_left(self, offset_m: float) -> complex:
        return self.point + 1j * offset_m * self.heading


ROAD_START = Pose(complex(404_200, 5_341_300), cmath.exp(0.12j))


def files() -> Iterator[SampleFile]:
    yield SampleFile("sample-road.xml", download())
    yield SampleFile("sample-ramp.xml", _landxml(scene.RAMP, _ramp_start(), RAMP_LEGS))


def download() -> bytes:
    return _landxml(scene.ROAD, ROAD_START, ROAD_LEGS)


def lonlat_at(station_m: float, offset_m: float) -> tuple[float, float]:
    """Beside the road, with right of the centreline positive."""
    pose = ROAD_START
    for length_m, first_m, last_m in ROAD_LEGS:
        if (share := min(1, station_m / length_m)) > 0:
            bend = (1 - share) * _curvature(first_m) + share * _curvature(last_m)
            pose = pose.after((share * length_m, first_m, _curvature(bend)))
        station_m -= length_m
    point = pose.to_the_left(-offset_m)
    to_degrees = Transformer.from_crs(int(EPSG_CODE), 4326, always_xy=True)
    return to_degrees.transform(point.real, point.imag)


def _ramp_start() -> Pose:
    pose = ROAD_START
    for leg in ROAD_LEGS[:RAMP_AFTER_LEGS]:
        pose = pose.after(leg)
    return Pose(pose.to_the_left(-RAMP_OFFSET_M), pose.heading * cmath.exp(1j * RAMP_ANGLE_RAD))


def _curvature(radius_m: float) -> float:
    return 1 / radius_m if radius_m else 0.0


def _landxml(name: str, pose: Pose, legs: Sequence[Leg]) -> bytes:
    root = Xml.Element("LandXML", xmlns="http://www.landxml.org/schema/LandXML-1.2", version="1.2")
    Xml.SubElement(root, "Project", name=name, desc=scene.NOTE)
    Xml.SubElement(Xml.SubElement(root, "Units"), "Metric", linearUnit="meter")
    Xml.SubElement(root, "CoordinateSystem", epsgCode=EPSG_CODE)
    stated = {"name": name, "length": str(sum(leg[0] for leg in legs)), "staStart": "0"}
    alignment = Xml.SubElement(Xml.SubElement(root, "Alignments"), "Alignment", stated)
    geometry = Xml.SubElement(alignment, "CoordGeom")
    for leg in legs:
        geometry.append(_element(leg, pose, pose.after(leg)))
        pose = pose.after(leg)
    Xml.indent(root)
    return Xml.tostring(root, encoding="utf-8", xml_declaration=True)


def _element(leg: Leg, start: Pose, end: Pose) -> Xml.Element:
    length_m, first_m, last_m = leg
    stated = {"length": str(length_m), "rot": "ccw" if first_m + last_m > 0 else "cw"}
    if first_m != last_m:
        radii = {"radiusStart": str(abs(first_m) or "INF"), "radiusEnd": str(abs(last_m) or "INF")}
        node = Xml.Element("Spiral", stated | radii, spiType="clothoid")
        middle = {"PI": _tangents_meet(start, end)}
    elif first_m:
        node = Xml.Element("Curve", stated, radius=str(abs(first_m)))
        middle = {"Center": start.to_the_left(first_m)}
    else:
        node, middle = Xml.Element("Line", length=str(length_m)), {}
    for tag, point in {"Start": start.point, **middle, "End": end.point}.items():
        Xml.SubElement(node, tag).text = f"{point.imag:.6f} {point.real:.6f}"
    return node


def _tangents_meet(start: Pose, end: Pose) -> complex:
    reach_m = ((end.point - start.point) / end.heading).imag / (start.heading / end.heading).imag
    return start.point + reach_m * start.heading
