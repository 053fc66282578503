"""All that a phone needs of a project to work with no signal."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from roadqa.acceptance.models import Draw
from roadqa.accounts.models import User
from roadqa.projects.models import Layer, Project, Site, TestPoint
from roadqa.projects.placing import ON_SITE_M, drawn_offset_m, lane_named
from roadqa.projects.road import road_of
from roadqa.results.describing import SAME_POINT_M
from roadqa.results.models import Analysis, Test
from roadqa.specimens.typed.forms import TEMPERATURE_RANGE_C
from roadqa.specimens.typed.reducing import WIDEST_PATCH_MM, settings_of
from roadqa.specimens.units import UNIT_SYSTEMS, Unit
from roadqa.workspace.map.shapes import shape_of
from workers.texture.readings import reduction

Target = dict[str, Any]


def kit_of(project: Project) -> dict[str, Any]:
    sites = project.sites.in_bulk()
    layers = Layer.objects.filter(site__project=project)
    units = vars(UNIT_SYSTEMS[project.units])
    return {
        "name": project.name,
        "units": project.units,
        "reading_units": {name: _as_line(unit) for name, unit in units.items()},
        "rules": _rules(project),
        "sites": [shape_of(site) for site in sites.values()],
        "layers": list(layers.values("id", "site", "name")),
        "targets": [*_points(project, sites), *_drawn(project, sites)],
    }


def tested_targets(project: Project, user: User) -> list[str]:
    """A photoset counts while it waits for its analysis, and no longer once that has failed.

    Another person's control test leaves its location due, since it decides no lot.
    """
    control = project.tests.filter(purpose=Test.Purpose.CONTROL).exclude(created_by=user)
    tests = project.tests.current().exclude(test_point=None).exclude(pk__in=control).order_by()
    photosets = control.exclude(submission=None).values("submission")
    entries = (
        project.field_entries.exclude(target="")
        .exclude(Q(test__in=control) | Q(submission__in=photosets))
        .exclude(test__analysis__state=Analysis.State.RETRACTED)
        .exclude(submission__tests__analysis__state=Analysis.State.RETRACTED)
        .exclude(submission__job__problem__isnull=False)
    )
    points = {f"point-{pk}" for pk in tests.values_list("test_point", flat=True).distinct()}
    return sorted(points.union(entries.values_list("target", flat=True)))


def _as_line(unit: Unit) -> dict[str, Any]:
    zero = unit.to_metric(0)
    return {"symbol": unit.symbol, "zero": zero, "step": unit.to_metric(1) - zero}


def _rules(project: Project) -> dict[str, Any]:
    names = {"volume_ml", "swing_count", "swing_tolerance_bpn", "temperature_table"}
    return settings_of(project).model_dump(mode="json", include=names) | {
        "bpn_range": reduction.BPN_RANGE,
        "depth_range_mm": reduction.DEPTH_RANGE_MM,
        "temperature_range_c": TEMPERATURE_RANGE_C,
        "diameter_ratio": reduction.MAX_DIAMETER_RATIO,
        "widest_patch_mm": WIDEST_PATCH_MM,
        "on_site_m": ON_SITE_M,
        "same_point_m": SAME_POINT_M,
    }


def _points(project: Project, sites: dict[int, Site]) -> Iterator[Target]:
    for point in project.test_points.all():
        if point.has_place:
            yield {
                "id": f"point-{point.pk}",
                "name": point.name,
                "is_point": True,
                "site": point.site_id,
                "lane": point.lane_id,
                "distance_m": point.distance_m,
                "offset_m": _offset_m(point, sites.get(point.site_id or 0)),
                "position": None if point.lon is None else [point.lon, point.lat],
            }


def _offset_m(point: TestPoint, site: Site | None) -> float | None:
    return drawn_offset_m(point, road_of(site)) if site and point.lane_id else point.offset_m


def _drawn(project: Project, sites: dict[int, Site]) -> Iterator[Target]:
    """The locations of each lot's latest draw, unless they have been made test points."""
    draws = Draw.objects.filter(lot__project=project).select_related("lot").order_by("pk")
    for draw in {each.lot_id: each for each in draws}.values():
        for number, location in enumerate(draw.locations, start=1):
            if "point" not in location:
                names = {"id": f"draw-{draw.pk}-{number}", "name": f"{draw.lot.name}, no. {number}"}
                yield names | _location(sites[draw.lot.site_id], location)


def _location(site: Site, location: dict[str, Any]) -> Target:
    line, lane = road_of(site).centreline, lane_named(site, location["lane"])
    along = location["distance_m"], location["offset_m"]
    return {
        "is_point": False,
        "site": site.pk,
        "lane": lane and lane.pk,
        "distance_m": along[0],
        "offset_m": along[1],
        "position": list(map(float, line.position(*along))) if line else None,
    }
