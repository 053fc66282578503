"""The form that confirms or changes what each column of a table holds."""

from collections.abc import Iterator
from typing import Any

from django import forms

from roadqa.projects.models import WheelPath
from roadqa.results.models import Submission
from roadqa.results.registry import quantities_of
from roadqa.specimens.mappings import columns_of, own_quantities, remembered_mapping
from workers.texture.readings.columns import IGNORE, RESULT_ROLES, ROLES, apply_mapping

GROUPS = {
    "Place": (
        *("point", "site", "station", "from_station", "to_station", "offset", "side", "lane"),
        *("wheel_path", "direction", "latitude", "longitude", "coordinates", "accuracy"),
    ),
    "Readings": (
        *("diameter", "volume", "remaining_volume", "length", "width", "swing", "temperature"),
    ),
}
NAMED_QUANTITY_ROLES = ("quantity", "value", "unit")


class ColumnsForm(forms.Form):
    """Its fields are numbered, since a heading may be any text."""

    def __init__(self, submission: Submission, data: Any = None):
        super().__init__(data, auto_id="column-%s")
        self.submission = submission
        self.headings = _headings(submission)
        own = own_quantities(submission.project)
        roles = apply_mapping(self.headings, _confirmed(submission), own)
        choices = _role_choices(submission, [each["key"] for each in own])
        for number, heading in enumerate(self.headings):
            self.fields[f"c{number}"] = forms.ChoiceField(
                label=heading, choices=choices, initial=roles[heading]
            )

    @property
    def mapping(self) -> dict[str, str]:
        return {heading: self.cleaned_data[f"c{n}"] for n, heading in enumerate(self.headings)}

    def preview_rows(self) -> Iterator[list[str]]:
        for row in (self.submission.inspection or {})["preview"]:
            yield [*row, *[""] * len(self.headings)][: len(self.headings)]


def _headings(submission: Submission) -> list[str]:
    """The preview is of one sheet. An analysis may have met more columns on the others."""
    met = (submission.result or {}).get("inferred", {}).get("mapping", ())
    return list(dict.fromkeys([*columns_of(submission), *met]))


def _confirmed(submission: Submission) -> dict[str, str] | None:
    given = submission.settings.get("mapping")
    used = (submission.result or {}).get("inferred", {}).get("mapping")
    return given if isinstance(given, dict) else used or remembered_mapping(submission)


def _role_choices(submission: Submission, own_keys: list[str]) -> list[Any]:
    quantities, keys = quantities_of(submission.project), [*RESULT_ROLES, *own_keys]
    results = [(key, ROLES.get(key, quantities[key].label)) for key in keys]
    by_path = [
        (f"{key}:{path.value}", f"{quantities[key].short_label}, {path.label.lower()}")
        for key in keys
        for path in WheelPath
    ]
    groups = {name: _named(roles) for name, roles in GROUPS.items()}
    groups |= {"Results": results + _named(NAMED_QUANTITY_ROLES), "Results by wheel path": by_path}
    listed = {IGNORE, *(role for choices in groups.values() for role, _ in choices)}
    groups["About the test"] = _named(tuple(role for role in ROLES if role not in listed))
    return [(IGNORE, ROLES[IGNORE]), *groups.items()]


def _named(roles: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(role, ROLES[role]) for role in roles]
