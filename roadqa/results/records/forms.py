"""Describing tests: one in full, or many in part."""

from typing import Any

from django import forms
from django.core.validators import MinValueValidator

from roadqa.projects.models import Project
from roadqa.results.details import EARLIEST_DATE
from roadqa.results.editing import DESCRIPTION_FIELDS
from roadqa.results.models import Test
from roadqa.ui.forms import DateInput

PLAUSIBLE_DATE = MinValueValidator(EARLIEST_DATE, "Give the year in four digits.")
UNCHANGED = "Unchanged"


class DetailsForm(forms.ModelForm):
    class Meta:
        model = Test
        fields = DESCRIPTION_FIELDS
        widgets = {"tested_on": DateInput, "laid_on": DateInput}

    def __init__(self, data: Any, project: Project, *, blank: str = "Not stated", **options: Any):
        super().__init__(data, **options)
        mix, purpose = self.fields["mix"], self.fields["purpose"]
        assert isinstance(mix, forms.ModelChoiceField)
        assert isinstance(purpose, forms.ChoiceField)
        mix.queryset, mix.empty_label = project.mixes.all(), blank
        purpose.choices = [("", blank), *Test.Purpose.choices]
        for name in ("tested_on", "laid_on"):
            self.fields[name].validators.append(PLAUSIBLE_DATE)


class EditForm(DetailsForm):
    def __init__(self, data: Any, project: Project, test: Test):
        super().__init__(data, project, initial=forms.model_to_dict(test, DESCRIPTION_FIELDS))
        for field in self.fields.values():
            field.show_hidden_initial = True

    def edits(self) -> dict[str, Any]:
        """Only what was changed on the page, so that a colleague's edit meanwhile stands."""
        return {name: self.cleaned_data[name] for name in self.changed_data}


class SharedDetailsForm(DetailsForm):
    def __init__(self, data: Any, project: Project):
        super().__init__(data, project, blank=UNCHANGED)
        del self.fields["name"], self.fields["remarks"]

    def edits(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}


class RetractForm(forms.Form):
    reason = forms.CharField(
        label="Why?",
        max_length=2000,
        widget=forms.Textarea({"autofocus": True}),
        help_text="It goes into the history, with your name.",
        error_messages={"required": "Say why, for the record."},
    )
