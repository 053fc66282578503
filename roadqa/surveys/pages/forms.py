"""The forms for layers, paving records and the plan. They read and hold metric values."""

import datetime as dt
import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from roadqa.projects.models import Site
from roadqa.projects.road import road_of
from roadqa.projects.unit_fields import DistanceField, LengthField, station_example
from roadqa.surveys.models import PavingRecord, Weighting
from roadqa.surveys.planning import MOST_HOLIDAYS
from roadqa.surveys.sheets.naming import lane_label
from roadqa.surveys.stacks import PRESETS
from roadqa.surveys.units import UNITS
from roadqa.ui.forms import DateInput

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MOST_PASTED = 1_000_000


class SiteForm(forms.Form):
    """Builds the fields that depend on a site and on its project's units."""

    def __init__(self, data: Any, site: Site, **options: Any):
        super().__init__(data, **options)
        self.site, self.lanes = site, road_of(site).lanes
        self.fields = self.build()

    def build(self) -> dict[str, forms.Field]:
        raise NotImplementedError

    def amount(self, label: str, unit: str, **options: Any) -> forms.Field:
        return LengthField(self.site.project, label, UNITS[unit], **{"required": False} | options)

    def ends(self) -> dict[str, forms.Field]:
        example = station_example(self.site.station_unit)
        labels = {"from_m": "From", "to_m": "To"}
        return {name: DistanceField(self.site, it, example, True) for name, it in labels.items()}

    def layer(self) -> forms.Field:
        return forms.ModelChoiceField(self.site.layers.reverse(), empty_label="Choose…")

    def mix(self, blank: str) -> forms.Field:
        return forms.ModelChoiceField(self.site.project.mixes, required=False, empty_label=blank)

    def lane_choices(self) -> list[tuple[int, str]]:
        return [(pk, lane_label(self.site, lane)) for pk, lane in self.lanes.items()]

    def several_lanes(self) -> forms.Field:
        return forms.TypedMultipleChoiceField(
            choices=self.lane_choices(),
            coerce=lambda pk: self.lanes[int(pk)],
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Tick at least one lane."},
        )


class RecordForm(SiteForm):
    def build(self) -> dict[str, forms.Field]:
        return {
            "date": forms.DateField(widget=DateInput),
            "work": forms.ChoiceField(choices=PavingRecord.Work.choices),
            "layer": self.layer(),
            "lanes": self.several_lanes(),
            **self.ends(),
            "width_m": self.amount("Width", "width", help_text="Blank is as designed."),
            "tonnes": self.amount("Weight", "mass"),
            "mix": self.mix("As designed"),
            "remarks": forms.CharField(max_length=500, required=False),
        }


class PlanItemForm(SiteForm):
    def build(self) -> dict[str, forms.Field]:
        return {
            "layer": self.layer(),
            "lanes": self.several_lanes(),
            **self.ends(),
            "start_on": forms.DateField(label="Start", widget=DateInput),
            "finish_on": forms.DateField(label="Finish", widget=DateInput),
        }


class LayerForm(SiteForm):
    def build(self) -> dict[str, forms.Field]:
        return {
            "name": forms.CharField(max_length=100, help_text="As your paving record calls it."),
            "thickness_mm": self.amount("Thickness", "thickness", required=True),
            "density_t_m3": self.amount("Compacted density", "density", required=True),
            "extra_width_m": self.amount(
                "Extra width",
                "width",
                required=True,
                help_text="Past the outermost lane, each side.",
            ),
            "mix": self.mix("Not stated"),
            "order": forms.IntegerField(
                label="Position",
                min_value=1,
                required=False,
                help_text="1 is lowest. Blank is top.",
            ),
        }


