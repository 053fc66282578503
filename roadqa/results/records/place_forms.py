"""Where a test is, for each of its shapes. `move()` gives what `move_test` takes."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from roadqa.projects.models import Direction, Lane, Project, Site, Source, WheelPath
from roadqa.projects.place_form import PlaceForm
from roadqa.projects.place_input import GIVEN_SOURCES, NO_PLACE
from roadqa.projects.road import station_unit_of
from roadqa.projects.unit_fields import LengthField, station_example, station_text
from roadqa.results.models import Test
from roadqa.results.records.moving import MOST_MARKERS, marker_at


class PointForm(PlaceForm):
    """Show it with records/point_fields.html."""

    point = forms.CharField(
        label="Test point",
        required=False,
        max_length=100,
        widget=forms.TextInput({"list": "test-points", "autocomplete": "off"}),
    )

    def __init__(self, data: Any, project: Project, test: Test | None = None, **options: Any):
        super().__init__(data, project=project, placed=test, optional=True, **options)
        source = self.fields["source"]
        assert isinstance(source, forms.ChoiceField)
        sources = [(each.value, each.label) for each in (*GIVEN_SOURCES, Source.POINT)]
        source.choices = [*sources, ("", "Not known yet")]
        self.point_names = project.test_points.values_list("name", flat=True)[:2000]
        if test:
            self.initial["source"] = test.source or Source.CHAINAGE
            self.initial["point"] = str(test.test_point or "")

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("source") != Source.POINT:
            return super().clean()
        # The other fields are hidden, so their faults must not block saving.
        for name in self.errors.keys() - {"point"}:
            del self.errors[name]
        if self.cleaned_data.get("point") == "":
            self.add_error("point", "Give the test point's name.")
        return self.cleaned_data

    def move(self) -> dict[str, Any]:
        source, point = self.cleaned_data["source"], self.cleaned_data["point"]
        if source == Source.POINT:
            return NO_PLACE | {"source": source, "point": point}
        return self.place_fields() | {"point": point if source else ""}


class MarkerForm(forms.Form):
    station = forms.CharField(label="Chainage", required=False, max_length=80)

    def __init__(self, *, project: Project, **options: Any):
        super().__init__(**options)
        self.fields["run_m"] = LengthField(project, "Odometer", required=False, min_value=0)
        self.order_fields(["run_m"])
        example = station_example(station_unit_of(project))
        self.fields["station"].widget.attrs |= {"placeholder": example, "autocomplete": "off"}

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        if not self.errors and (typed["run_m"] is None) == bool(typed["station"]):
            missing = "run_m" if typed["station"] else "station"
            self.add_error(missing, "A marker needs both numbers.")
        return typed


Markers = forms.formset_factory(MarkerForm, max_num=MOST_MARKERS, absolute_max=MOST_MARKERS)


class RunForm(PlaceForm):
    direction = forms.ChoiceField(
        label="Driven", required=False, choices=[("", "As its lane runs"), *Direction.choices]
    )

    def __init__(self, data: Any, project: Project, test: Test):
        super().__init__(data, project=project, placed=test, optional=True)
        self.test = test
        self.initial.update(source=test.source or Source.CHAINAGE, direction=test.direction)
        self.fields["station"].label = "Chainage of the start"
        unit = station_unit_of(project, test.site)
        markers = [
            {"run_m": marker["run_m"], "station": station_text(marker["station_m"], unit)}
            for marker in test.markers
        ] or [{}]
        self.markers = Markers(
            data, prefix="markers", initial=markers, form_kwargs={"project": project}
        )

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.markers.is_valid()])

    def move(self) -> dict[str, Any]:
        where, direction = self.place_fields(), self.cleaned_data["direction"]
        if where["source"] and not (direction or where["lane"]):
            raise ValidationError({"direction": "Say which way it was driven, or choose its lane."})
        markers = self._markers(where["site"] or self.test.site) if where["source"] else []
        return where | {"direction": direction, "markers": markers}

    def _markers(self, site: Site | None) -> list[dict[str, float]]:
        rows = [row for row in self.markers.cleaned_data if row.get("station")]
        if site is None and rows:
            raise ValidationError({"site": "Choose the site that the markers are on."})
        markers = [marker_at(self.test, site, **row) for row in rows if site]
        return sorted(markers, key=lambda marker: marker["run_m"])


class LaneChoice(forms.ModelChoiceField):
    def label_from_instance(self, lane: Any) -> str:
        return f"{lane.carriageway.site}, {lane.carriageway}: {lane}"


class RoadForm(forms.Form):
    """For a survey's sections, whose chainages came with them, and for many tests at once."""

    site = forms.ModelChoiceField(Site.objects.none(), required=False)
    lane = LaneChoice(Lane.objects.none(), required=False)
    wheel_path = forms.ChoiceField(required=False)

    def __init__(
        self, data: Any, project: Project, test: Test | None = None, blank: str = "Not stated"
    ):
        initial = forms.model_to_dict(test, ["site", "lane", "wheel_path"]) if test else {}
        super().__init__(data, initial=initial)
        lanes = Lane.objects.filter(carriageway__site__project=project)
        lanes = lanes.select_related("carriageway").prefetch_related("carriageway__site")
        fields: dict[str, Any] = self.fields
        fields["site"].empty_label = fields["lane"].empty_label = blank
        fields["site"].queryset = project.sites.all()
        fields["lane"].queryset = lanes.order_by("carriageway", "side", "order")
        fields["wheel_path"].choices = [("", blank), *WheelPath.choices]

    def clean(self) -> dict[str, Any]:
        site, lane = self.cleaned_data.get("site"), self.cleaned_data.get("lane")
        if lane and site and lane.carriageway.site != site:
            self.add_error("lane", f"{lane} is not a lane of {site}.")
        elif lane:
            self.cleaned_data["site"] = lane.carriageway.site
        return self.cleaned_data

    def move(self) -> dict[str, Any]:
        return self.cleaned_data
