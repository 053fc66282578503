"""The coordinator's forms."""

from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone

from roadqa.interlab.models import Round, RoundItem
from roadqa.interlab.rounds.planning import offered_quantities
from roadqa.interlab.rounds.running import FROZEN_ONCE_OPEN, time_zones
from roadqa.interlab.rounds.values import typed_pairs


class RoundForm(forms.ModelForm):
    time_zone = forms.ChoiceField(choices=lambda: [(zone, zone) for zone in time_zones()])

    class Meta:
        model = Round
        fields = ["name", "deadline", "time_zone", "replicates", "standard", "instructions"]
        labels = {"standard": "Precision by"}
        help_texts = {"instructions": "How to store, prepare and test the samples."}
        widgets = {
            "deadline": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
            "instructions": forms.Textarea({"rows": 4}),
        }

    def __init__(self, data: Any, round: Round | None):
        initial = {name: getattr(round, name) for name in self.Meta.fields} if round else {}
        if round:
            there = round.deadline.astimezone(ZoneInfo(round.time_zone))
            initial["deadline"] = there.replace(tzinfo=None)
        super().__init__(data, initial=initial)
        if round and round.is_open:
            for name in FROZEN_ONCE_OPEN:
                del self.fields[name]
        if not (round or self.is_bound):
            self.fields["time_zone"].widget.attrs["data-widget"] = "time-zone"

    def full_clean(self) -> None:
        """The deadline is typed in the zone that is chosen beside it."""
        zone = self.data.get("time_zone")
        with timezone.override(zone if zone in time_zones() else "UTC"):
            super().full_clean()


def _quantities() -> list[tuple[str, str]]:
    known = offered_quantities().values()
    named = [(it.key, f"{it.label} ({it.unit})" if it.unit else it.label) for it in known]
    return [*named, ("", "Another quantity")]


class ItemForm(forms.ModelForm):
    quantity = forms.ChoiceField(choices=_quantities, required=False)
    FIXED = ("assigned", "assigned_uncertainty", "sd")

    class Meta:
        model = RoundItem
        fields = [
            *("sample", "quantity", "label", "unit", "decimals", "is_grade", "procedure"),
            *("reading_h", "photos_only", "assigned", "assigned_uncertainty", "sd"),
        ]
        labels = {
            "label": "Name of the quantity",
            "is_grade": "It is a grade",
            "reading_h": "Reading time (h)",
            "photos_only": "No material is sent: it is graded from photos alone",
            "assigned": "Assigned value",
            "assigned_uncertainty": "Its standard uncertainty",
            "sd": "σ for scoring",
        }
        widgets = {"procedure": forms.TextInput({"list": "procedures"})}

    def __init__(self, data: Any, like: RoundItem | None, is_new: bool):
        """A new item starts as the one before it, without its name and fixed values."""
        names = set(self.Meta.fields) - ({"sample", *self.FIXED} if is_new else set())
        initial = {name: getattr(like, name) for name in names} if like else {}
        super().__init__(data, initial={"quantity": "coverage_pct"} | initial)
        if like and like.is_photo:
            self.fields = {name: self.fields[name] for name in ("sample", *self.FIXED)}


class HomogeneityForm(forms.Form):
    results = forms.CharField(
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 10, "placeholder": "82.5  83.0\n81.5  82.0"}),
        help_text="One line for each item checked, with its two results. You can paste two "
        "columns from a spreadsheet. ISO 13528 asks for 10 items.",
    )

    def pairs(self) -> list[list[float]]:
        return typed_pairs(self.cleaned_data["results"])


class GuestForm(forms.Form):
    name = forms.CharField(
        label="Laboratory with no account",
        max_length=120,
        widget=forms.TextInput({"list": "earlier-guests", "autocomplete": "off"}),
        help_text="Use the same name in each round, and it keeps its history.",
    )


class SheetForm(forms.Form):
    laboratory = forms.ChoiceField(label="Returned by")
    file = forms.FileField(label="Filled-in sheet")

    def __init__(self, choices: list[tuple[str, str]], *data: Any):
        super().__init__(*data)
        self.fields["laboratory"].choices = [("", "Choose…"), *choices]  # type: ignore[attr-defined]


class ExclusionForm(forms.Form):
    item = forms.TypedChoiceField(label="Sample", coerce=int)
    code = forms.ChoiceField(label="Laboratory")
    reason = forms.CharField(max_length=500, help_text="It goes on record, and to the laboratory.")

    def __init__(self, data: Any, items: list[RoundItem], codes: list[str]):
        super().__init__(data)
        self.fields["item"].choices = [(it.pk, str(it)) for it in items]  # type: ignore[attr-defined]
        self.fields["code"].choices = [(it, it) for it in codes]  # type: ignore[attr-defined]
