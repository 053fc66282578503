from typing import Any

from django import forms

from roadqa.acceptance.models import Letterhead, Report
from roadqa.acceptance.reports.letterhead import MOST_LOGO_MB
from roadqa.projects.models import Project
from roadqa.ui.forms import DateInput


def _lines(rows: int, longest: int, **options: Any) -> forms.CharField:
    return forms.CharField(max_length=longest, widget=forms.Textarea({"rows": rows}), **options)


class WordsForm(forms.Form):
    title = forms.CharField(max_length=200)
    customer = _lines(2, 500, help_text="Whom the report is for, with an address if you have one.")
    remarks = _lines(3, 2000, required=False)

    def __init__(self, data: Any, kind: str, **options: Any):
        super().__init__(data, **options)
        if kind == Report.Kind.TEST:
            self.fields["remarks"].label = "Deviations"
            self.fields["remarks"].help_text = "Anything added to, or left out of, the method."


class DraftForm(WordsForm):
    title = forms.CharField(
        max_length=200, required=False, help_text="Left empty, it names what the report is about."
    )

    def __init__(self, data: Any, project: Project, kind: str, amends: bool, **options: Any):
        super().__init__(data, kind, **options)
        first: dict[str, forms.Field] = {}
        if amends:
            first["reason"] = _lines(2, 1000, label="What changes, and why")
        if kind == Report.Kind.LOT:
            first["lot"] = forms.ModelChoiceField(project.lots.only("name", "project"))
        if kind == Report.Kind.PROGRESS:
            first["site"] = forms.ModelChoiceField(
                project.sites.all(), required=False, empty_label="All sites"
            )
            first["since"] = forms.DateField(label="First day", widget=DateInput())
            first["until"] = forms.DateField(label="Last day", widget=DateInput())
        self.fields = first | self.fields


class LetterheadForm(forms.ModelForm):
    # No ImageField, which would decode it in the web process.
    new_logo = forms.FileField(
        label="Logo",
        required=False,
        help_text=f"A PNG or JPEG of up to {MOST_LOGO_MB} MB.",
        widget=forms.FileInput({"accept": "image/png,image/jpeg"}),
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)

    class Meta:
        model = Letterhead
        fields = ["name", "address", "prefix"]
        widgets = {"address": forms.Textarea({"rows": 3})}
        help_texts = {
            "name": "Left empty, it is the organisation's name.",
            "prefix": "With R, the first report is R-0001. The count never starts again.",
        }