class SectionForm(SiteForm):
    def build(self) -> dict[str, forms.Field]:
        return {
            "name": forms.CharField(
                max_length=100, required=False, help_text="Such as a bridge's."
            ),
            **self.ends(),
            "layers": forms.ModelMultipleChoiceField(
                self.site.layers.reverse(), widget=forms.CheckboxSelectMultiple
            ),
            "lane_id": forms.TypedChoiceField(
                label="Lane",
                choices=[("", "Every lane"), *self.lane_choices()],
                coerce=int,
                empty_value=None,
                required=False,
            ),
            "is_gap": forms.BooleanField(label="Left out here, as on a bridge", required=False),
            "thickness_mm": self.amount("Thickness", "thickness"),
            "width_m": self.amount("Width in each lane", "width"),
            "end_width_m": self.amount("Tapering to", "width"),
            "density_t_m3": self.amount("Density", "density"),
            "mix": self.mix("Unchanged"),
        }


class StartForm(forms.Form):
    def __init__(self, data: Any, others: list[Site]):
        super().__init__(data)
        self.others = {str(site.pk): site for site in others}
        presets = [
            (key, f"{label}: {', '.join(layer[0].lower() for layer in layers)}")
            for key, (label, layers) in PRESETS.items()
        ]
        copies = [(pk, f"The same as {site}") for pk, site in self.others.items()]
        self.fields["start"] = forms.ChoiceField(
            label="Start from",
            choices=[*copies, *presets],
            initial=[*copies, *presets][0][0],
            widget=forms.RadioSelect,
        )

    def answer(self) -> dict[str, Any]:
        chosen = self.cleaned_data["start"]
        return {"preset": chosen} if chosen in PRESETS else {"copy_from": self.others[chosen]}


class PasteForm(forms.Form):
    rows = forms.CharField(
        label="Rows copied from a spreadsheet",
        max_length=MOST_PASTED,
        strip=False,
        widget=forms.Textarea,
    )


class WithdrawForm(forms.Form):
    reason = forms.CharField(label="Why?", max_length=500)


class RevisionForm(forms.Form):
    effective_on = forms.DateField(label="Holds from", widget=DateInput)
    reason = forms.CharField(max_length=500, required=False)


class HolidaysField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[dt.date]:
        entries = filter(None, map(str.strip, re.split(r"[\n,;]", super().clean(value))))
        return [day for entry in entries for day in self._days(entry)]

    def _days(self, entry: str) -> list[dt.date]:
        try:
            ends = [dt.date.fromisoformat(end.strip()) for end in entry.split(" to ", 1)]
        except ValueError:
            raise ValidationError(f"“{entry[:40]}” is not a date such as 2025-12-25.") from None
        if not 0 <= (count := (ends[-1] - ends[0]).days) <= 366:
            raise ValidationError(f"“{entry}” must run forwards, for at most a year.")
        return [ends[0] + dt.timedelta(days=day) for day in range(count + 1)]


class CalendarForm(forms.Form):
    weekdays = forms.TypedMultipleChoiceField(
        label="Working days",
        choices=list(enumerate(WEEKDAYS)),
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one working day."},
    )
    holidays = HolidaysField(
        required=False,
        max_length=12 * MOST_HOLIDAYS,
        widget=forms.Textarea,
        help_text="One a line, as 2025-12-25 or 2025-12-22 to 2026-01-02.",
    )
    weighting = forms.ChoiceField(label="Weight percentages by", choices=Weighting.choices)


class ImportForm(forms.Form):
    """The names that a sheet's words stand for come beside these, as `kind:text`."""

    skip_faults = forms.BooleanField(required=False)
    mode = forms.ChoiceField(
        label="The project already has a plan",
        choices=[
            ("revise", "Make a new revision, with these rows for their sites"),
            ("replace", "Replace their sites' rows in the latest plan"),
            ("add", "Add them to the latest plan"),
        ],
        initial="revise",
        required=False,
        widget=forms.RadioSelect,
    )
    revise_on = forms.DateField(label="A new revision holds from", widget=DateInput, required=False)

    def answer(self, default_date: dt.date) -> dict[str, Any]:
        typed = self.cleaned_data
        revises = typed["mode"] in ("", "revise")
        return {
            "skip_faults": typed["skip_faults"],
            "revise_on": (typed["revise_on"] or default_date) if revises else None,
            "keep_others": typed["mode"] == "add",
        }
