"""A site's geometry, ready to calculate with."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from django.db.models import QuerySet

from roadqa.projects.models import Direction, Lane, Project, Site
from roadqa.web.prepared import prepared
from workers.geometry.centreline import Centreline
from workers.geometry.cross_section import CrossSection, LaneShape
from workers.geometry.stations import Stationing, format_station


@dataclass(frozen=True)
class Road:
    stationing: Stationing
    centreline: Centreline | None
    cross_section: CrossSection
    lanes: dict[int, Lane]


def road_of(site: Site) -> Road:
    return _load(site.pk, site.revision)


def sites_in(project: Project) -> list[Site]:
    """As `project.sites.all()`, in a fifth of the time."""
    sites = _sites.rows(project.pk)
    for site in sites:
        site.project = project
    return sites


@prepared
def _sites(project_id: int) -> QuerySet[Site]:
    return Site.objects.filter(project=project_id)


def station_unit_of(project: Project, site: Site | None = None) -> str:
    """With no site, the unit that a new one would have."""
    return (site or Site(project=project)).station_unit


def station_range(stationing: Stationing, unit: str) -> str:
    ends = (stationing.station_at(end_m) for end_m in (0.0, stationing.length_m))
    return " to ".join(format_station(station_m, unit) for station_m in ends)


def station_label(site: Site, distance_m: float, decimals: int = 1) -> str:
    station_m = float(road_of(site).stationing.station_at(distance_m))
    return format_station(station_m, site.station_unit, decimals)


@lru_cache(maxsize=512)
def _load(site_id: int, revision: UUID) -> Road:
    site = Site.objects.defer(None).get(pk=site_id)
    lanes = list(Lane.objects.filter(carriageway__site=site).select_related("carriageway"))
    return Road(
        stationing=Stationing.from_json(site.length_m, site.start_station_m, site.equations),
        centreline=Centreline.from_json(site.centreline) if site.centreline else None,
        cross_section=CrossSection([_shape(lane, site.length_m) for lane in lanes]),
        lanes={lane.pk: lane for lane in lanes},
    )


def _shape(lane: Lane, length_m: float) -> LaneShape:
    return LaneShape(
        id=lane.pk,
        side="left" if lane.side == Lane.Side.LEFT else "right",
        direction="increasing" if lane.direction == Direction.INCREASING else "decreasing",
        # A lane keeps its stations when the site is shortened, so they may lie past its ends.
        from_m=0.0 if lane.from_m is None else min(max(lane.from_m, 0.0), length_m),
        to_m=length_m if lane.to_m is None else min(max(lane.to_m, 0.0), length_m),
        widths=tuple((distance_m, width_m) for distance_m, width_m in lane.widths),
        gap_m=lane.gap_m,
    )
