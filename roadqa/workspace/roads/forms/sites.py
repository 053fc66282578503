from dataclasses import asdict
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from roadqa.projects.models import Project, Site
from roadqa.projects.road import road_of, station_unit_of
from roadqa.projects.unit_fields import StationField, station_example
from roadqa.workspace.roads.chainage import StatedEquation, stated_equations, stationing_of
from roadqa.workspace.roads.forms.rows import RowForm, rows_of
from roadqa.workspace.roads.geometry import MOST_DRAWN_POINTS, has_stated_length


def _start(unit: str, **options: Any) -> StationField:
    return StationField(unit, label="Start chainage", **options)


def _end(unit: str, **options: Any) -> StationField:
    help_text = f"Such as {station_example(unit)}, or a plain number."
    return StationField(unit, label="End chainage", help_text=help_text, **options)


class NameForm(forms.Form):
    name = forms.CharField(max_length=200)


class ChainageSiteForm(NameForm):
    def __init__(self, data: Any, project: Project):
        super().__init__(data)
        unit = station_unit_of(project)
        self.fields |= {"start_station_m": _start(unit, initial=0), "end_station_m": _end(unit)}


class EquationForm(RowForm):
    def __init__(self, *args: Any, unit: str, **options: Any):
        super().__init__(*args, **options)
        self.fields["back_m"] = StationField(unit, label="Back")
        self.fields["ahead_m"] = StationField(unit, label="Ahead")
        self.fields["counts_down"] = forms.BooleanField(label="Counts down", required=False)


class ChainageForm(forms.Form):
    """A site with a centreline has no end to type: the line's length decides it."""

    def __init__(self, data: Any, site: Site):
        super().__init__(data)
        stationing, unit = stationing_of(site), site.station_unit
        self.fields["start_station_m"] = _start(unit, initial=site.start_station_m)
        if road_of(site).centreline is None:
            self.fields["end_station_m"] = _end(unit, initial=stationing.station_at(site.length_m))
        rows = [
            asdict(each) | {"counts_down": not each.increasing}
            for each in stated_equations(stationing)
        ]
        self.equations = rows_of(EquationForm, data, "equations", rows, unit=unit)

    def is_valid(self) -> bool:
        return super().is_valid() and self.equations.is_valid()

    def changes(self) -> dict[str, Any]:
        equations = [
            StatedEquation(row["back_m"], row["ahead_m"], not row["counts_down"])
            for row in self.equations.cleaned_data
            if row
        ]
        return self.cleaned_data | {"equations": equations}


class LineForm(forms.Form):
    """The map writes `coordinates` as longitude and latitude pairs."""

    coordinates = forms.JSONField(required=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        pairs = self.cleaned_data.get("coordinates")
        if not isinstance(pairs, list) or len(pairs) < 2 or not all(map(_is_pair, pairs)):
            raise ValidationError("Put at least two points on the map, or paste their coordinates.")
        if len(pairs) > MOST_DRAWN_POINTS:
            fault = f"A drawn line has at most {MOST_DRAWN_POINTS:,} points. Import it as a file."
            raise ValidationError(fault)
        return self.cleaned_data


class DrawnSiteForm(NameForm, LineForm):
    def __init__(self, data: Any, project: Project):
        super().__init__(data)
        self.fields["start_station_m"] = _start(station_unit_of(project), initial=0)


class RedrawForm(LineForm):
    def __init__(self, data: Any, site: Site):
        super().__init__(data)
        line = road_of(site).centreline
        self.is_too_detailed = line is not None and len(line.lon) > MOST_DRAWN_POINTS
        if line and not self.is_too_detailed:
            self.initial = {"coordinates": line.coordinates()}
        if has_stated_length(site):
            self.fields["keep_length"] = forms.TypedChoiceField(
                label="If the line's length differs",
                choices=[
                    ("yes", "Keep the end chainage, and spread the difference along the line"),
                    ("no", "Let the end chainage follow the line"),
                ],
                coerce="yes".__eq__,
                empty_value=None,
                required=False,
                widget=forms.RadioSelect,
            )


def _is_pair(pair: Any) -> bool:
    is_two = isinstance(pair, list) and len(pair) == 2
    return is_two and all(isinstance(each, int | float) and abs(each) <= 360 for each in pair)
