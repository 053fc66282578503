"""The pool's forms."""

from typing import Any, cast

from django import forms

from roadqa.accounts.models import Organisation, User
from roadqa.interlab.access import Seat
from roadqa.interlab.contributing import can_use_code
from roadqa.interlab.vocabulary import STANDARD

BY_NAME = ("name", "By name")


class LaboratoryForm(forms.Form):
    laboratory = forms.ModelChoiceField(Organisation.objects.none(), empty_label=None)

    def __init__(self, user: User, data: Any = None):
        super().__init__(data)
        owned = Organisation.objects.owned_by(user)
        samples = owned.filter(projects__is_sample=True).exclude(projects__is_sample=False)
        self.laboratories = owned.exclude(pk__in=samples)
        self.fields["laboratory"].queryset = self.laboratories  # type: ignore[attr-defined]


class AboutForm(forms.Form):
    name = forms.CharField(max_length=150)
    description = forms.CharField(max_length=2000, required=False, widget=forms.Textarea)


class FoundingForm(LaboratoryForm, AboutForm):
    pass


class SharingForm(forms.Form):
    is_named = forms.TypedChoiceField(
        label="Show these results",
        choices=[("code", "Under our code"), BY_NAME],
        coerce=lambda choice: choice == "name",
        widget=forms.RadioSelect,
    )
    with_images = forms.BooleanField(
        label="With their images",
        required=False,
        help_text="Everything but the stones is blanked. Their labels may train a shared model.",
    )

    def __init__(self, seat: Seat, data: Any = None, files: Any = None):
        super().__init__(data, files, initial={"is_named": "code"})
        field = cast(forms.ChoiceField, self.fields["is_named"])
        field.help_text = (
            f"Your code is {seat.member.code}. The coordinator is not told whose it is."
        )
        if not can_use_code(seat):
            # Left unticked: being named is the laboratory's own choice.
            field.choices = [BY_NAME]
            field.help_text = "You can use a code once three laboratories have joined."


class ImportForm(SharingForm):
    file = forms.FileField(
        required=False, widget=forms.FileInput({"accept": ".csv,.txt,.tsv,.xlsx,.xls,.ods,.zip"})
    )
    upload = forms.IntegerField(
        required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput
    )
    procedure = forms.ChoiceField(
        label="Procedure, for rows that name none",
        required=False,
        choices=[("", "As in the file"), *((it.label, it.label) for it in STANDARD.values())],
    )

    field_order = ["file", "procedure"]
