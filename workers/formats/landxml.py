"""Horizontal alignments from LandXML, in any of its versions and national profiles."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from xml.etree.ElementTree import Element as Node

import numpy as np

from workers.contract import InputFile, Notice, Progress
from workers.formats import road_limits as limits
from workers.formats.landxml_elements import MISCLOSURE_M, ElementReader
from workers.formats.road_lines import Candidate, tidy_name
from workers.formats.xml_tree import read_xml
from workers.geometry.alignment import Alignment
from workers.geometry.elements import Element, polyline
from workers.geometry.stations import Equation, Stationing
from workers.geometry.units import METRES_PER_UNIT
from workers.refusals import CannotRead

SKIPPED = {
    *("surfaces", "profile", "crosssects", "cant", "superelevation", "feature"),
    *("parcels", "pipenetworks", "planfeatures", "grademodel", "roadways"),
}
# Each unit's length in metres, and the unit that its stations are shown in.
LINEAR_UNITS = {
    "millimeter": (0.001, "m"),
    "centimeter": (0.01, "m"),
    "meter": (1.0, "m"),
    "kilometer": (1000.0, "m"),
    "inch": (METRES_PER_UNIT["ft"] / 12, "ft"),
    "foot": (METRES_PER_UNIT["ft"], "ft"),
    "internationalfoot": (METRES_PER_UNIT["ft"], "ft"),
    "mile": (METRES_PER_UNIT["ft"] * 5280, "ft"),
    "ussurveyfoot": (METRES_PER_UNIT["us_ft"], "us_ft"),
}
CRS_ATTRIBUTES = ("epsgCode", "ogcWktCode", "horizontalCoordinateSystemName")
WIDEST_GAP_M = 1.0


def read_landxml(file: InputFile, progress: Progress) -> list[Candidate]:
    root = read_xml(file, SKIPPED, progress)
    nodes = list(root.iter("alignment"))
    if not nodes:
        return []
    unit_m, unit = _linear_unit(root, file)
    points = {name: point for point in root.iter("cgpoint") if (name := point.get("name"))}
    design = _Design(file.name, ElementReader(unit_m, points), unit, _named_crs(root))
    names = [tidy_name(node.get("name")) or f"Alignment {n}" for n, node in enumerate(nodes, 1)]
    return [
        Candidate(name, partial(design.alignment, name, node))
        for name, node in zip(names, nodes, strict=True)
    ]


def _linear_unit(root: Node, file: InputFile) -> tuple[float, str]:
    stated = root.find(".//units/*[@linearUnit]")
    name = "" if stated is None else stated.attrib["linearUnit"]
    if found := LINEAR_UNITS.get(name.strip().lower().replace("metre", "meter")):
        return found
    cause = f"is in “{name[:30]}”, which is not a LandXML unit" if name else "states no linear unit"
    raise CannotRead(
        "unknown_unit", f"{file.name} {cause}. Export it again in metres, feet or US survey feet."
    )


def _named_crs(root: Node) -> str | None:
    system = root.find(".//coordinatesystem")
    stated = [] if system is None else [system.get(key, "").strip() for key in CRS_ATTRIBUTES]
    return next((text for text in stated if text not in ("", "0")), None)


@dataclass
class _Design:
    file_name: str
    reader: ElementReader
    unit: str
    crs: str | None
    # Counted over the file, since a short file of long curves can ask for any number of points.
    point_count: int = field(default=0, init=False)

    def alignment(self, name: str, node: Node) -> Alignment:
        notes: list[Notice] = []
        try:
            start_m = self._start_station_m(node)
            line, ends_m = _joined(self._elements(node, start_m), notes)
            stationing = self._stationing(node, Stationing(line.length_m, start_m), notes)
            _compare_lengths(self.reader.stated_m(node, "length"), line.length_m, notes)
        except ValueError as error:
            raise CannotRead(
                "bad_alignment",
                f"“{name}” in {self.file_name} cannot be read: {error}. Export it again as "
                "connected lines, arcs and clothoids with their coordinates.",
            ) from None
        grid = line.points / METRES_PER_UNIT[self.unit]
        plain = Alignment(name, grid.real, grid.imag, line.distance_m, stationing, is_design=True)
        whole = replace(plain, unit=self.unit, warnings=tuple(notes), element_ends_m=ends_m)
        return whole.in_file_crs(self.crs)

    def _start_station_m(self, node: Node) -> float:
        stated = (self.reader.stated_m(each, "staStart") for each in [node, *_parts(node)[:1]])
        return next((station for station in stated if station is not None), 0.0)

    def _elements(self, node: Node, start_m: float) -> list[Element]:
        parts = _parts(node)
        if not parts:
            raise ValueError("it has no lines or curves (CoordGeom)")
        if all(part.tag == "curve" and part.find("start") is None for part in parts):
            end_m = start_m + self.reader.required_m(node, "length")
            return [self._counted(e) for e in self.reader.through_corners(parts, start_m, end_m)]
        elements = [self._element(number, part) for number, part in enumerate(parts, 1)]
        return self._with_implied_straights(parts, elements)

    def _element(self, number: int, part: Node) -> Element:
        try:
            return self._counted(self.reader.read(part))
        except ValueError as error:
            raise ValueError(f"at element {number} ({part.tag[:30]}), {error}") from None

    def _counted(self, element: Element) -> Element:
        self.point_count += len(element.points)
        limits.check_limit(self.file_name, self.point_count, limits.MOST_POINTS, "points")
        return element

    def _with_implied_straights(self, parts: list[Node], elements: list[Element]) -> list[Element]:
        """A gap is a straight that was left out only where the stations allow for one."""
        stations = [self.reader.stated_m(part, "staStart") for part in parts]
        whole = elements[:1]
        for number, element in enumerate(elements[1:], 1):
            before, (first, second) = whole[-1], stations[number - 1 : number + 1]
            gap_m = abs(element.start - before.end)
            skipped_m = 0 if first is None or second is None else second - first - before.length_m
            if gap_m > 2 * MISCLOSURE_M and abs(skipped_m - gap_m) < MISCLOSURE_M:
                whole.append(polyline([before.end, element.start]))
            elif gap_m > WIDEST_GAP_M:
                raise ValueError(f"element {number + 1} starts {gap_m:.2f} m from the one before")
            whole.append(element)
        return whole

    def _stationing(self, node: Node, plain: Stationing, notes: list[Notice]) -> Stationing:
        stated = node.findall("staequation")
        limits.check_limit(self.file_name, len(stated), limits.MOST_EQUATIONS, "station equations")
        if all(each.get("staInternal") for each in stated):
            stated.sort(key=lambda each: self.reader.required_m(each, "staInternal"))
        equations: list[Equation] = []
        for each in stated:
            last = equations[-1] if equations else Equation(0, plain.start_station_m)
            equation = self._equation(each, plain.start_station_m, last)
            if -MISCLOSURE_M <= equation.distance_m <= plain.length_m + MISCLOSURE_M:
                on_line_m = min(max(equation.distance_m, 0), plain.length_m)
                equations.append(replace(equation, distance_m=on_line_m))
            else:
                message = "A station equation lies off the ends of the line, and was left out."
                notes.append(Notice("equation_off_line", message))
        return replace(plain, equations=tuple(equations))

    def _equation(self, node: Node, start_m: float, last: Equation) -> Equation:
        internal_m, back_m = (self.reader.stated_m(node, key) for key in ("staInternal", "staBack"))
        ahead_m = self.reader.stated_m(node, "staAhead")
        if ahead_m is None or (internal_m is None and back_m is None):
            raise ValueError("a station equation lacks its place or its station ahead")
        places = [] if internal_m is None else [internal_m - start_m]
        if back_m is not None:
            by_back_m = last.distance_m + (back_m - last.ahead_m) * (1 if last.increasing else -1)
            # Some programs count staInternal from zero. The station back shows when they do.
            if internal_m is None or abs(by_back_m - internal_m) < MISCLOSURE_M:
                places.insert(0, by_back_m)
        return Equation(places[0], ahead_m, node.get("staIncrement", "").lower() != "decreasing")


def _parts(alignment: Node) -> list[Node]:
    return alignment.findall("coordgeom/*")


def _joined(elements: list[Element], notes: list[Notice]) -> tuple[Element, tuple[float, ...]]:
    ends_m = np.cumsum([element.length_m for element in elements])
    starts_m = [0, *ends_m[:-1]]
    points = np.concatenate([[elements[0].start], *(each.points[1:] for each in elements)])
    distances = (each.distance_m[1:] + at for each, at in zip(elements, starts_m, strict=True))
    gaps_m = [abs(one.end - other.start) for one, other in pairwise(elements)]
    if max(gaps_m, default=0) > MISCLOSURE_M:
        message = f"Elements miss each other by up to {max(gaps_m):.2f} m. Gaps add no length."
        notes.append(Notice("gaps", message))
    return Element(points, np.concatenate([[0], *distances])), tuple(ends_m.tolist())


def _compare_lengths(stated_m: float | None, length_m: float, notes: list[Notice]) -> None:
    if stated_m and abs(stated_m - length_m) > MISCLOSURE_M:
        notes.append(
            Notice(
                "stated_length",
                f"The file states a length of {stated_m:.3f} m, but its elements add up to "
                f"{length_m:.3f} m, which is used.",
            )
        )
