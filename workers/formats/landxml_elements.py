"""The elements of a LandXML CoordGeom. Faults are ValueErrors that finish "cannot be read:".

`dir` attributes are never used, because programs disagree on what they are measured from.
"""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element as Node

from workers.geometry.elements import TRANSITIONS, Element, arc, direction, polyline, transition

# Allows for coordinates rounded to the centimetre.
MISCLOSURE_M = 0.05
# Another type of spiral is read as a clothoid only if one ends this near to its End.
SAME_AS_CLOTHOID_M = 0.005
TURNS = {"ccw": 1, "cw": -1}


def number(text: str, what: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        raise ValueError(f"its {what} “{text[:30]}” is not a usable number")
    return value


@dataclass(frozen=True)
class ElementReader:
    unit_m: float
    named_points: Mapping[str, Node]

    def read(self, node: Node) -> Element:
        match node.tag:
            case "line":
                return polyline([self.point(node, "Start"), self.point(node, "End")])
            case "curve":
                return self._curve(node)
            case "spiral":
                return self._spiral(node)
            case "irregularline":
                return self._irregular_line(node)
            case "chain":
                return self._chain(node)
        raise ValueError("that kind of element is not known")

    def stated_m(self, node: Node, attribute: str) -> float | None:
        text = node.get(attribute, "").strip()
        return number(text, attribute) * self.unit_m if text else None

    def required_m(self, node: Node, attribute: str) -> float:
        if (value := self.stated_m(node, attribute)) is None:
            raise ValueError(f"it has no {attribute}")
        return value

    def point(self, node: Node, tag: str) -> complex:
        if (point := self.optional_point(node, tag)) is None:
            raise ValueError(f"it has no {tag} point")
        return point

    def optional_point(self, node: Node, tag: str) -> complex | None:
        child = node.find(tag.lower())
        is_given = child is not None and ((child.text or "").strip() or child.get("pntRef"))
        return self._coordinates(child) if child is not None and is_given else None

    def _coordinates(self, node: Node) -> complex:
        for _ in range(10):
            if words := (node.text or "").split():
                if len(words) not in (2, 3):
                    raise ValueError(f"“{' '.join(words)[:40]}” is not a northing and an easting")
                return self._northing_first(*words[:2])
            node = self._named(node.get("pntRef", ""))
        raise ValueError("its points refer to each other in a circle")

    def _named(self, name: str) -> Node:
        if name not in self.named_points:
            raise ValueError(f"it refers to the point “{name[:40]}”, which is not in the file")
        return self.named_points[name]

    def _northing_first(self, northing: str, easting: str) -> complex:
        return complex(number(easting, "easting"), number(northing, "northing")) * self.unit_m

    def _irregular_line(self, node: Node) -> Element:
        size = 2 if node.find("pntlist2d") is not None else 3
        words = node.findtext(f"pntlist{size}d", "").split()
        if not words or len(words) % size:
            raise ValueError("its list of points is missing or incomplete")
        points = list(map(self._northing_first, words[::size], words[1::size]))
        ends = self.optional_point(node, "Start"), self.optional_point(node, "End")
        return polyline([point for point in (ends[0], *points, ends[1]) if point is not None])

    def _chain(self, node: Node) -> Element:
        if not (names := (node.text or "").split()):
            raise ValueError("it lists no points")
        return polyline([self._coordinates(self._named(name)) for name in names])

    def _turn(self, node: Node) -> int:
        if turn := TURNS.get(node.get("rot", "").strip().lower()):
            return turn
        if node.find("pi") is None or node.find("start") is None:
            raise ValueError("it does not say which way it turns (rot)")
        start, corner, end = (self.point(node, tag) for tag in ("Start", "PI", "End"))
        return 1 if (direction(corner, end) / direction(start, corner)).imag > 0 else -1

    def _curve(self, node: Node) -> Element:
        start, end, turn = self.point(node, "Start"), self.point(node, "End"), self._turn(node)
        stated_m = abs(self.stated_m(node, "length") or 0)
        if abs(end - start) < MISCLOSURE_M and stated_m < 2 * MISCLOSURE_M:
            return polyline([start, end])
        centre = self.optional_point(node, "Center")
        if centre is None:
            centre = _centre(start, end, abs(self.required_m(node, "radius")), turn, stated_m)
        radius_m = abs(start - centre)
        if radius_m == 0 or abs(abs(end - centre) - radius_m) > MISCLOSURE_M:
            raise ValueError("its Start and End are not the same distance from its Center")
        sweep = turn * cmath.phase((end - centre) / (start - centre)) % math.tau
        if abs(end - start) < MISCLOSURE_M and sweep < math.pi < stated_m / radius_m:
            sweep += math.tau
        if stated_m and abs(sweep - stated_m / radius_m) > 0.5 + abs(
            math.tau - sweep - stated_m / radius_m
        ):
            raise ValueError("its length fits an arc that turns the other way from its rot")
        return arc(start, centre, turn * sweep)

    def _spiral(self, node: Node) -> Element:
        start, length_m = self.point(node, "Start"), abs(self.required_m(node, "length"))
        if length_m == 0:
            return polyline([start, start])
        kind, turn = node.get("spiType", "clothoid").strip(), self._turn(node)
        first, last = (turn * self._curvature(node, key) for key in ("radiusStart", "radiusEnd"))
        law = TRANSITIONS.get(kind.lower())
        shape = transition(length_m, first, last, law or TRANSITIONS["clothoid"])
        corner, end = self.optional_point(node, "PI"), self.optional_point(node, "End")
        if law is None and not _miss_m(shape, start, corner, end) <= SAME_AS_CLOTHOID_M:
            raise ValueError(f"the spiral type “{kind[:30]}” is not supported")
        return _fitted(shape, start, corner, end)

    def _curvature(self, node: Node, attribute: str) -> float:
        if node.get(attribute, "").strip().lower().lstrip("+-").startswith(("inf", "1.#inf", "∞")):
            return 0
        try:
            is_huge = abs(float(node.get(attribute, ""))) >= 1e12
        except ValueError:
            is_huge = False
        radius_m = None if is_huge else self.stated_m(node, attribute)
        return 1 / abs(radius_m) if radius_m else 0

    def through_corners(
        self, curves: Sequence[Node], start_m: float, end_m: float
    ) -> list[Element]:
        """Curves given by a PI alone. Neighbouring PIs fix the straights; stations, the ends."""
        if len(curves) < 2:
            raise ValueError("its only curve has a PI but no Start or End to fix its direction")
        corners = [self.point(curve, "PI") for curve in curves]
        legs = [direction(*pair) for pair in pairwise(corners)]
        headings = [legs[0] / cmath.exp(1j * self._deflection(curves[0])), *legs]
        elements: list[Element] = []
        for curve, corner, heading in zip(curves, corners, headings, strict=True):
            bend = self._bend(curve, corner, heading)
            straight_m = self.required_m(curve, "staStart") - start_m
            elements += [_straight_to(bend.start, heading, straight_m, elements), bend]
            start_m += straight_m + bend.length_m
        onward = headings[-1] * cmath.exp(1j * self._deflection(curves[-1]))
        return [*elements, polyline([bend.end, bend.end + onward * max(end_m - start_m, 0)])]

    def _deflection(self, curve: Node) -> float:
        length_m, radius_m = (abs(self.required_m(curve, key)) for key in ("length", "radius"))
        if length_m >= math.pi * radius_m:
            raise ValueError("a curve turns too far to be given by its PI alone")
        return self._turn(curve) * length_m / radius_m

    def _bend(self, curve: Node, corner: complex, heading: complex) -> Element:
        sweep, radius_m = self._deflection(curve), abs(self.required_m(curve, "radius"))
        start = corner - heading * radius_m * math.tan(abs(sweep) / 2)
        return arc(start, start + 1j * heading * math.copysign(radius_m, sweep), sweep)


def _straight_to(end: complex, heading: complex, length_m: float, before: list[Element]) -> Element:
    start = end - heading * length_m
    if length_m < -MISCLOSURE_M or (before and abs(start - before[-1].end) > MISCLOSURE_M):
        raise ValueError("its curves have only a PI, and their chainages do not fit those points")
    return polyline([start, end])


def _centre(start: complex, end: complex, radius_m: float, turn: int, length_m: float) -> complex:
    half_chord_m = abs(end - start) / 2
    if radius_m < half_chord_m - MISCLOSURE_M:
        raise ValueError("its radius is too small to join its Start and End")
    side = -turn if length_m > math.pi * radius_m else turn
    rise_m = math.sqrt(max(radius_m**2 - half_chord_m**2, 0))
    return (start + end) / 2 + 1j * side * rise_m * direction(start, end)


def _miss_m(shape: Element, start: complex, corner: complex | None, end: complex | None) -> float:
    """How far from its End a spiral arrives when it sets off towards its PI."""
    if corner is None or end is None:
        return math.nan
    return abs(start + shape.end * direction(start, corner) - end)


def _fitted(shape: Element, start: complex, corner: complex | None, end: complex | None) -> Element:
    if end is None:
        if corner is None:
            raise ValueError("it has neither a PI nor an End point")
        return shape.placed(start, direction(start, corner))
    chord_miss_m = abs(abs(end - start) - abs(shape.end))
    miss_m = chord_miss_m if corner is None else _miss_m(shape, start, corner, end)
    if miss_m > MISCLOSURE_M:
        raise ValueError(f"its length, radii and rot lead {miss_m:.2f} m away from its End")
    return shape.placed(start, (end - start) / shape.end)
