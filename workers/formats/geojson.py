"""Lines from GeoJSON, including the `crs` member of its first edition."""

import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from workers.contract import InputFile
from workers.formats import road_limits as limits
from workers.formats import road_lines as lines
from workers.formats.faults import damaged
from workers.geometry.crs import WGS84_CODE


def read_geojson(file: InputFile) -> list[lines.Candidate]:
    limits.check_size(file.name, file.path.stat().st_size, limits.LARGEST_TEXT_BYTES)
    try:
        document = json.loads(_text(file))
        features, crs = [_feature(each) for each in _members(document)], _named_crs(document)
    except json.JSONDecodeError as error:
        raise damaged(file, f"the JSON breaks off or is wrong at line {error.lineno}") from None
    except RecursionError:
        raise damaged(file, "it is nested far too deeply") from None
    except (AttributeError, TypeError, ValueError):
        raise damaged(file, "it is not laid out as GeoJSON features") from None
    crs = crs or (WGS84_CODE if lines.could_be_degrees(features) else None)
    return lines.line_candidates(features, PurePath(file.name).stem, crs)


def _text(file: InputFile) -> str:
    """Once parsed, a number, list or object takes many times the room that it does as text."""
    data = file.path.read_bytes()
    # A point with a height has three commas and a bracket.
    marks = data.count(b",") + data.count(b"[") + 3 * data.count(b"{")
    limits.check_limit(file.name, marks / 4, limits.MOST_POINTS, "points and attributes")
    return data.decode(json.detect_encoding(data), "replace")


def _members(document: dict[str, Any]) -> list[dict[str, Any]]:
    if _type(document) == "featurecollection":
        return [member for member in document.get("features") or [] if member]
    return [document]


def _feature(member: dict[str, Any]) -> lines.LineFeature:
    name = lines.name_in({"id": member.get("id"), **(member.get("properties") or {})})
    return lines.LineFeature(name, list(_parts(member.get("geometry") or member)))


def _parts(geometry: dict[str, Any]) -> Iterator[np.ndarray]:
    match _type(geometry):
        case "linestring":
            yield lines.as_points(geometry.get("coordinates") or [])
        case "multilinestring":
            yield from map(lines.as_points, geometry.get("coordinates") or [])
        case "geometrycollection":
            for member in geometry.get("geometries") or []:
                yield from _parts(member)


def _type(member: dict[str, Any]) -> str:
    return str(member.get("type")).lower()


def _named_crs(document: dict[str, Any]) -> str | None:
    crs = document.get("crs") or {}
    if isinstance(crs, dict):
        properties = crs.get("properties") or {}
        crs = properties.get("name") or properties.get("code") or properties.get("href")
    return str(crs) if crs else None
