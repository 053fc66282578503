from typing import Any

from django import forms

from roadqa.projects.models import Direction, Lane, Site
from roadqa.projects.sites import LANE_WIDTH_M
from roadqa.projects.unit_fields import DistanceField, LengthField
from roadqa.workspace.roads.forms.rows import RowForm, rows_of
from roadqa.workspace.roads.lanes import lanes_of
from roadqa.workspace.roads.layouts import MOST_LANES_EACH_WAY, LayoutKind, LinePosition

NO_LANE = "none"


class WidthForm(RowForm):
    def __init__(self, *args: Any, site: Site, **options: Any):
        super().__init__(*args, **options)
        self.fields["width_m"] = LengthField(site.project, "Width", min_value=0)
        self.fields["at_m"] = DistanceField(site, "At chainage", "Throughout")


class LaneForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="As your test sheets call it.")
    kind = forms.ChoiceField(choices=Lane.Kind.choices)
    direction = forms.ChoiceField(label="Traffic runs", choices=Direction.choices)
    side = forms.ChoiceField(choices=Lane.Side.choices, help_text="Looking up-chainage.")
    order = forms.IntegerField(
        min_value=1,
        max_value=1000,
        required=False,
        help_text="1 is nearest the centreline. Blank is outermost.",
    )

    def __init__(self, data: Any, site: Site, lane: Lane):
        super().__init__(data)
        self.fields["gap_m"] = LengthField(
            site.project,
            "Gap on its inner side",
            required=False,
            help_text="Half a median, say. Negative if it straddles the centreline.",
        )
        self.fields["from_m"] = DistanceField(site, "From chainage", "Start of the site")
        self.fields["to_m"] = DistanceField(site, "To chainage", "End of the site")
        self.fields["carriageway"] = forms.ModelChoiceField(
            site.carriageways.all(), empty_label=None
        )
        if lane.pk:
            self.initial = {name: getattr(lane, name) for name in self.fields}
        else:
            self.initial = {"side": site.project.traffic}
        widths = lane.widths or [[0, LANE_WIDTH_M[site.project.units]]]
        rows = [{"width_m": m, "at_m": at_m if len(widths) > 1 else None} for at_m, m in widths]
        self.widths = rows_of(WidthForm, data, "widths", rows, site=site)

    def is_valid(self) -> bool:
        return super().is_valid() and self.widths.is_valid()

    def changes(self) -> dict[str, Any]:
        typed = self.cleaned_data
        widths = [[row["at_m"] or 0.0, row["width_m"]] for row in self.widths.cleaned_data if row]
        outermost = self.fields["order"].max_value  # type: ignore[attr-defined]
        defaults = {"order": typed["order"] or outermost, "gap_m": typed["gap_m"] or 0.0}
        return typed | defaults | {"widths": widths}


class HeirForm(forms.Form):
    def __init__(self, data: Any, site: Site, lane: Lane):
        super().__init__(data)
        self.lanes = {str(each.pk): each for each in lanes_of(site).exclude(pk=lane.pk)}
        others = [
            (pk, f"Move them to {each} ({each.carriageway})") for pk, each in self.lanes.items()
        ]
        self.fields["move_to"] = forms.ChoiceField(
            label="What happens to them?",
            choices=[*others, (NO_LANE, "Keep them on the site, with no lane")],
            required=False,
            widget=forms.RadioSelect,
        )

    def answer(self) -> dict[str, Any]:
        chosen = self.cleaned_data["move_to"]
        return {"heir": self.lanes.get(chosen), "leave_without": chosen == NO_LANE}


class CarriagewayForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Such as Northbound or Service road.")


class LayoutForm(forms.Form):
    kind = forms.ChoiceField(
        label="Cross-section",
        choices=LayoutKind.choices,
        initial=LayoutKind.TWO_WAY,
        widget=forms.RadioSelect,
    )
    lanes = forms.IntegerField(
        label="Lanes in each direction", initial=1, min_value=1, max_value=MOST_LANES_EACH_WAY
    )
    direction = forms.ChoiceField(label="Traffic runs", choices=Direction.choices)
    line_position = forms.ChoiceField(
        label="The centreline follows the",
        choices=LinePosition.choices,
        help_text="Looking up-chainage.",
    )

    def __init__(self, data: Any, site: Site):
        super().__init__(data)
        project = site.project
        optional: dict[str, Any] = {"required": False, "help_text": "Blank for none."}
        self.fields |= {
            "lane_width_m": LengthField(project, "Lane width", initial=LANE_WIDTH_M[project.units]),
            "shoulder_width_m": LengthField(project, "Shoulder width", **optional),
            "inner_shoulder_width_m": LengthField(project, "Inner shoulder width", **optional),
            "median_m": LengthField(project, "Median width", **optional),
        }
