"""The forms for lots. They read the project's units and hold metric values."""

from django import forms

from roadqa.acceptance.lots.draws import LARGEST_SEED, MOST_LOCATIONS
from roadqa.projects.models import Layer, Project
from roadqa.surveys.pages.forms import SiteForm
from roadqa.ui.forms import DateInput


def layer_names(project: Project) -> list[str]:
    stacked = Layer.objects.filter(site__project=project).values_list("name", flat=True)
    stated = project.tests.exclude(layer="").order_by().values_list("layer", flat=True).distinct()
    return sorted({*stacked, *stated[:100]})


class LotForm(SiteForm):
    def build(self) -> dict[str, forms.Field]:
        return {
            "name": forms.CharField(max_length=100),
            **self.ends(),
            "lane": forms.TypedChoiceField(
                choices=[("", "All lanes"), *self.lane_choices()],
                coerce=lambda pk: self.lanes[int(pk)],
                empty_value=None,
                required=False,
            ),
            **self.surface(),
            "laid_on": forms.DateField(
                label="Laid or relaid on",
                widget=DateInput,
                required=False,
                help_text="Earlier results stop counting. The paving record does this by itself.",
            ),
        }

    def surface(self) -> dict[str, forms.Field]:
        return {
            "layer": forms.CharField(
                max_length=100,
                required=False,
                widget=forms.TextInput({"list": "layer-names"}),
                help_text="Blank is whatever is on top.",
            ),
            "mix": self.mix("As the layer has it"),
        }


class CutForm(LotForm):
    def build(self) -> dict[str, forms.Field]:
        lanes = self.several_lanes()
        lanes.required, lanes.help_text = False, "A lot in each. With none, lots span all lanes."
        return {
            **self.ends(),
            "length_m": self.amount("Lot length", "length", help_text="Blank makes a single lot."),
            "lanes": lanes,
            **self.surface(),
            "name": forms.CharField(
                max_length=100, required=False, help_text="Several are numbered after it."
            ),
        }


class DrawForm(forms.Form):
    count = forms.IntegerField(label="Locations", min_value=1, max_value=MOST_LOCATIONS)
    seed = forms.IntegerField(
        min_value=0, max_value=LARGEST_SEED, required=False, help_text="Blank picks one at random."
    )


class DecideForm(forms.Form):
    remarks = forms.CharField(max_length=2000, required=False)
    seen = forms.CharField(max_length=64, required=False, widget=forms.HiddenInput)
