"""The sample road is being rebuilt, in the weeks up to the day on which the sample is added."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from roadqa.workspace.samples import scene

PRESET = "flexible"
BRIDGE_M = (1040.0, 1080.0)
# Working days are counted from the start of the plan, and this one is the last before today.
LAST_DAY = 24
PLANNED_DAYS = 18
LANE_WIDTH_M = 3.5


@dataclass(frozen=True)
class Course:
    name: str
    mix: str
    # As the preset has them: its width past the lane, and what a square metre should weigh.
    extra_width_m: float
    tonnes_per_m2: float
    planned_day: int
    first_day: int
    metres_a_day: float
    crosses_bridge: bool = True


COURSES = (
    Course("Sub-base", "Crushed rock 0/32", 0.3, 0.42, 0, 0, 100, crosses_bridge=False),
    Course("Base course", "AC 32 base", 0.1, 0.282, 6, 7, 90, crosses_bridge=False),
    Course("Binder course", "AC 20 binder", 0, 0.144, 13, 14, 90),
    Course("Surface course", "SMA 10", 0, 0.096, 19, 20, 80),
)
# Taken up and laid again in the down-chainage lane.
REWORK = (COURSES[2], 300.0, 360.0, 19)


class Shift(NamedTuple):
    date: dt.date
    course: Course
    lane: str
    from_m: float
    to_m: float
    tonnes: float
    work: str = "laid"


def date_of(day: int) -> dt.date:
    yesterday = dt.date.today() - dt.timedelta(days=1)
    return np.busday_offset(yesterday, day - LAST_DAY, roll="backward").astype(dt.date)


def shifts() -> Iterator[Shift]:
    """The down-chainage lane follows a day behind the other."""
    for number, course in enumerate(COURSES):
        for delay, lane in enumerate((scene.UP_LANE, scene.DOWN_LANE)):
            from_m = 0.0
            for day in range(course.first_day + delay, LAST_DAY + 1):
                pace = 1 + 0.2 * np.sin(1.7 * day + number)
                to_m = min(from_m + 5 * round(course.metres_a_day * pace / 5), scene.ROAD_LENGTH_M)
                yield from _shift(day, course, lane, from_m, to_m)
                from_m = to_m
    course, from_m, to_m, day = REWORK
    for shift in _shift(day, course, scene.DOWN_LANE, from_m, to_m):
        yield shift._replace(work="rework")


def tops_on(date: dt.date, lane: str) -> list[tuple[float, float, str | None]]:
    """From, to and the layer on top, along the road at the end of that date."""
    laid = [each for each in shifts() if each.lane == lane and each.date <= date]
    ends_m = sorted({0, scene.ROAD_LENGTH_M, *(end for each in laid for end in each[3:5])})
    tops: list[tuple[float, float, str | None]] = []
    for from_m, to_m in pairwise(ends_m):
        there = {each.course for each in laid if each.from_m <= from_m < each.to_m}
        name = next((course.name for course in reversed(COURSES) if course in there), None)
        start_m = tops.pop()[0] if tops and tops[-1][2] == name else from_m
        tops.append((start_m, to_m, name))
    return tops


def _shift(day: int, course: Course, lane: str, from_m: float, to_m: float) -> Iterator[Shift]:
    parts = [(from_m, min(to_m, BRIDGE_M[0])), (max(from_m, BRIDGE_M[1]), to_m)]
    for first_m, last_m in [(from_m, to_m)] if course.crosses_bridge else parts:
        due = (last_m - first_m) * (LANE_WIDTH_M + course.extra_width_m) * course.tonnes_per_m2
        if due > 0:
            tonnes = round(float(due * (1.02 + 0.04 * np.sin(2.3 * day))), 1)
            yield Shift(date_of(day), course, lane, first_m, last_m, tonnes)
