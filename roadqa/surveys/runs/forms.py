from typing import Any

from django import forms
from django.db.models import Q
from django.utils.html import escape

from roadqa.projects.models import Lane
from roadqa.projects.road import station_unit_of
from roadqa.projects.unit_fields import StationField, station_example
from roadqa.results.models import Submission
from roadqa.results.submitting import standing_settings
from roadqa.surveys.runs.account import account_of
from roadqa.surveys.runs.passes import Pass
from roadqa.ui.forms import DateInput
from roadqa.ui.settings_form import SettingsForm
from workers.formats.recordings import TEXT_SUFFIXES
from workers.layers.spec import SurveySettings

GROUPS = {
    "Robot": ("wheelbase_m", "tof_ahead_m", "wheel_radius_m", "speed_m_s"),
    "Axes and units": (
        *("pitch_axis", "mounted_backwards", "accel_unit", "gyro_unit", "tof_unit", "speed_unit"),
    ),
    "Columns": (
        *("time_column", "accel_columns", "gyro_columns", "tof_column", "speed_column"),
        *("position_columns", "label_column"),
    ),
    "Clock": ("start_time", "utc_offset_h", "rate_hz", "date_order"),
    "Advanced": ("detector",),
}
ALWAYS_OPEN = ("Robot", "Axes and units")
OFFERED_FILES = 50


class LaneField(forms.ModelChoiceField):
    def label_from_instance(self, lane: Any) -> str:
        return f"{lane.carriageway.site.name}: {lane.name}"


class PlaceForm(forms.Form):
    def __init__(self, run: Pass, data: Any = None):
        super().__init__(data, auto_id="place-%s")
        test, unit = run.test, station_unit_of(run.project, run.test.site)
        lanes = Lane.objects.filter(carriageway__site__project=run.project)
        self.fields["lane"] = LaneField(
            lanes.select_related("carriageway__site").defer("carriageway__site__centreline"),
            label="Lane",
            empty_label="Choose…",
            initial=test.lane_id,
        )
        self.fields["surveyed_on"] = forms.DateField(
            label="Date", widget=DateInput, initial=test.tested_on
        )
        ends = {
            "start_station_m": ("Start chainage", test.station_m),
            "end_station_m": ("End chainage", run.end_station_m),
        }
        for name, (label, station_m) in ends.items():
            initial = station_m if run.is_by_chainage else None
            self.fields[name] = StationField(
                unit, label=label, required=not run.has_track, initial=initial
            )
            hint = "From the track" if run.has_track else station_example(unit)
            self.fields[name].widget.attrs["placeholder"] = hint


class ReadingForm(SettingsForm):
    """A field left empty shows what was proposed for it, and why."""

    def __init__(self, submission: Submission, data: Any = None):
        self.standing = standing_settings(submission)
        initial = self.standing | submission.settings
        units = submission.project.units
        super().__init__(SurveySettings, data, units=units, initial=initial, auto_id="reading-%s")
        self.asked = submission.problem.get("setting", "")
        account = account_of(submission)
        reasons = account.reasons if account else {}
        for name, value in (submission.result or {}).get("inferred", {}).items():
            if name in self.fields and name not in initial:
                _show_proposal(self.fields[name], value, reasons.get(name, ""))
        if self.asked in self.fields:
            self.fields[self.asked].widget.attrs |= {"autofocus": True, "data-asked": True}
        for name in GROUPS["Columns"]:
            self.fields[name].widget.attrs["list"] = "log-headings"
        self.fields["start_time"].widget.attrs["placeholder"] = "2025-06-16 14:30:00"

    @property
    def amendments(self) -> dict[str, Any]:
        return self.amending(self.standing)

    @property
    def groups(self) -> list[tuple[str, bool, list[forms.BoundField]]]:
        """Each with its title, and whether it starts open."""
        wanted = {self.asked, *self.errors}
        return [
            (title, title in ALWAYS_OPEN or not wanted.isdisjoint(names), [self[n] for n in names])
            for title, names in GROUPS.items()
        ]


def _show_proposal(field: forms.Field, value: Any, reason: str) -> None:
    words = f"Proposed: {'yes' if value is True else field.prepare_value(value)}"
    if isinstance(field.widget, forms.Select):
        field.widget.choices = [("", words), *list(field.widget.choices)[1:]]
    else:
        field.widget.attrs["placeholder"] = words
    field.help_text = escape(reason) or field.help_text


class FileForm(forms.Form):
    def __init__(self, submission: Submission, data: Any = None):
        super().__init__(data, auto_id="file-%s")
        is_text = Q()
        for suffix in filter(None, TEXT_SUFFIXES):
            is_text |= Q(name__iendswith=suffix)
        uploads = submission.project.uploads.filter(is_text).order_by("-pk")
        uploads = uploads.exclude(pk__in=submission.files.values("upload"))
        self.fields["upload"] = forms.TypedChoiceField(
            label="Its track, or its wheels' log",
            help_text="Drop the file on this page first, if it is not listed.",
            choices=[("", "Choose…"), *uploads.values_list("pk", "name")[:OFFERED_FILES]],
            coerce=int,
        )
