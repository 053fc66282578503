"""The one form that asks where something is. Show it with projects/place_fields.html."""

from collections import Counter
from typing import Any

from django import forms

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Lane, Placed, Project, Site, Source, WheelPath
from roadqa.projects.place_input import GIVEN_SOURCES, RepeatedStation, checked_place
from roadqa.projects.road import road_of, station_unit_of
from roadqa.projects.unit_fields import LengthField, station_example, station_text

# What each source asks for. The other fields are hidden, so their faults must not block saving.
OWN_FIELDS = {
    Source.CHAINAGE.value: {"station", "distance_m", "offset_m", "offset_side"},
    Source.GPS.value: {"lat", "lon", "accuracy_m"},
    Source.CLICK.value: {"lat", "lon"},
}


class LaneSelect(forms.Select):
    """Each option says which site it is on, so that the page can hide the others."""

    site_ids: dict[str, int]

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        if value:
            option["attrs"]["data-site"] = self.site_ids[str(value)]
        return option


class PlaceForm(forms.Form):
    """With `optional`, "Not known yet" is a choice, and clears the place."""

    source = forms.ChoiceField(label="Position by", widget=forms.RadioSelect)
    site = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    station = forms.CharField(label="Chainage", required=False, max_length=80)
    distance_m = forms.FloatField(
        label="Which of the places?", required=False, widget=forms.RadioSelect
    )
    lane = forms.TypedChoiceField(required=False, coerce=int, empty_value=None, widget=LaneSelect)
    wheel_path = forms.ChoiceField(required=False, choices=[("", "Not stated"), *WheelPath.choices])
    offset_side = forms.ChoiceField(
        label="Side (up-chainage)",
        required=False,
        choices=[("right", "Right of centre"), ("left", "Left of centre")],
    )
    lat = forms.FloatField(label="Latitude", required=False, min_value=-90, max_value=90)
    lon = forms.FloatField(label="Longitude", required=False, min_value=-180, max_value=180)

    def __init__(
        self,
        data: Any = None,
        *,
        project: Project,
        placed: Placed | None = None,
        optional: bool = False,
        **options: Any,
    ):
        super().__init__(data, **options)
        self.project = project
        self.sites = project.sites.in_bulk()
        lanes = Lane.objects.filter(carriageway__site__project=project)
        self.lanes = lanes.select_related("carriageway").in_bulk()
        self.places: list[tuple[float, str]] = []
        self._add_lengths()
        self._offer_sources(optional)
        self._offer_roads()
        self.initial = self._initial(placed, optional) | dict(self.initial)

    def place_fields(self) -> dict[str, Any]:
        """Once valid: for `move_tests`, or for setting on a Placed before `settle`."""
        return self._place

    def clean(self) -> dict[str, Any]:
        source = self.cleaned_data.get("source", "")
        for name in set().union(*OWN_FIELDS.values()) - OWN_FIELDS.get(source, set()):
            self.errors.pop(name, None)
        if not self.errors.keys() & {"source", "site", "lane", *OWN_FIELDS.get(source, ())}:
            try:
                self._place = checked_place(self.project, self._given())
            except RepeatedStation as error:
                self._offer_places(error.site, error.distances_m)
                raise
        return self.cleaned_data

    def _given(self) -> dict[str, Any]:
        typed = self.cleaned_data
        offset_m = typed.get("offset_m")
        return typed | {
            "site": self.sites.get(typed["site"]),
            "lane": self.lanes.get(typed["lane"]),
            "offset_m": -offset_m if offset_m and typed.get("offset_side") == "left" else offset_m,
        }

    def _add_lengths(self) -> None:
        self.fields["offset_m"] = LengthField(
            self.project,
            "Offset",
            required=False,
            min_value=0,
            error_messages={"min_value": "Give the offset without a sign, and choose its side."},
        )
        self.fields["accuracy_m"] = LengthField(
            self.project, "Accuracy", required=False, min_value=0, max_value=100_000
        )
        example = station_example(station_unit_of(self.project))
        self.fields["station"].widget.attrs |= {"placeholder": example, "autocomplete": "off"}

    def _offer_sources(self, optional: bool) -> None:
        sources = [(source.value, source.label) for source in GIVEN_SOURCES]
        self._offer("source", [*sources, ("", "Not known yet")] if optional else sources)
        self.fields["source"].required = not optional

    def _offer_roads(self) -> None:
        sites = [(site.pk, site.name) for site in self.sites.values()]
        self._offer("site", [("", "Not stated"), *sites])
        names = Counter((lane.carriageway.site_id, lane.name) for lane in self.lanes.values())
        lanes = [
            (pk, f"{lane} ({lane.carriageway})" if is_shared else lane.name)
            for pk, lane in self.lanes.items()
            for is_shared in [names[lane.carriageway.site_id, lane.name] > 1]
        ]
        self._offer("lane", [("", "Not stated"), *lanes])
        site_ids = {str(pk): lane.carriageway.site_id for pk, lane in self.lanes.items()}
        self.fields["lane"].widget.site_ids = site_ids

    def _offer(self, name: str, choices: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def _offer_places(self, site: Site, distances_m: list[float]) -> None:
        length = shown(self.project, LENGTH)
        self.places = [
            (round(distance_m, 3), f"{length.text(distance_m)} from the start of {site}")
            for distance_m in distances_m
        ]
        self.fields["distance_m"].widget.choices = self.places

    def _initial(self, placed: Placed | None, optional: bool) -> dict[str, Any]:
        only_site = next(iter(self.sites)) if len(self.sites) == 1 else None
        if placed is None:
            return {"source": Source.CHAINAGE, "site": only_site}
        # A test that follows a test point shows that place, as a chainage where it has one.
        has_only_fix = placed.station_m is None and placed.lon is not None
        source = Source.GPS if has_only_fix else Source.CHAINAGE
        is_own = placed.source in GIVEN_SOURCES or (optional and not placed.source)
        return {
            "source": placed.source if is_own else source,
            "site": placed.site_id or only_site,
            "lane": placed.lane_id,
            "wheel_path": placed.wheel_path,
            "offset_m": None if placed.offset_m is None else abs(placed.offset_m),
            "offset_side": "left" if (placed.offset_m or 0) < 0 else "right",
            "lat": None if placed.lat is None else round(placed.lat, 9),
            "lon": None if placed.lon is None else round(placed.lon, 9),
            "accuracy_m": placed.accuracy_m,
            **self._initial_station(placed),
        }

    def _initial_station(self, placed: Placed) -> dict[str, Any]:
        if placed.station_m is None:
            return {}
        site = self.sites.get(placed.site_id or 0)
        distances_m = road_of(site).stationing.distances_at(placed.station_m) if site else []
        if site and len(distances_m) > 1 and not self.is_bound:
            self._offer_places(site, distances_m)
        unit = station_unit_of(self.project, site)
        distance_m = None if placed.distance_m is None else round(placed.distance_m, 3)
        return {"station": station_text(placed.station_m, unit), "distance_m": distance_m}
