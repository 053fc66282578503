"""Random test locations in a lot, and making test points of them."""

import secrets
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from roadqa.acceptance.lots.changes import record
from roadqa.acceptance.lots.counting import lanes_of
from roadqa.acceptance.models import Draw, Lot
from roadqa.jobs.events import publish
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Role, Source, TestPoint
from roadqa.projects.names import name_words
from roadqa.projects.placing import settle
from roadqa.projects.road import Road, road_of
from roadqa.wording import counted
from workers.refusals import Refusal
from workers.statistics.lots.sampling import random_shares

MOST_LOCATIONS, LARGEST_SEED = 200, 2**53 - 1
# A test needs sound surface around it, away from joints and edges.
CLEAR_OF_EDGES_M = 0.3


@transaction.atomic
def draw_locations(access: Access, lot: Lot, count: int, seed: int | None = None) -> Draw:
    access.require(Role.TECHNICIAN)
    if not 1 <= count <= MOST_LOCATIONS:
        raise ValidationError({"count": f"Draw from 1 to {MOST_LOCATIONS} locations."})
    how = "a random" if seed is None else "the given"
    seed = secrets.randbelow(10**9) if seed is None else seed
    road, lanes = road_of(lot.site), lanes_of(lot)
    locations = [_location(road, lot, lanes, *shares) for shares in random_shares(seed, count)]
    draw = lot.draws.create(seed=seed, locations=locations, drawn_by=access.user)
    words = f"Drew {counted(count, 'test location')} in {lot} with {how} seed {seed}."
    record(access, "test locations drawn", words, lot)
    publish(lot.project_id, "lots")
    return draw


def _location(
    road: Road, lot: Lot, lanes: list[int], along: float, across: float
) -> dict[str, Any]:
    # Short of the lot's end, which belongs to the next.
    distance_m = min(round(lot.from_m + along * (lot.to_m - lot.from_m), 1), lot.to_m - 0.1)
    distance_m = max(distance_m, lot.from_m)
    shapes = road.cross_section.lanes
    there = [pk for pk in lanes if shapes[pk].from_m <= distance_m <= shapes[pk].to_m]
    if not there:
        place = lot.span_text(distance_m, distance_m)
        raise Refusal("no_lane", f"The road has no lane at {place}. Shorten the lot, or add one.")
    which, share = divmod(across * len(there), 1)
    lane_id = there[int(which)]
    left_m, right_m = sorted(map(float, road.cross_section.edges(lane_id, distance_m)))
    clear_m = min(CLEAR_OF_EDGES_M, (right_m - left_m) / 2)
    offset_m = left_m + clear_m + share * (right_m - left_m - 2 * clear_m)
    return {
        "distance_m": distance_m,
        "offset_m": round(offset_m, 2),
        "lane": road.lanes[lane_id].name,
    }


@transaction.atomic
def make_points(access: Access, draw: Draw) -> Draw:
    """Named after the lot. Doing it twice makes no more."""
    access.require(Role.TECHNICIAN)
    project, lot = access.project, draw.lot
    lock_project(project.pk)
    draw.refresh_from_db()
    if waiting := [each for each in draw.locations if "point" not in each]:
        taken = set(map(name_words, project.test_points.values_list("name", flat=True)))
        names = (f"{lot.name[:90]}-{number}" for number in range(1, len(taken) + len(waiting) + 1))
        free = (name for name in names if name_words(name) not in taken)
        for location, name in zip(waiting, free, strict=False):
            location["point"] = _point(lot, name, location).name
        draw.save(update_fields=["locations"])
        words = f"Made test points of the locations in {lot} drawn with seed {draw.seed}."
        record(access, "test points made", words, lot)
        publish(project.pk, "lots")
    return draw


def _point(lot: Lot, name: str, location: dict[str, Any]) -> TestPoint:
    road, distance_m, offset_m = road_of(lot.site), location["distance_m"], location["offset_m"]
    point = TestPoint(project=lot.project, name=name, source=Source.CHAINAGE, site=lot.site)
    point.distance_m, point.offset_m = distance_m, offset_m
    point.station_m = road.stationing.station_at(distance_m)
    point.lane_id = lot.lane_id or road.cross_section.lane_at(distance_m, offset_m, None)
    settle(point, [lot.site])
    point.save()
    return point
