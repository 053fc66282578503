"""A robot's surveys of the rebuilding, which agree with the paving record."""

import datetime as dt
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from roadqa.accounts.models import User
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.results.rigs.saving import add_rig
from roadqa.surveys.stacks import PRESETS
from roadqa.workspace.samples import scene, works
from roadqa.workspace.samples.job import submit_each
from roadqa.workspace.samples.methods.road import lonlat_at
from roadqa.workspace.samples.parts import SampleFile
from workers.layers.simulation.driving import Leg
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import Edge, Hump, Road
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import simulate

ROBOT = Robot(wheelbase_m=0.5, wheel_radius_m=0.13, tof_ahead_m=None, rate_hz=50)
RIG = "Simulated robot"
SPEED_M_S, RAMP_SLOPE = 1.5, 0.25
# Each run starts this far before the surface course ends, and stops short of the bridge.
LEAD_M, END_M = 60, works.BRIDGE_M[0] - 10
SURVEYS = ((-2, scene.UP_LANE), (-1, scene.DOWN_LANE), (0, scene.UP_LANE))


def files() -> Iterator[SampleFile]:
    for number, (days_ago, lane) in enumerate(SURVEYS, 1):
        log = _log(works.date_of(works.LAST_DAY + days_ago), lane, number)
        details = {"lane": lane, "instrument": RIG, "purpose": "control"}
        yield SampleFile(f"sample-robot-{number}.csv", log, details)


def add(project: Project, user: User, logs: list[SampleFile]) -> None:
    settings = {"wheelbase_m": ROBOT.wheelbase_m, "wheel_radius_m": ROBOT.wheel_radius_m}
    add_rig(Access(user, project), "survey", name=RIG, settings=settings | {"pitch_axis": "y"})
    submit_each(project, user, logs)


def download() -> bytes:
    return _log(works.date_of(works.LAST_DAY), scene.DOWN_LANE, 0)


def _log(date: dt.date, lane: str, seed: int) -> bytes:
    """It drives with the traffic."""
    tops = works.tops_on(date, lane)
    ends_m = [max(tops[0][1] - LEAD_M, 0), END_M][:: 1 if lane == scene.UP_LANE else -1]
    way, length_m = np.sign(ends_m[1] - ends_m[0]), abs(ends_m[1] - ends_m[0])
    edges = [
        Edge(way * (at_m - ends_m[0]), way * (_top_mm(after) - _top_mm(before)), RAMP_SLOPE)
        for (_, at_m, before), (_, _, after) in pairwise(tops)
        if min(ends_m) < at_m < max(ends_m)
    ]
    legs = [Leg(length_m / 2, SPEED_M_S, 6), Leg(length_m, SPEED_M_S)]
    run = simulate(Road(length_m, [*edges, Hump(25, 30)]), ROBOT, legs=legs, seed=seed)
    line = [
        lonlat_at(at_m, way * works.LANE_WIDTH_M / 2)
        for at_m in np.linspace(ends_m[0], ends_m[1], 30)
    ]
    started = dt.datetime.combine(date, dt.time(12), dt.UTC)
    return (
        csv_text(run, line, started, speed=True, labels=True)
        .replace("speed", "wheel speed")
        .encode()
    )


def _top_mm(name: str | None) -> float:
    stack = PRESETS[works.PRESET][1]
    count = [None, *(layer[0] for layer in stack)].index(name)
    return sum(layer[1] for layer in stack[:count])
