"""From the named lines of a map file to alignments that a person can choose between."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import shapely

from workers.contract import Notice
from workers.formats import road_limits as limits
from workers.geometry.alignment import Alignment
from workers.refusals import CannotRead

NAME_FIELDS = ("name", "roadname", "streetname", "fullname", "road", "street", "route", "title")
ID_FIELDS = ("label", "ref", "id")


@dataclass(frozen=True)
class Candidate:
    """Built only on demand, so that one broken alignment leaves the others readable."""

    name: str
    build: Callable[[], Alignment]


@dataclass(frozen=True)
class LineFeature:
    name: str
    parts: Sequence[np.ndarray]


def tidy_name(name: Any) -> str:
    if isinstance(name, float):
        name = f"{name:.15g}" if np.isfinite(name) else None
    printable = (c if c.isprintable() else " " for c in str("" if name is None else name)[:200])
    return " ".join("".join(printable).split())


def name_fields(fields: Iterable[str]) -> list[str]:
    """The attributes that may name a line, the likeliest first."""
    keys = {field: field.lower().replace("_", "").replace(" ", "") for field in fields}
    return [
        *(field for wanted in NAME_FIELDS for field, key in keys.items() if key == wanted),
        *(field for field, key in keys.items() if "name" in key and key not in NAME_FIELDS),
        *(field for wanted in ID_FIELDS for field, key in keys.items() if key == wanted),
    ]


def name_in(attributes: Mapping[str, Any]) -> str:
    names = (tidy_name(attributes[field]) for field in name_fields(attributes))
    return next(filter(None, names), "")


def line_candidates(
    features: Sequence[LineFeature], layer: str, crs: str | None, notes: Sequence[Notice] = ()
) -> list[Candidate]:
    """Lines of one name are merged where they meet end to end, and are otherwise its parts."""
    every_part = [part for feature in features for part in feature.parts]
    limits.check_limit(layer, len(every_part), limits.MOST_LINES, "lines")
    limits.check_limit(layer, sum(map(len, every_part)), limits.MOST_POINTS, "points")
    found = []
    for name, parts in _by_name(features, layer).items():
        lines = _merged(parts)
        for number, line in enumerate(lines, 1):
            label = f"{name} (part {number})" if len(lines) > 1 else name
            found.append(Candidate(label, partial(_alignment, label, line, crs, notes)))
    return found


def _by_name(features: Sequence[LineFeature], layer: str) -> dict[str, list[np.ndarray]]:
    lines = [kept for feature in features if (kept := _with_length(feature)).parts]
    named: dict[str, list[np.ndarray]] = defaultdict(list)
    for number, feature in enumerate(lines, 1):
        fallback = tidy_name(f"{layer} {number}" if len(lines) > 1 else layer)
        named[tidy_name(feature.name) or fallback].extend(feature.parts)
    return named


def _with_length(feature: LineFeature) -> LineFeature:
    return LineFeature(feature.name, [part for part in feature.parts if (part != part[:1]).any()])


def _merged(parts: list[np.ndarray]) -> list[np.ndarray]:
    if len(parts) == 1 or not all(np.isfinite(part).all() for part in parts):
        return parts
    snapped = _with_length(LineFeature("", _snapped(parts))).parts
    merged = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(snapped)))
    return parts if len(merged) in (0, len(parts)) else list(map(shapely.get_coordinates, merged))


def _snapped(parts: list[np.ndarray]) -> list[np.ndarray]:
    """Ends within a millimetre or so become one point, and slivers shrink to nothing."""
    ends = np.concatenate([part[[0, -1]] for part in parts])
    cells = ends.round(8 if np.abs(ends).max() <= 360 else 3) + 0.0
    _, first, same = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    pairs = ends[first[same.ravel()]].reshape(-1, 2, 2)
    return [np.vstack([a, part[1:-1], b]) for part, (a, b) in zip(parts, pairs, strict=True)]


def _alignment(name: str, line: np.ndarray, crs: str | None, notes: Sequence[Notice]) -> Alignment:
    if not (np.abs(line) < 1e9).all():
        raise CannotRead(
            "bad_coordinates",
            f"“{name}” has a point whose coordinates are missing or impossible. "
            "Correct that point and export the line again.",
        )
    alignment = Alignment.from_points(name, line).in_file_crs(crs)
    for note in notes:
        alignment = alignment.with_warning(note.code, note.message)
    return alignment


def could_be_degrees(features: Sequence[LineFeature]) -> bool:
    """Latitude may pass 90, so that swapped axes are reported rather than taken for a grid."""
    return not any((np.abs(part) > 360).any() for feature in features for part in feature.parts)


def as_points(positions: Iterable[Sequence[Any]]) -> np.ndarray:
    """The first two numbers of each position. A line that has other things is all NaN."""
    try:
        return np.fromiter(chain.from_iterable(map(_pair, positions)), float).reshape(-1, 2)
    except (TypeError, ValueError, LookupError, OverflowError):
        return np.full((2, 2), np.nan)


def _pair(position: Sequence[Any]) -> tuple[Any, Any]:
    if isinstance(position, str):
        raise TypeError
    return position[0], position[1]
