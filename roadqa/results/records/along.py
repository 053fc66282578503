"""A run's or a survey's values against chainage, ready to plot."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from django.db.models import QuerySet

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project, WheelPath
from roadqa.projects.road import road_of, station_unit_of
from roadqa.results.bulk import in_batches
from roadqa.results.locating import run_distances
from roadqa.results.measurements import GIVEN_FIELDS
from roadqa.results.models import Measurement, Test
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Condition, Selection
from roadqa.results.registry import quantities_of
from workers.contract import Quantity
from workers.geometry.units import METRES_PER_UNIT

MOST_DRAWN = 20_000
_EITHER_SIDE_M = np.array([[-1e-4], [1e-4]])

# By quantity and the wheel path that the file gave: rows of from, to and value.
Groups = dict[tuple[str, str], np.ndarray]
Counts = dict[tuple[str, str], int]


def values_along(project: Project, test: Test) -> dict[str, Any]:
    """Values and distances are metric. Each comes with the unit and factor of its display."""
    groups, counts = _thinned(project, test) or _whole(test)
    last_m = max((float(rows[:, 1].max()) for rows in groups.values()), default=0.0)
    return {
        "axis": _axis(project, test, last_m),
        "series": [
            _series(project, quantity, path, rows, counts[key, path])
            for quantity in quantities_of(project).values()
            for (key, path), rows in groups.items()
            if key == quantity.key
        ],
    }


def _whole(test: Test) -> tuple[Groups, Counts]:
    groups = _grouped([Measurement.objects.filter(analysis=test.analysis_id)])
    return groups, {group: len(rows) for group, rows in groups.items()}


def _thinned(project: Project, test: Test) -> tuple[Groups, Counts] | None:
    """For a long current test, the rollup says which few rows of the table are worth reading."""
    parts = defaultdict(list)
    for frame in measurements_of(Selection(project, (), (Condition("test", "in", (test.pk,)),))):
        rolled = frame.select("quantity", "wheel_path", "id", "from_m", "value")
        for group, rows in rolled.group_by("quantity", "wheel_path"):
            parts[group].append(rows.drop("quantity", "wheel_path"))
    sizes = {group: sum(map(len, frames)) for group, frames in parts.items()}
    if max(sizes.values(), default=0) <= MOST_DRAWN:
        return None
    ids = [pk for frames in parts.values() for pk in _extreme_ids(pl.concat(frames))]
    groups = _grouped(Measurement.objects.filter(pk__in=it) for it in in_batches(ids))
    return groups, {(key, path): sizes[key, path or test.wheel_path] for key, path in groups}


def _extreme_ids(rows: pl.DataFrame) -> list[int]:
    """Rows that have no place are taken in the file's order."""
    order = np.lexsort((rows["id"].to_numpy(), rows["from_m"].to_numpy()))
    return rows["id"].gather(order[_extremes(rows["value"].to_numpy()[order])]).to_list()


def _grouped(parts: Iterable[QuerySet[Measurement]]) -> Groups:
    """Packed, since a survey can have millions."""
    packed: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
    for part in parts:
        rows = part.exclude(given_from_m=None).values_list("quantity", "value", *GIVEN_FIELDS)
        for key, value, from_m, to_m, path in rows.iterator(10_000):
            packed[key, path].extend((from_m, to_m, value))
    return {group: np.frombuffer(packed[group]).reshape(-1, 3) for group in sorted(packed)}


def _axis(project: Project, test: Test, last_m: float) -> dict[str, Any]:
    """A run's rows are in odometer distance, which `run_m` and `station_m` turn into chainage."""
    run_m, station_m = _stations_along(test, last_m) if test.shape == Test.Shape.RUN else ([], [])
    is_chainage = test.shape == Test.Shape.SECTIONS or bool(run_m)
    unit = station_unit_of(project, test.site)
    look = shown(project, LENGTH)
    return {
        "is_chainage": is_chainage,
        "unit": look.unit,
        "factor": 1 / METRES_PER_UNIT[unit] if is_chainage else look.factor,
        "run_m": run_m,
        "station_m": station_m,
    }


def _stations_along(test: Test, last_m: float) -> tuple[list[float], list[float]]:
    """Chainage is linear between these: the ends, the markers, and both sides of equations."""
    run_m = np.unique([0.0, last_m, last_m + 1, *(marker["run_m"] for marker in test.markers)])
    try:
        distances_m = run_distances(test, run_m)
    except ValueError:
        return [], []
    assert test.site is not None
    stationing, rising = road_of(test.site).stationing, np.argsort(distances_m)
    breaks_m = (
        np.array([each.distance_m for each in stationing.equations]) + _EITHER_SIDE_M
    ).ravel()
    run_m = np.union1d(run_m, np.interp(breaks_m, distances_m[rising], run_m[rising]))
    return run_m.tolist(), stationing.station_at(run_distances(test, run_m)).tolist()


def _series(
    project: Project, quantity: Quantity, path: str, rows: np.ndarray, count: int
) -> dict[str, Any]:
    look = shown(project, quantity)
    ordered = rows[np.argsort(rows[:, 0], kind="stable")]
    from_m, to_m, values = ordered[_extremes(ordered[:, 2])].T
    return {
        "quantity": quantity.key,
        "label": quantity.short_label,
        "wheel_path": WheelPath(path).label if path else "",
        "unit": look.unit,
        "factor": look.factor,
        "decimals": look.decimals,
        "count": count,
        "from_m": from_m.tolist(),
        "to_m": to_m.tolist(),
        "values": values.tolist(),
    }


def _extremes(values: np.ndarray) -> np.ndarray:
    """Of too many, the indices of each stretch's lowest and highest, so that no defect is lost."""
    if len(values) <= MOST_DRAWN:
        return np.arange(len(values))
    size, longer = divmod(len(values), MOST_DRAWN // 2)
    first, rest = np.split(np.arange(len(values)), [longer * (size + 1)])
    picked = [
        stretches[:, 0] + pick(values[stretches], axis=1)
        for stretches in (first.reshape(-1, size + 1), rest.reshape(-1, size))
        for pick in (np.argmin, np.argmax)
    ]
    return np.unique(np.concatenate(picked))
