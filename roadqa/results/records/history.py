"""A test's changes, in words."""

import datetime
from dataclasses import dataclass
from typing import Any

from django.db import models

from roadqa.projects.display import OFFSET, offset_label, shown
from roadqa.projects.models import Project
from roadqa.projects.road import station_unit_of
from roadqa.results.models import Change, Test
from roadqa.results.records.facts import date_label, marker_label
from roadqa.web.prepared import prepared
from workers.geometry.stations import format_station

LABELS = {
    "name": "Name",
    "tested_on": "Test date",
    "operator": "Operator",
    "instrument": "Instrument",
    "purpose": "Purpose",
    "mix": "Mix",
    "layer": "Layer",
    "laid_on": "Surface laid on",
    "remarks": "Remarks",
    "retest_of": "Retest of",
    "source": "Placed by",
    "test_point": "Test point",
    "site": "Site",
    "station_m": "Chainage",
    "direction": "Direction",
    "lane": "Lane",
    "wheel_path": "Wheel path",
    "offset_m": "Offset",
    "lat": "Latitude",
    "lon": "Longitude",
    "accuracy_m": "Accuracy",
    "markers": "Markers",
}


@dataclass(frozen=True)
class Entry:
    change: Change
    # Label, before and after.
    lines: list[tuple[str, str, str]]


def history_of(project: Project, test: Test) -> list[Entry]:
    unit = station_unit_of(project, test.site)
    return [Entry(change, _lines(project, change, unit)) for change in _changes.rows(test.pk)]


@prepared
def _changes(test_id: int) -> models.QuerySet[Change]:
    return Change.objects.filter(test=test_id).select_related("made_by")


def _lines(project: Project, change: Change, unit: str) -> list[tuple[str, str, str]]:
    lines = []
    for name, label in LABELS.items():
        before, after = (_text(project, name, it, unit) for it in change.fields.get(name, ("", "")))
        if before != after:
            lines.append((label, before, after))
    return lines


def _text(project: Project, name: str, value: Any, unit: str) -> str:
    if value in (None, "", []):
        return ""
    match name:
        case "tested_on" | "laid_on":
            return date_label(datetime.date.fromisoformat(value))
        case "station_m":
            return format_station(value, unit)
        case "offset_m":
            return offset_label(project, value)
        case "accuracy_m":
            return f"±{shown(project, OFFSET).text(value)}"
        case "lat" | "lon":
            return f"{value:.6f}"
        case "markers":
            return "; ".join(marker_label(project, marker, unit) for marker in value)
    field = Test._meta.get_field(name)
    choices = dict(field.flatchoices) if isinstance(field, models.CharField) else {}
    return str(choices.get(value, value))
