"""A run's or a survey's values against chainage, ready to plot."""

from array import array
from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import QuerySet

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project, Site, WheelPath
from roadqa.projects.road import road_of
from roadqa.results.locating import run_distances
from roadqa.results.measurements import GIVEN_FIELDS
from roadqa.results.models import Measurement, Test
from roadqa.results.registry import quantities_of
from workers.contract import Quantity
from workers.geometry.units import METRES_PER_UNIT

MOST_DRAWN = 20_000
_EITHER_SIDE_M = np.array([[-1e-4], [1e-4]])


def values_along(project: Project, test: Test) -> dict[str, Any]:
    """Values and distances are metric. Each comes with the unit and factor of its display."""
    stored = Measurement.objects.filter(analysis=test.analysis_id).exclude(given_from_m=None)
    groups = _grouped(stored)
    last_m = max((float(rows[:, 1].max()) for rows in groups.values()), default=0.0)
    return {
        "axis": _axis(project, test, last_m),
        "series": [
            _series(project, quantity, path, rows)
            for quantity in quantities_of(project).values()
            for (key, path), rows in groups.items()
            if key == quantity.key
        ],
    }


def _grouped(stored: QuerySet[Measurement]) -> dict[tuple[str, str], np.ndarray]:
    """From, to and value by quantity and wheel path. Packed, since a survey can have millions."""
    packed: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
    rows = stored.order_by().values_list("quantity", "value", *GIVEN_FIELDS).iterator(10_000)
    for key, value, from_m, to_m, path in rows:
        packed[key, path].extend((from_m, to_m, value))
    return {group: np.frombuffer(packed[group]).reshape(-1, 3) for group in sorted(packed)}


def _axis(project: Project, test: Test, last_m: float) -> dict[str, Any]:
    """A run's rows are in odometer distance, which `run_m` and `station_m` turn into chainage."""
    run_m, station_m = _stations_along(test, last_m) if test.shape == Test.Shape.RUN else ([], [])
    is_chainage = test.shape == Test.Shape.SECTIONS or bool(run_m)
    unit = (test.site or Site(project=project)).station_unit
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


def _series(project: Project, quantity: Quantity, path: str, rows: np.ndarray) -> dict[str, Any]:
    look = shown(project, quantity)
    from_m, to_m, values = _extremes(rows[np.argsort(rows[:, 0], kind="stable")]).T
    return {
        "quantity": quantity.key,
        "label": quantity.short_label,
        "wheel_path": WheelPath(path).label if path else "",
        "unit": look.unit,
        "factor": look.factor,
        "decimals": look.decimals,
        "count": len(rows),
        "from_m": from_m.tolist(),
        "to_m": to_m.tolist(),
        "values": values.tolist(),
    }


def _extremes(rows: np.ndarray) -> np.ndarray:
    """Of too many rows, the lowest and highest of each stretch, so that no defect is lost."""
    if len(rows) <= MOST_DRAWN:
        return rows
    stretches = np.array_split(np.arange(len(rows)), MOST_DRAWN // 2)
    picks = [each[pick(rows[each, 2])] for each in stretches for pick in (np.argmin, np.argmax)]
    return rows[np.unique(picks)]
