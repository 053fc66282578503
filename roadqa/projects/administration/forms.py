from typing import Any

from django import forms

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Mix, Project, Role
from roadqa.projects.models.project import time_zones
from roadqa.ui.forms import DateInput


def _time_zone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in time_zones()]


class ProjectForm(forms.ModelForm):
    time_zone = forms.ChoiceField(
        choices=_time_zone_choices, initial="UTC", help_text="Where the road is."
    )

    class Meta:
        model = Project
        fields = ["name", "description", "units", "traffic", "time_zone"]
        labels = {"description": "Description (optional)"}
        help_texts = {
            "units": "For display. Stored results do not change.",
            "traffic": "Sets the direction of new lanes.",
        }


class NewProjectForm(ProjectForm):
    organisation = forms.ModelChoiceField(
        Organisation.objects.none(),
        empty_label=None,
        help_text="Its owners manage the project with you.",
    )

    def __init__(self, data: Any, user: User):
        super().__init__(data)
        theirs = Organisation.objects.filter(memberships__user=user)
        self.fields["organisation"].queryset = theirs  # type: ignore[attr-defined]
        self.fields["name"].widget.attrs["autofocus"] = True
        if not self.is_bound:
            self.fields["time_zone"].widget.attrs["data-widget"] = "time-zone"


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.VIEWER)


class AddPersonForm(RoleForm):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "off"}))
    organisation = forms.ModelChoiceField(
        Organisation.objects.none(),
        label="If they are new, they join",
        empty_label="Their own organisation",
        required=False,
    )

    field_order = ["email", "role", "organisation"]

    def __init__(self, data: Any, user: User):
        super().__init__(data)
        if owned := Organisation.objects.owned_by(user):
            self.fields["organisation"].queryset = owned  # type: ignore[attr-defined]
        else:
            del self.fields["organisation"]


class MixForm(forms.ModelForm):
    class Meta:
        model = Mix
        fields = ["name", "kind", "nominal_size_mm", "aggregate", "binder", "laid_on"]
        widgets = {"laid_on": DateInput()}
