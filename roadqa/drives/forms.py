from typing import Any

from django import forms

from roadqa.drives.validating import (
    FEWEST_CLASSES,
    FEWEST_SEGMENTS,
    MOST_TOLERANCE_PCT,
    USUAL_TOLERANCE_PCT,
)
from roadqa.projects.road import station_unit_of
from roadqa.projects.unit_fields import StationField
from roadqa.results.models import Submission
from roadqa.results.submitting import standing_settings
from roadqa.ui.settings_form import SettingsForm
from workers.acoustics.spec import RIG_SETTINGS, DriveSettings

GROUPS = {
    "Clock": ("start_time", "utc_offset_h"),
    "With no track": ("site", "start_chainage_m", "end_chainage_m", "speed_kmh"),
    "Vehicle, microphones and calibration": (*RIG_SETTINGS, "channel"),
    "Levels": (
        *("segment_m", "reference_speed_kmh", "speed_coefficient", "slowest_kmh"),
        *("lowest_band_hz", "highest_band_hz"),
    ),
    "Sections": ("least_change_db", "alike_db"),
}
CHAINAGES = {"start_chainage_m": "Start chainage", "end_chainage_m": "End chainage"}


class AnalysisForm(SettingsForm):
    def __init__(self, submission: Submission, data: Any = None):
        self.standing = standing_settings(submission)
        project, names = submission.project, [it for group in GROUPS.values() for it in group]
        initial = self.standing | submission.settings | {"site": submission.details.get("site")}
        shown = ["offset_s", *names]
        super().__init__(DriveSettings, data, only=shown, units=project.units, initial=initial)
        self.asked = submission.problem.get("setting", "")
        for name, label in CHAINAGES.items():
            self.fields[name] = StationField(station_unit_of(project), label=label, required=False)
        sites = [(name, name) for name in project.sites.values_list("name", flat=True)]
        self.fields["site"] = forms.ChoiceField(choices=[("", "Not set"), *sites], required=False)
        self.fields["start_time"].widget.attrs["placeholder"] = "2026-06-02 09:30:00"

    @property
    def amendments(self) -> dict[str, Any]:
        settings = self.amending(self.standing)
        return {"details": {"site": settings.pop("site")}, "settings": settings}

    @property
    def groups(self) -> list[tuple[str, bool, list[forms.BoundField]]]:
        """Each with its title, and whether it starts open."""
        wanted = {self.asked, *self.errors}
        return [
            (title, not wanted.isdisjoint(names), [self[name] for name in names])
            for title, names in GROUPS.items()
        ]


class ClassForm(forms.Form):
    name = forms.CharField(max_length=100)
    friction_low = forms.FloatField(label="Typical friction, from", required=False)
    friction_high = forms.FloatField(label="Typical friction, to", required=False)
    colour = forms.CharField(widget=forms.ColorInput)


class ToleranceForm(forms.Form):
    tolerance_pct = forms.FloatField(
        label="Most segments wrong (%)",
        min_value=0,
        max_value=MOST_TOLERANCE_PCT,
        initial=USUAL_TOLERANCE_PCT,
        help_text=f"It must hold overall, and in {FEWEST_CLASSES} classes that each have "
        f"{FEWEST_SEGMENTS} segments or more.",
    )
