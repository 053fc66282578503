"""The form that analyses a submission again with other settings."""

from contextlib import suppress
from typing import Any

from django import forms

from roadqa.results.models import Submission
from roadqa.results.registry import METHODS
from roadqa.results.submitting import standing_settings
from roadqa.ui.settings_form import SettingsForm
from roadqa.ui.settings_words import setting_in_words
from workers.contract import Settings
from workers.refusals import Refusal

# The rest sit behind "Advanced", unless they have been given.
EVERYDAY = {
    *("reporting_length_m", "spike_factor", "start_mm", "end_mm"),
    *("unit", "volume_ml", "temperature_c", "name", "crs"),
}


class RerunForm(SettingsForm):
    def __init__(self, submission: Submission, data: Any = None):
        spec = METHODS[submission.method].spec
        self.submission, self.standing = submission, standing_settings(submission)
        in_force = self.standing
        # Settings from the command line are text, and may be the reason for a refusal.
        with suppress(Refusal):
            parsed = spec.parse_settings(self.standing | submission.settings)
            in_force = parsed.model_dump(exclude_unset=True)
        units = submission.project.units
        super().__init__(spec.settings, data, units=units, initial=in_force, auto_id="rerun-%s")

    @property
    def amendments(self) -> dict[str, Any]:
        return self.amending(self.standing)

    @property
    def everyday_fields(self) -> list[forms.BoundField]:
        return [field for field in self if self._is_everyday(field)]

    @property
    def advanced_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not self._is_everyday(field)]

    def _is_everyday(self, field: forms.BoundField) -> bool:
        return field.name in EVERYDAY | self.submission.settings.keys() or bool(field.errors)


def settings_in_words(submission: Submission, settings: dict[str, Any]) -> list[tuple[str, str]]:
    """Tables, such as a column mapping, have places of their own."""
    method = METHODS.get(submission.method)
    model = method.spec.settings if method else Settings
    return [
        setting_in_words(model, name, value, submission.project.units)
        for name, value in settings.items()
        if not isinstance(value, dict | list)
    ]
