"""The test record, an estimate and the laboratory's settings, as forms."""

from typing import Any

from django import forms
from django.utils import timezone

from roadqa.coating.models import Tray
from roadqa.coating.models.tray import LONGEST_H, MOST_OPERATORS, RECORD_FIELDS
from roadqa.coating.validating import LEAST_TOLERANCE_PCT, MOST_TOLERANCE_PCT
from roadqa.projects.models import Project
from roadqa.results.records.forms import UNCHANGED, DetailsForm

TEST_FIELDS = ("name", "tested_on", "operator", "mix", "purpose", "remarks")
SUGGESTED = ("sample", "aggregate", "source", "binder", "additive")
UNITS_PER_HOUR = {"h": 1, "min": 60}
HELP = {
    "sample": "Keeps apart two results on the same materials.",
    "aggregate": "Such as granite.",
    "source": "The quarry or pit.",
    "additive": "Empty for none.",
    "name": "Left empty, it is named after its materials.",
}


def _waiting_for() -> list[tuple[int, str]]:
    counts = range(1, MOST_OPERATORS + 1)
    after = [(n, f"After {n} operator{'s have' if n > 1 else ' has'} estimated") for n in counts]
    return [(0, "At once"), *after]


class RecordForm(forms.Form):
    """For a new test, for one that exists, or for many, where an empty field changes nothing."""

    def __init__(self, data: Any, project: Project, trays: list[Tray], like: Tray | None = None):
        self.project, self.is_new, self.is_shared = project, not trays, len(trays) > 1
        super().__init__(data, initial=_initial(trays[0] if len(trays) == 1 else like, self.is_new))
        blank = UNCHANGED if self.is_shared else "Not stated"
        details = DetailsForm(None, project, blank=blank).fields
        self.fields = _record_fields(blank) | {name: details[name] for name in TEST_FIELDS}
        self.fields["name"].required = len(trays) == 1
        for name, text in HELP.items():
            self.fields[name].help_text = text if name != "name" or self.is_new else ""
        if self.is_shared:
            del self.fields["name"], self.fields["remarks"]
        if self.is_new:
            self.fields["held_for"] = forms.TypedChoiceField(
                label="Show figures",
                coerce=int,
                choices=_waiting_for(),
                help_text="Until then, nobody sees the automatic figure or another's estimate.",
            )

    def clean(self) -> None:
        time, unit = (self.cleaned_data.get(name) for name in ("time", "time_unit"))
        hours = None if time is None else round(time / UNITS_PER_HOUR[unit or "h"], 9)
        self.cleaned_data["conditioning_h"] = hours

    def said(self) -> dict[str, Any]:
        if self.is_shared:
            return {name: it for name, it in self.cleaned_data.items() if it not in (None, "")}
        return self.cleaned_data

    def suggestions(self) -> dict[str, list[str]]:
        """Names used before, so that bottles of one result are spelt alike."""
        rows = list(self.project.trays.order_by().values_list(*SUGGESTED).distinct()[:500])
        return {name: sorted({row[n] for row in rows} - {""}) for n, name in enumerate(SUGGESTED)}

    def materials(self) -> list[forms.BoundField]:
        return self._among("aggregate", "source", "binder", "additive", "additive_pct", "sample")

    def conditioning(self) -> list[forms.BoundField]:
        return self._among("procedure", "time", "time_unit", "bottle")

    def particulars(self) -> list[forms.BoundField]:
        return self._among(*TEST_FIELDS[:-1], "held_for", "remarks")

    def _among(self, *names: str) -> list[forms.BoundField]:
        return [self[name] for name in names if name in self.fields]


def _record_fields(blank: str) -> dict[str, forms.Field]:
    fields: Any = forms.fields_for_model(Tray, [n for n in RECORD_FIELDS if n != "conditioning_h"])
    fields["procedure"].choices = [("", blank), *list(fields["procedure"].choices)[1:]]
    fields["additive_pct"] = forms.FloatField(
        label="Dose (% of binder)", min_value=0, max_value=100, required=False
    )
    for name in SUGGESTED:
        fields[name].widget.attrs |= {"list": f"known-{name}", "autocomplete": "off"}
    fields["time"] = forms.FloatField(
        label="Conditioning time", min_value=0, max_value=LONGEST_H, required=False
    )
    units = [("h", "hours"), ("min", "minutes")]
    fields["time_unit"] = forms.ChoiceField(label="Unit of time", choices=units, required=False)
    return fields


def _initial(tray: Tray | None, is_new: bool) -> dict[str, Any]:
    fresh = {"name": "", "bottle": "", "remarks": "", "tested_on": timezone.localdate()}
    if tray is None:
        return fresh | {"held_for": 1} if is_new else {}
    said = forms.model_to_dict(tray, RECORD_FIELDS) | forms.model_to_dict(tray.test, TEST_FIELDS)
    if tray.time:
        unit = tray.time.split()[1]
        said |= {"time": f"{said['conditioning_h'] * UNITS_PER_HOUR[unit]:g}", "time_unit": unit}
    return said | fresh | {"held_for": tray.followed.operators} if is_new else said


class EstimateForm(forms.Form):
    operator = forms.CharField(max_length=100)
    coverage_pct = forms.FloatField(
        label="Coverage that you see (%)",
        min_value=0,
        max_value=100,
        required=False,
        # The browser must not offer the last operator's figure to the next.
        widget=forms.NumberInput({"autocomplete": "off", "inputmode": "decimal"}),
    )

    def __init__(self, data: Any, tray: Tray, operator: str):
        has_given = any(each.operator == operator for each in tray.standing_estimates)
        super().__init__(data, initial={"operator": "" if has_given else operator})
        if (scale := tray.followed.scale).ratings:
            choices = [("", "Not given"), *((each, each) for each in scale.ratings)]
            self.fields["rating"] = forms.ChoiceField(
                label=scale.label, choices=choices, required=False
            )


class BlindEntryForm(forms.Form):
    operators = forms.TypedChoiceField(
        label="Show a new photo's figures", coerce=int, choices=_waiting_for
    )


class ToleranceForm(forms.Form):
    tolerance_pct = forms.FloatField(
        label="Largest error that you accept (points of coverage, RMS)",
        initial=5,
        min_value=LEAST_TOLERANCE_PCT,
        max_value=MOST_TOLERANCE_PCT,
    )
