"""Where, when and by whom a test was made, in words."""

import datetime
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import Max, Min, QuerySet
from django.utils.dateformat import format as format_date

from roadqa.projects.display import LENGTH, OFFSET, offset_label, shown
from roadqa.projects.models import Project, Source
from roadqa.projects.road import station_label, station_unit_of
from roadqa.results.locating import run_distances
from roadqa.results.models import Measurement, Test
from roadqa.web.prepared import fetched, prepared
from workers.geometry.stations import format_station

Facts = list[tuple[str, str]]


def date_label(date: datetime.date | None) -> str:
    return format_date(date, "j M Y") if date else ""


def start_label(test: Test) -> str:
    """The test's own station: a point's, or the start of a run."""
    if test.site and test.distance_m is not None:
        return station_label(test.site, test.distance_m)
    if test.station_m is not None:
        return format_station(test.station_m, station_unit_of(test.project, test.site))
    return ""


def is_placed(test: Test) -> bool:
    """Wholly or in part."""
    if test.shape == Test.Shape.POINT or test.analysis is None:
        return test.has_place
    return not test.place_note or test.analysis.measurements.exclude(from_m=None).exists()


def place_facts(project: Project, test: Test) -> Facts:
    facts = [
        ("Site", str(test.site or "")),
        ("Chainage", _chainage(test)),
        ("Direction", test.get_direction_display() if test.shape != Test.Shape.POINT else ""),
        ("Lane", str(test.lane or "")),
        ("Wheel path", test.get_wheel_path_display().removesuffix(" wheel path")),
        ("Offset", offset_label(project, test.offset_m)),
        ("Starts at" if test.shape == Test.Shape.RUN else "Coordinates", _coordinates(test)),
        ("Placed by", _source(project, test)),
        ("Stretched", _stretch(test)),
    ]
    return [(label, text) for label, text in facts if text]


def description_facts(test: Test) -> Facts:
    facts = [
        ("Tested on", date_label(test.tested_on) or "No date given"),
        ("Organisation", str(test.organisation or "")),
        ("Operator", test.operator),
        ("Instrument", test.instrument),
        ("Purpose", test.get_purpose_display()),
        ("Mix", _surface_fact(test, "mix")),
        ("Layer", _surface_fact(test, "layer")),
        ("Surface age", _age(test.surface_age_days)),
        ("Remarks", test.remarks),
    ]
    return [(label, text) for label, text in facts if text]


def odometer_errors_pct(test: Test) -> list[float]:
    """How much too long the odometer reads between each marker and the next.

    A lone marker is paired with the run's start.
    """
    run_m = sorted({marker["run_m"] for marker in test.markers})
    if len(run_m) == 1 and run_m[0]:
        run_m.insert(0, 0.0)
    try:
        road_m = run_distances(test, np.array(run_m)).tolist()
    except ValueError:
        return []
    return [
        100 * ((last - first) / abs(road_last - road_first) - 1)
        for (first, road_first), (last, road_last) in pairwise(zip(run_m, road_m, strict=True))
    ]


def marker_label(project: Project, marker: dict[str, float], unit: str) -> str:
    odometer = shown(project, LENGTH).text(marker["run_m"])
    return f"{odometer} at {format_station(marker['station_m'], unit)}"


def stretch_label(test: Test) -> str:
    errors = [
        f"{abs(error):.2f} % {'short' if error < 0 else 'long'}"
        for error in odometer_errors_pct(test)
    ]
    return f"The odometer reads {', then '.join(errors)}." if errors else ""


def _stretch(test: Test) -> str:
    if not test.markers:
        return ""
    count = len(test.markers)
    return f"To {count} marker{'s' if count > 1 else ''}. {stretch_label(test)}".strip()


def _chainage(test: Test) -> str:
    if test.shape == Test.Shape.POINT or test.site is None or test.analysis is None:
        return start_label(test)
    ends_m = [end_m for _, *ends in fetched(_extent(test.analysis.pk)) for end_m in ends]
    if not ends_m or None in ends_m:
        return start_label(test)
    ends_m.sort(reverse=test.direction == "decreasing")
    return " to ".join(station_label(test.site, end_m) for end_m in ends_m)


@prepared
def _extent(analysis_id: int) -> QuerySet[Measurement, Any]:
    own = Measurement.objects.filter(analysis=analysis_id).order_by()
    return own.values_list("analysis").annotate(Min("from_m"), Max("to_m"))


def _coordinates(test: Test) -> str:
    return "" if test.lon is None else f"{test.lat:.6f}, {test.lon:.6f}"


def _source(project: Project, test: Test) -> str:
    if test.accuracy_m is not None:
        return f"{test.get_source_display()}, ±{shown(project, OFFSET).text(test.accuracy_m)}"
    return "GPS, accuracy not stated" if test.source == Source.GPS else test.get_source_display()


def _surface_fact(test: Test, name: str) -> str:
    value = getattr(test, name)
    return f"{value} (as built)" if value and not test.stated(name) else str(value or "")


def _age(days: int | None) -> str:
    if days is None:
        return ""
    if days < 0:
        return "Tested before the surface was laid. Check both dates."
    return f"{days / 365.25:.1f} years" if days >= 730 else f"{days} day{'' if days == 1 else 's'}"
