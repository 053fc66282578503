"""Form fields that are typed in the project's units and hold metres."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project, Site
from roadqa.projects.road import road_of, station_range
from workers.contract import Quantity
from workers.geometry.stations import Stationing, format_station, parse_station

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


def distance_named(
    stationing: Stationing, unit: str, station_m: float, text: str, rank: str
) -> float:
    """`rank` says which is meant, from "1", where an equation repeats the station."""
    found = stationing.distances_at(station_m)
    if not found:
        span = station_range(stationing, unit)
        skipped = " A station equation may skip it." if stationing.equations else ""
        raise ValidationError(f"{text} is not on the site, which runs from {span}.{skipped}")
    if len(found) == 1:
        return found[0]
    ranked = {str(number): distance_m for number, distance_m in enumerate(found, start=1)}
    if rank not in ranked:
        raise ValidationError(
            f"A station equation makes {text} occur {len(found)} times. Write “{text} #1” "
            f"for the first, or “{text} #2” for the second."
        )
    return ranked[rank]


class DistanceField(forms.Field):
    """Typed as a station. Where an equation repeats it, #1 or #2 says which is meant."""

    def __init__(self, site: Site, label: str, placeholder: str = "", required: bool = False):
        super().__init__(label=label, required=required)
        self.stationing, self.unit = road_of(site).stationing, site.station_unit
        self.widget.attrs |= {"placeholder": placeholder, "autocomplete": "off"}

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, int | float):
            return value
        station_m = self.stationing.station_at(float(value))
        found = self.stationing.distances_at(station_m)
        rank = sum(distance_m < value - 0.01 for distance_m in found) + 1
        return station_text(station_m, self.unit) + (f" #{rank}" if len(found) > 1 else "")

    def to_python(self, value: Any) -> float | None:
        text, _, rank = (part.strip() for part in (value or "").partition("#"))
        if not text:
            return None
        return distance_named(self.stationing, self.unit, read_station(text, self.unit), text, rank)


class LengthField(forms.FloatField):
    """Its label gains the unit. It serves any other `quantity` too."""

    def __init__(self, project: Project, label: str, quantity: Quantity = LENGTH, **options: Any):
        self.shown = shown(project, quantity)
        super().__init__(label=f"{label} ({self.shown.unit})", **options)

    def prepare_value(self, value: Any) -> Any:
        is_stored = isinstance(value, int | float)
        return f"{round(value * self.shown.factor, 4):.12g}" if is_stored else value

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return None if typed is None else typed / self.shown.factor
