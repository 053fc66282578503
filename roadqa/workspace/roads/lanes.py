"""Adding, changing and removing carriageways and lanes. Pages and the API both come here."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from roadqa.acceptance.lots.road_changes import refuse_losing_lots
from roadqa.accounts.models import User
from roadqa.projects.models import Carriageway, Lane, Site
from roadqa.projects.names import name_words
from roadqa.results.claiming import hand_over_lane
from roadqa.surveys.road_changes import lane_usage, release_lane
from roadqa.wording import counted
from roadqa.workspace.roads.changes import changing_site, read_afresh
from workers.refusals import NeedsAnswer, Refusal

WIDEST_LANE_M = 30.0
WIDEST_GAP_M = 50.0
MOST_LANES = 200
MOST_WIDTHS = 300


def lanes_of(site: Site) -> QuerySet[Lane]:
    return Lane.objects.filter(carriageway__site=site).select_related("carriageway")


def save_carriageway(site: Site, carriageway: Carriageway, user: User, name: str) -> Carriageway:
    with changing_site(site, user):
        _check_name(name, site.carriageways.exclude(pk=carriageway.pk), site)
        carriageway.site, carriageway.name = site, name
        carriageway.save()
    return carriageway


def remove_carriageway(site: Site, carriageway: Carriageway, user: User) -> None:
    """With its lanes, which must be free of tests."""
    with changing_site(site, user):
        refuse_if_used(site, carriageway.lanes.all())
        if not site.carriageways.exclude(pk=carriageway.pk).exists():
            raise Refusal("last_carriageway", "A site keeps at least one carriageway.")
        carriageway.delete()


def save_lane(site: Site, lane: Lane, user: User, **fields: Any) -> Lane:
    """Lanes at or beyond its `order` on its side move outward to make room."""
    with changing_site(site, user):
        if lane.pk:
            read_afresh(lane)
        for name, value in fields.items():
            setattr(lane, name, value)
        lane.widths = sorted(map(list, lane.widths), key=lambda pair: pair[0])
        _check_lane(site, lane)
        lane.save()
        _renumber(site, lane)
    return lane


def remove_lane(
    site: Site, lane: Lane, user: User, heir: Lane | None = None, leave_without: bool = False
) -> None:
    """Its tests go to `heir`, or are left without a lane, but only if that is asked for."""
    with changing_site(site, user):
        if heir and not lanes_of(site).exclude(pk=lane.pk).filter(pk=heir.pk).exists():
            raise ValidationError({"move_to": f"Choose another lane of {site}."})
        if not (heir or leave_without) and (used := usage(site, lane)):
            message = f"{lane} has {used}. Choose a lane for them, or leave them without one."
            raise NeedsAnswer("lane_in_use", message, "move_to")
        refuse_losing_lots(lane)
        release_lane(lane, heir)
        hand_over_lane(site.project, lane, heir, user)
        lane.delete()


def usage(site: Site, lane: Lane) -> str:
    """Such as "3 tests and 1 test point", or nothing."""
    counts = {
        "test": site.project.tests.filter(lane=lane).count(),
        "test point": site.project.test_points.filter(lane=lane).count(),
    }
    tests = [counted(n, word) for word, n in counts.items() if n]
    listed = " and ".join(filter(None, [*tests, lane_usage(lane)]))
    return listed.replace(" and ", ", ", max(listed.count(" and ") - 1, 0))


def refuse_if_used(site: Site, lanes: Iterable[Lane]) -> None:
    for lane in lanes:
        if used := usage(site, lane):
            raise Refusal(
                "lane_in_use",
                f"That would remove {lane}, which has {used}. Remove that lane by itself first: "
                "you will be asked where they go.",
            )
        refuse_losing_lots(lane)
        release_lane(lane, None)


def _check_lane(site: Site, lane: Lane) -> None:
    ways = site.carriageways.in_bulk()
    lane.carriageway_id = lane.carriageway_id or min(ways)
    if lane.carriageway_id not in ways:
        raise ValidationError({"carriageway": f"Choose a carriageway of {site}."})
    if lane.pk is None and lanes_of(site).count() >= MOST_LANES:
        raise ValidationError(f"A site has at most {MOST_LANES} lanes. Split it into two sites.")
    _check_name(lane.name, lane.carriageway.lanes.exclude(pk=lane.pk), lane.carriageway)
    if abs(lane.gap_m) > WIDEST_GAP_M:
        fault = f"A carriageway over {WIDEST_GAP_M:.0f} m from the centreline needs its own site."
        raise ValidationError({"gap_m": fault})
    to_m = site.length_m if lane.to_m is None else min(lane.to_m, site.length_m)
    if to_m <= max(lane.from_m or 0, 0):
        raise ValidationError({"to_m": "The lane must end after it starts, and lie on the site."})
    _check_widths(lane.widths)


def _check_widths(widths: list[list[float]]) -> None:
    widths_m = [width_m for _, width_m in widths] or [0]
    if min(widths_m) < 0 or not 0 < max(widths_m) <= WIDEST_LANE_M:
        fault = f"Give a width above 0 and up to {WIDEST_LANE_M:.0f} m. A taper may end at 0."
        raise ValidationError({"widths": fault})
    if any(one[0] == other[0] for one, other in pairwise(widths)):
        raise ValidationError({"widths": "Give each width a chainage of its own."})


def _check_name(name: str, others: Iterable[Lane | Carriageway], owner: object) -> None:
    for other in others:
        if name_words(other.name) == name_words(name):
            raise ValidationError({"name": f"{owner} already has “{other}”. Choose another name."})


def _renumber(site: Site, lane: Lane) -> None:
    beside = list(lanes_of(site).filter(side=lane.side).exclude(pk=lane.pk))
    beside.insert(max(lane.order - 1, 0), lane)
    for order, each in enumerate(beside, start=1):
        each.order = order
    Lane.objects.bulk_update(beside, ["order"])
