"""Sites and lanes as pages show them, in the project's units."""

from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import BooleanField, Count, ExpressionWrapper, Q, QuerySet

from roadqa.projects.display import LENGTH, OFFSET, shown
from roadqa.projects.models import Lane, Project, Site
from roadqa.projects.road import station_range
from roadqa.workspace.roads.chainage import stated_equations, stationing_of
from workers.geometry.crs import crs_name
from workers.geometry.stations import Stationing, format_station

IS_MAPPED = ExpressionWrapper(Q(centreline__isnull=False), output_field=BooleanField())


def sites_of(project: Project) -> QuerySet[Site]:
    """With `is_mapped`, which spares reading each centreline."""
    return project.sites.annotate(is_mapped=IS_MAPPED).prefetch_related("carriageways__lanes")


def count_tests(project: Project, by: str) -> dict[int, int]:
    return dict(project.tests.order_by().values_list(by).annotate(Count("pk")))


def crs_label(crs: str) -> str:
    is_code = crs.startswith(("EPSG:", "ESRI:"))
    return f"{crs_name(crs)} ({crs})" if is_code else crs_name(crs)


@dataclass
class SiteFacts:
    site: Site
    test_count: int = 0

    @cached_property
    def stationing(self) -> Stationing:
        return stationing_of(self.site)

    @property
    def length(self) -> str:
        return shown(self.site.project, LENGTH).text(self.site.length_m)

    @property
    def exact_length(self) -> str:
        return replace(shown(self.site.project, LENGTH), decimals=2).text(self.site.length_m)

    @property
    def lane_names(self) -> str:
        return ", ".join(lane.name for lane in self.lanes)

    @property
    def chainage(self) -> str:
        return station_range(self.stationing, self.site.station_unit)

    @property
    def equations(self) -> list[str]:
        unit = self.site.station_unit
        return [
            f"{format_station(each.back_m, unit, 2)} back = "
            f"{format_station(each.ahead_m, unit, 2)} ahead"
            for each in stated_equations(self.stationing)
        ]

    @property
    def lanes(self) -> list[Lane]:
        """From left to right, looking up-station."""
        lanes = [lane for way in self.site.carriageways.all() for lane in way.lanes.all()]
        return sorted(lanes, key=_place_across)

    @property
    def crs(self) -> str:
        return crs_label(self.site.crs) if self.site.crs else ""


@dataclass
class LaneFacts:
    lane: Lane
    of: SiteFacts
    test_count: int

    @property
    def width(self) -> str:
        widths_m, length = [pair[1] for pair in self.lane.widths], shown(self._project, OFFSET)
        least, most = min(widths_m), max(widths_m)
        return f"{length.number(least)} to " * (least != most) + length.text(most)

    @property
    def chainage(self) -> str:
        if self.lane.from_m is None and self.lane.to_m is None:
            return "Whole site"
        unit, stationing = self.of.site.station_unit, self.of.stationing
        return " to ".join(
            format_station(stationing.station_at(end_m), unit) for end_m in self._ends_m
        )

    @property
    def varies(self) -> bool:
        return len(self.lane.widths) > 1 or (self.lane.from_m, self.lane.to_m) != (None, None)

    @property
    def is_off_site(self) -> bool:
        return self._ends_m[0] >= self.of.site.length_m or self._ends_m[1] <= 0

    @property
    def _ends_m(self) -> tuple[float, float]:
        to_m = self.of.site.length_m if self.lane.to_m is None else self.lane.to_m
        return self.lane.from_m or 0.0, to_m

    @property
    def _project(self) -> Project:
        return self.of.site.project


def _place_across(lane: Lane) -> tuple[int, int, int]:
    sign = -1 if lane.side == Lane.Side.LEFT else 1
    return sign, sign * lane.order, sign * lane.pk
