"""Which site and lane each test belongs to after the road changes. Callers hold the lock."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from roadqa.accounts.models import User
from roadqa.projects.models import Lane, Placed, Project, Site, Source
from roadqa.projects.placing import PLACE_FIELDS, lane_named, settle, site_named
from roadqa.projects.road import road_of
from roadqa.results.bulk import save_fields
from roadqa.results.models import Change, Test

FIXES = (Source.GPS, Source.CLICK)
# About 200 m of latitude: well past the reach of a site.
NEAR_DEG = 0.002


def claim_for_sites(project: Project, changed: Sequence[Site]) -> QuerySet[Test]:
    """Gives sites and lanes to what was waiting for them. Returns the tests to settle anew."""
    sites = project.sites.in_bulk()
    affected = Q(site__in=changed) | Q(site=None)
    points = list(project.test_points.filter(affected))
    for point in points:
        _claim(point, sites, has_chainage=point.source == Source.CHAINAGE)
    save_fields(points, PLACE_FIELDS)
    _claim_tests(project, affected | fixes_near(changed), sites, {site.pk for site in changed})
    return project.tests.filter(affected)


def fixes_near(changed: Sequence[Site]) -> Q:
    """A changed site may pass nearer to a fix than the one that the fix was given."""
    boxes = [line.bounds for site in changed if (line := road_of(site).centreline)]
    if not boxes:
        return Q(pk__in=[])
    south, north = min(box[1] for box in boxes), max(box[3] for box in boxes)
    return Q(source=Source.GPS, lat__range=(south - NEAR_DEG, north + NEAR_DEG))


def forget_site(site: Site, user: User | None) -> None:
    """Its tests keep its name and their lane's, so that no other site takes them unasked."""
    tests = site.project.tests.filter(site=site)
    fields, reason = {"site": [site.name, None]}, f"The site {site} was deleted."
    _record(tests, action=Change.Action.UNPLACED, fields=fields, reason=reason, made_by=user)
    for placed in (site.project.tests, site.project.test_points):
        placed.filter(site=site).update(stated_site=site.name)
        for lane in Lane.objects.filter(carriageway__site=site):
            placed.filter(lane=lane).update(stated_lane=lane.name)


def hand_over_lane(project: Project, lane: Lane, heir: Lane | None, user: User | None) -> None:
    """For a lane that is being removed. Each test's history says which lane it was in."""
    fields = {"lane": [lane.name, heir.name if heir else None]}
    tests, reason = project.tests.filter(lane=lane), f"The lane {lane} was removed."
    _record(tests, action=Change.Action.MOVED, fields=fields, reason=reason, made_by=user)
    for placed in (project.tests, project.test_points):
        placed.filter(lane=lane).update(lane=heir, stated_lane="" if heir else lane.name)


def _record(tests: QuerySet[Test], **change: Any) -> None:
    Change.objects.bulk_create(
        Change(test_id=pk, **change) for pk in tests.values_list("pk", flat=True)
    )


def _claim_tests(project: Project, affected: Q, sites: dict[int, Site], changed: set[int]) -> None:
    moves = Change.objects.filter(test=OuterRef("pk"), action=Change.Action.MOVED)
    tests = project.tests.filter(affected).exclude(source=Source.POINT)
    claimed = []
    moved = set(tests.filter(Exists(moves)).values_list("pk", flat=True))
    for test in tests:
        before = _belonging(test)
        _claim_test(test, sites, as_filed=bool(test.submission_id) and test.pk not in moved)
        if _belonging(test) != before and {before[0], test.site_id} & {None, *changed}:
            claimed.append(test)
    save_fields(claimed, ("site", "lane", "direction"))


def _belonging(test: Test) -> tuple[int | None, int | None, str]:
    return test.site_id, test.lane_id, test.direction


def _claim_test(test: Test, sites: dict[int, Site], as_filed: bool) -> None:
    """What a person chose stays. What was only inferred from a file's fix is inferred again."""
    if as_filed and test.source in FIXES:
        _release(test, sites)
    has_chainage = test.source == Source.CHAINAGE or test.shape == Test.Shape.SECTIONS
    _claim(test, sites, has_chainage, test.direction, by_direction=as_filed)
    if test.lane_id and not test.direction and test.shape != Test.Shape.POINT and test.lane:
        test.direction = test.lane.direction


def _release(test: Test, sites: dict[int, Site]) -> None:
    before_id = test.site_id
    named = site_named(test.stated_site, sites.values()) if test.stated_site else None
    test.site = named or (sites.get(before_id or 0) if test.stated_site else None)
    lane_id, test.lane_id = test.lane_id, None
    settle(test, sites.values())
    if test.site_id == before_id and (test.stated_lane or test.lane_id is None):
        test.lane_id = lane_id
    elif test.stated_lane:
        test.lane_id = None


def _claim(
    placed: Placed,
    sites: dict[int, Site],
    has_chainage: bool,
    direction: str = "",
    by_direction: bool = False,
) -> None:
    placed.site = sites.get(placed.site_id or 0) or _site_for(placed, sites, has_chainage)
    had_lane = placed.lane_id is not None
    settle(placed, sites.values())
    if placed.site and not had_lane and (placed.stated_lane or by_direction):
        placed.lane = lane_named(placed.site, placed.stated_lane, direction) or placed.lane
        settle(placed, sites.values())


def _site_for(placed: Placed, sites: dict[int, Site], has_chainage: bool) -> Site | None:
    """A chainage that names another road waits for it, even where there is only one site."""
    if placed.source in FIXES:
        return None
    if placed.stated_site:
        return site_named(placed.stated_site, sites.values())
    return next(iter(sites.values())) if has_chainage and len(sites) == 1 else None
