"""The usual cross-sections, to set all of a site's lanes at once."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Carriageway, Direction, Lane, Site
from roadqa.projects.sites import LANE_WIDTH_M
from roadqa.workspace.roads.changes import changing_site
from roadqa.workspace.roads.lanes import WIDEST_GAP_M, WIDEST_LANE_M, lanes_of, refuse_if_used

MOST_LANES_EACH_WAY = 8


class LayoutKind(models.TextChoices):
    TWO_WAY = "two_way", "Two-way road"
    ONE_WAY = "one_way", "One-way road or ramp"
    DUAL = "dual", "Dual carriageway"


class LinePosition(models.TextChoices):
    MIDDLE = "middle", "Middle of the lanes"
    LEFT_EDGE = "left_edge", "Left edge of the lanes"
    RIGHT_EDGE = "right_edge", "Right edge of the lanes"


@dataclass(frozen=True)
class Layout:
    """`lanes` counts those in each direction. A shoulder of no width is left out."""

    kind: str
    lanes: int = 1
    lane_width_m: float | None = None
    shoulder_width_m: float | None = None
    # Of a dual carriageway. The median lies between the inner shoulders.
    inner_shoulder_width_m: float | None = None
    median_m: float | None = None
    # Of a one-way road.
    direction: str = Direction.INCREASING
    line_position: str = LinePosition.MIDDLE


# A lane that is not saved yet, with the name of its carriageway.
Planned = tuple[str, Lane]


def apply_layout(site: Site, user: User, layout: Layout) -> None:
    """A lane of the same name and direction stays the same lane, and keeps its tests."""
    _check(layout)
    with changing_site(site, user):
        planned = _plan(site, layout)
        old = list(lanes_of(site))
        ids = {(lane.name, lane.direction): lane.pk for lane in old}
        for _, lane in planned:
            lane.pk = ids.get((lane.name, lane.direction))
        kept = {lane.pk for _, lane in planned}
        refuse_if_used(site, [lane for lane in old if lane.pk not in kept])
        _save(site, planned)


def _check(layout: Layout) -> None:
    for name in ("lane_width_m", "shoulder_width_m", "inner_shoulder_width_m", "median_m"):
        most_m = 2 * WIDEST_GAP_M if name == "median_m" else WIDEST_LANE_M
        width_m = getattr(layout, name)
        if not 0 <= (width_m or 0) <= most_m or (width_m == 0 and name == "lane_width_m"):
            raise ValidationError({name: f"Give a width above 0 and up to {most_m:.0f} m."})


def _plan(site: Site, layout: Layout) -> list[Planned]:
    width_m = layout.lane_width_m or LANE_WIDTH_M[site.project.units]
    if layout.kind == LayoutKind.ONE_WAY:
        return [("Main", lane) for lane in _one_way(layout, width_m, site.project.traffic)]
    planned = []
    for side in Lane.Side.values:
        direction = Direction.INCREASING if side == site.project.traffic else Direction.DECREASING
        strips = _strips(layout, width_m) + _shoulder("S", layout.shoulder_width_m)
        if layout.kind == LayoutKind.DUAL:
            strips = _shoulder("IS", layout.inner_shoulder_width_m) + strips
            lanes = _side(side, direction, strips, (layout.median_m or 0) / 2)
            planned += [(str(direction.label), lane) for lane in lanes]
        else:
            planned += [("Main", lane) for lane in _side(side, direction, strips, 0)]
    return planned


def _one_way(layout: Layout, width_m: float, traffic: str) -> list[Lane]:
    """The lanes are all on one side. A negative gap draws them back across the centreline."""
    left, right = Lane.Side.values
    own_side = traffic if layout.direction == Direction.INCREASING else _opposite(traffic)
    sides: dict[str, str] = {LinePosition.LEFT_EDGE: right, LinePosition.RIGHT_EDGE: left}
    side = sides.get(layout.line_position, own_side)
    across_m = layout.lanes * width_m / 2 if layout.line_position == LinePosition.MIDDLE else 0
    shoulder = _shoulder("S", layout.shoulder_width_m)
    return [
        *_side(side, layout.direction, _strips(layout, width_m) + shoulder, -across_m),
        *_side(_opposite(side), layout.direction, shoulder, across_m),
    ]


def _opposite(side: str) -> str:
    return Lane.Side.LEFT if side == Lane.Side.RIGHT else Lane.Side.RIGHT


def _strips(layout: Layout, width_m: float) -> list[Lane]:
    return [Lane(name=str(n + 1), widths=[[0, width_m]]) for n in range(layout.lanes)]


def _shoulder(name: str, width_m: float | None) -> list[Lane]:
    return [Lane(name=name, kind=Lane.Kind.SHOULDER, widths=[[0, width_m]])] if width_m else []


def _side(side: str, direction: str, strips: list[Lane], gap_m: float) -> list[Lane]:
    return [
        Lane(
            name=f"{side[0].upper()}{strip.name}",
            kind=strip.kind,
            widths=strip.widths,
            side=side,
            direction=direction,
            order=order,
            gap_m=gap_m if order == 1 else 0,
        )
        for order, strip in enumerate(strips, start=1)
    ]


def _save(site: Site, planned: list[Planned]) -> None:
    for name, lane in planned:
        lane.carriageway, _ = Carriageway.objects.get_or_create(site=site, name=name)
        lane.save()
    lanes_of(site).exclude(pk__in=[lane.pk for _, lane in planned]).delete()
    site.carriageways.filter(lanes=None).delete()
