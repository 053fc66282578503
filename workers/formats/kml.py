"""Paths and tracks from KML. Links to other documents are not followed."""

from collections.abc import Iterator
from pathlib import PurePath
from xml.etree.ElementTree import Element

import numpy as np

from workers.contract import InputFile
from workers.formats import road_limits as limits
from workers.formats import road_lines as lines
from workers.formats.xml_tree import read_xml
from workers.geometry.crs import WGS84_CODE

SKIPPED = {"description", "style", "stylemap", "polygon", "point", "when", "simplearraydata"}


def read_kml(file: InputFile) -> list[lines.Candidate]:
    features = [
        lines.LineFeature(_name(placemark), list(_parts(file, placemark)))
        for placemark in read_xml(file, SKIPPED).iter("placemark")
    ]
    return lines.line_candidates(features, PurePath(file.name).stem, WGS84_CODE)


def _name(placemark: Element) -> str:
    fields = {
        field.get("name", ""): field.findtext("value") or field.text
        for tag in ("data", "simpledata")
        for field in placemark.iter(tag)
    }
    return lines.tidy_name(placemark.findtext("name")) or lines.name_in(fields)


def _parts(file: InputFile, placemark: Element) -> Iterator[np.ndarray]:
    for path in placemark.iter("linestring"):
        text = " ".join(path.findtext("coordinates", "").split())
        tuples = text.replace(", ", ",").replace(" ,", ",").split()
        limits.check_limit(file.name, len(tuples), limits.MOST_POINTS, "points")
        yield lines.as_points(_position(each) for each in tuples)
    for track in placemark.iter("track"):
        fixes = ((fix.text or "").split() for fix in track.iter("coord"))
        yield lines.as_points(filter(None, fixes))


def _position(text: str) -> list[str]:
    """More than three numbers means decimal commas, which cannot be told from the separators."""
    numbers = text.rstrip(",").split(",")
    return numbers if len(numbers) <= 3 else []
