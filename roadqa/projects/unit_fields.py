"""Form fields that are typed in the project's units and hold metres."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project
from workers.geometry.stations import format_station, parse_station

LARGEST_STATION_M = 100_000_000


def station_text(station_m: float, unit: str) -> str:
    """To the millimetre, so that a form saved unchanged moves nothing."""
    return format_station(station_m, unit, 3).rstrip("0").rstrip(".")


def station_example(unit: str) -> str:
    return "1+234.5" if unit == "m" else "12+34.56"


def read_station(text: str, unit: str) -> float:
    try:
        station_m = parse_station(text, unit)
    except ValueError as error:
        raise ValidationError(str(error)) from error
    if abs(station_m) > LARGEST_STATION_M:
        raise ValidationError("No road has a chainage as large as that. Check its digits.")
    return station_m


class StationField(forms.Field):
    def __init__(self, unit: str, **options: Any):
        super().__init__(**options)
        self.unit = unit
        self.widget.attrs["autocomplete"] = "off"

    def prepare_value(self, value: Any) -> Any:
        return station_text(value, self.unit) if isinstance(value, int | float) else value

    def to_python(self, value: Any) -> float | None:
        text = (value or "").strip()
        return read_station(text, self.unit) if text else None


class LengthField(forms.FloatField):
    """Its label gains the unit."""

    def __init__(self, project: Project, label: str, **options: Any):
        self.shown = shown(project, LENGTH)
        super().__init__(label=f"{label} ({self.shown.unit})", **options)

    def prepare_value(self, value: Any) -> Any:
        is_stored = isinstance(value, int | float)
        return f"{round(value * self.shown.factor, 4):.12g}" if is_stored else value

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return None if typed is None else typed / self.shown.factor
