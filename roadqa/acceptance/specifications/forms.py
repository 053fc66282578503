"""A limit's form. Its bounds are typed in the project's unit for the quantity chosen."""

from typing import Any

from django import forms

from roadqa.acceptance.models import Limit
from roadqa.acceptance.specifications.checking import BOUNDS, numeric_quantities
from roadqa.acceptance.specifications.methods import deciding_methods
from roadqa.acceptance.specifications.wording import PURPOSES
from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.projects.unit_fields import LengthField

GROUPS = {
    "What it is for": ("name", "quantity", "layer", "mix", "source"),
    "Single values and the mean": ("least", "greatest", "mean_least", "mean_greatest"),
    "Percent within limits": ("pwl_lower", "pwl_upper", "pwl_pct"),
    "Method": ("method", "conversion", "intercept_mm", "slope", "accepts_photosets"),
    "How much testing": ("tests_required", "averaging_m", "valid_share_pct"),
    "Which tests count": ("purposes", "youngest_days", "oldest_days", "retests"),
    "Decision rule": ("rounding", "decimals", "uncertainty", "near_limit"),
}
FIELDS = [name for names in GROUPS.values() for name in names]
IN_UNIT = (*BOUNDS, "uncertainty")


class LimitForm(forms.ModelForm):
    purposes = forms.MultipleChoiceField(
        label="Purposes", choices=list(PURPOSES.items()), widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Limit
        fields = FIELDS
        help_texts = {
            "layer": "Blank is any layer.",
            "tests_required": "For spot tests. For a laser, fill in the next two instead.",
            "conversion": "Worked from the stored MPD, whatever the map shows.",
            "accepts_photosets": "They have met no real reference yet.",
            "uncertainty": "Blank is each value's own, where it has one.",
        }
        widgets = {"layer": forms.TextInput({"list": "layer-names"})}

    def __init__(self, data: Any, project: Project, limit: Limit):
        super().__init__(data, instance=limit)
        quantities = numeric_quantities(project)
        self.displays = {key: shown(project, each) for key, each in quantities.items()}
        choices = [("", "Choose…"), *((key, each.label) for key, each in quantities.items())]
        methods = list(deciding_methods().items())
        self.fields |= {
            "quantity": forms.ChoiceField(choices=choices),
            "method": forms.ChoiceField(label="Deciding method", choices=methods),
            "mix": forms.ModelChoiceField(project.mixes, required=False, empty_label="Any mix"),
            "averaging_m": LengthField(project, "Averaging length", required=False),
            "conversion": forms.ChoiceField(
                label="MPD to MTD",
                choices=[("", "None: MTD as measured"), *Limit.Conversion.choices],
                required=False,
                help_text=self.fields["conversion"].help_text,
            ),
        }
        for name in IN_UNIT:
            self.fields[name].widget.attrs["data-in-unit"] = ""
            if (value := getattr(limit, name)) is not None:
                self.initial[name] = f"{value * self._factor(limit.quantity):.10g}"

    def _factor(self, quantity: str) -> float:
        return self.displays[quantity].factor if quantity in self.displays else 1.0

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        for name in IN_UNIT:
            if given.get(name) is not None:
                given[name] /= self._factor(given.get("quantity", ""))
        return given

    @property
    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in GROUPS.items()]

    @property
    def units(self) -> dict[str, tuple[str, int]]:
        return {key: (each.unit, each.decimals) for key, each in self.displays.items()}
