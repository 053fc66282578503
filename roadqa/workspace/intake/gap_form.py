"""Asks for what a group of tests lacks of its place, with the likeliest answer filled in."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from statistics import median
from typing import Any

from django import forms
from django.db import transaction

from roadqa.accounts.models import User
from roadqa.projects.models import Direction, Lane, Project, Site, Source, TestPoint, WheelPath
from roadqa.projects.placing import PLACE_FIELDS, distance_of, lane_named, settle, site_named
from roadqa.projects.road import road_of
from roadqa.projects.unit_fields import StationField, station_example, station_text
from roadqa.results.bulk import save_fields
from roadqa.results.editing import follow_points, move_tests
from roadqa.results.models import Test
from roadqa.workspace.intake.gaps import Gap

# The answer to each of these changes what is proposed for those after it.
STEERING = ("site", "lane", "direction")
START, POINT = "start_", "point_"


class GapForm(forms.Form):
    """Unbound, it may be given what has been `typed` so far, and the field last `changed`."""

    def __init__(
        self,
        sites: Mapping[int, Site],
        gap: Gap,
        rows: list[Any],
        data: Any = None,
        *,
        typed: Mapping[str, Any] | None = None,
        changed: str = "",
        scope: str = "",
    ):
        super().__init__(data, auto_id=f"{scope}-{rows[0].pk}-%s")
        self.sites, self.gap, self.rows = sites, gap, rows
        self.typed = data or typed or {}
        kept = STEERING[: STEERING.index(changed) + 1] if changed in STEERING else STEERING
        self.chosen = {name: self.typed[name] for name in kept if name in self.typed}
        self.site = self._site()
        self.lanes = {str(pk): lane for pk, lane in road_of(self.site).lanes.items()}
        self._ask_for_site_and_lane()
        self._ask_for_direction_and_path()
        for row in sorted(rows, key=lambda row: row.name) if gap.lacks_start else ():
            self._ask_for_point(row)
            self._ask_for_start(row)

    @property
    def shared_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith((START, POINT))]

    @property
    def start_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith((START, POINT))]

    def clean(self) -> dict[str, Any]:
        starts = [name for name in self.fields if name.startswith(START)]
        for name in starts:
            if (station_m := self.cleaned_data.get(name)) is not None:
                try:
                    distance_of(self.site, station_m)
                except ValueError as error:
                    self.add_error(name, str(error))
        answers = [self.cleaned_data.get(field.name) for field in self.start_fields]
        if starts and not self.errors and all(answer in (None, "") for answer in answers):
            either = " or the test point" if self.points else ""
            self.add_error(starts[0], f"Give the chainage{either}.")
        return self.cleaned_data

    @transaction.atomic
    def save(self, project: Project, user: User) -> None:
        """A test whose chainage was left empty stays as it is."""
        given = self.cleaned_data
        shared: dict[str, Any] = {"site": self.site, "lane": self.lanes.get(given["lane"])}
        shared |= {name: given[name] for name in ("direction", "wheel_path") if given.get(name)}
        by_station: dict[float | None, list[Test]] = defaultdict(list)
        for row in self.rows:
            station_m, tests = given.get(f"{START}{row.pk}"), [Test(pk=row.pk)]
            if point := self.points.get(given.get(f"{POINT}{row.pk}", "")):
                move_tests(project, tests, user, source=Source.POINT, test_point=point)
            else:
                by_station[station_m] += tests
        for station_m, tests in by_station.items():
            if station_m is not None:
                start = {"source": Source.CHAINAGE, "station_m": station_m, "accuracy_m": None}
                move_tests(project, tests, user, **shared, **start)
            elif not self.gap.lacks_start:
                move_tests(project, tests, user, **shared)
                self._complete_test_points(project, shared["lane"])

    def _complete_test_points(self, project: Project, lane: Lane | None) -> None:
        """A test point that took its place from one of these tests lacks what that lacked."""
        named = {row.test_point_id for row in self.rows}
        alike = project.test_points.filter(site=self.gap.site_id, lane=None).exclude(source="")
        points = [point for point in alike if point.pk in named]
        for point in points:
            point.site, point.lane = self.site, lane
            settle(point, [self.site])
        save_fields(points, PLACE_FIELDS)
        follow_points(points)

    def _site(self) -> Site:
        by_text = {str(pk): site for pk, site in self.sites.items()}
        chosen = by_text.get(self.chosen.get("site", "")) if self.gap.lacks_site else None
        known = chosen or self.sites.get(self.gap.site_id or 0)
        named = self.gap.stated_site and site_named(self.gap.stated_site, self.sites.values())
        return known or named or max(self.sites.values(), key=lambda site: site.length_m)

    def _ask_for_site_and_lane(self) -> None:
        if self.gap.lacks_site:
            sites = [(pk, site.name) for pk, site in self.sites.items()]
            self.fields["site"] = forms.ChoiceField(choices=sites, initial=self.site.pk)
        lanes = [
            (pk, f"{lane} ({lane.get_direction_display().lower()})")
            for pk, lane in self.lanes.items()
        ]
        proposed = self._proposed_lane()
        self.fields["lane"] = forms.ChoiceField(
            choices=[*lanes, ("", "Not known")],
            required=False,
            initial=self.chosen.get("lane", str(proposed.pk) if proposed else ""),
        )

    def _proposed_lane(self) -> Lane | None:
        gap = self.gap
        if known := self.lanes.get(str(gap.lane_id)):
            return known
        named = lane_named(self.site, gap.stated_lane, gap.direction)
        if named or gap.is_run or gap.direction:
            return named or self._outer_lane(gap.direction or Direction.INCREASING)
        return self._lane_under_fixes()

    def _outer_lane(self, direction: str) -> Lane | None:
        """It carries the heavy traffic, and so is the one that is usually tested."""
        lanes = [each for each in self.lanes.values() if each.kind == Lane.Kind.LANE]
        that_way = [each for each in lanes if each.direction == direction]
        return max(that_way, key=lambda lane: lane.order, default=None)

    def _lane_under_fixes(self) -> Lane | None:
        fixes = [row for row in self.rows if None not in (row.distance_m, row.offset_m)]
        if not fixes:
            return None
        distance_m, offset_m = (median(each) for each in zip(*map(_spot, fixes), strict=True))
        return self.lanes.get(
            str(road_of(self.site).cross_section.lane_at(distance_m, offset_m, 0))
        )

    def _ask_for_direction_and_path(self) -> None:
        if self.gap.is_run and not self.gap.direction:
            lane = self.lanes.get(self.fields["lane"].initial)
            proposed = lane.direction if lane else Direction.INCREASING
            self.fields["direction"] = forms.ChoiceField(
                label="Driven",
                choices=Direction.choices,
                initial=self.chosen.get("direction", proposed),
            )
        if self.gap.lacks_start and len(self.rows) == 1 and not self.rows[0].wheel_path:
            self.fields["wheel_path"] = forms.ChoiceField(
                choices=[("", "Not known"), *WheelPath.choices],
                required=False,
                initial=self.typed.get("wheel_path"),
            )

    @cached_property
    def points(self) -> dict[str, TestPoint]:
        """Those that can give a spot test its place."""
        if self.gap.is_run or not self.gap.lacks_start:
            return {}
        placed = TestPoint.objects.filter(project=self.site.project_id).exclude(source="")
        return {str(point.pk): point for point in placed.select_related("site", "lane")}

    def _ask_for_point(self, row: Any) -> None:
        if self.points:
            self.fields[f"{POINT}{row.pk}"] = forms.ChoiceField(
                label="Test point" if len(self.rows) == 1 else f"Test point of {row.name}",
                choices=[("", "None: by chainage"), *self.points.items()],
                required=False,
                initial=self.typed.get(f"{POINT}{row.pk}"),
            )

    def _ask_for_start(self, row: Any) -> None:
        name, unit = f"{START}{row.pk}", self.site.station_unit
        word = "Start chainage" if self.gap.is_run else "Chainage"
        typed = self.typed.get(name)
        is_proposal = typed is None or typed == self.typed.get("proposed_start")
        proposal = self.proposed_start if row.station_m is None else row.station_m
        self.fields[name] = StationField(
            unit,
            label=word if len(self.rows) == 1 else f"{word} of {row.name}",
            required=False,
            initial=proposal if is_proposal else typed,
        )
        self.fields[name].widget.attrs["placeholder"] = station_example(unit)

    @property
    def proposed_start(self) -> str:
        """The end of the site that a run in this direction sets out from."""
        if not self.gap.is_run:
            return ""
        direction = self.gap.direction or self.fields["direction"].initial
        distance_m = self.site.length_m if direction == Direction.DECREASING else 0.0
        station_m = road_of(self.site).stationing.station_at(distance_m)
        return station_text(station_m, self.site.station_unit)


def _spot(row: Any) -> tuple[float, float]:
    return row.distance_m, row.offset_m
