"""Three days' surveys of 60 m of the test road, each with what truly lay there."""

import datetime as dt
from functools import cache

from roadqa.projects.models import Layer
from tests.fixtures.roads import north_of_start
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.run import simulate

STACK = {"Base": 120, "Binder course": 70, "Surface course": 45}
FROM_M, TO_M = 100, 160
RIG = {"wheelbase_m": 0.4, "tof_ahead_m": 0.15}
# Where each layer ends, from the top down.
FRONTS = {
    3: {"Base": 120},
    4: {"Binder course": 115, "Base": 140},
    5: {"Surface course": 110, "Binder course": 130, "Base": 150},
}


def add_stack(site):
    for order, (name, thickness_mm) in enumerate(STACK.items(), 1):
        Layer.objects.create(site=site, name=name, order=order, thickness_mm=thickness_mm)


def started(day):
    return dt.datetime(2025, 3, day, 15, tzinfo=dt.UTC)


@cache
def driven(day, is_backwards=False):
    fronts = FRONTS[day].items()
    if is_backwards:
        edges = [Edge(TO_M - at_m, STACK[name], 0.25) for name, at_m in fronts]
    else:
        edges = [Edge(at_m - FROM_M, -STACK[name], 0.25) for name, at_m in fronts]
    return simulate(Road(TO_M - FROM_M, edges), speed_m_s=0.8, seed=day)


def log(day, is_backwards=False, has_gps=True, offset_m=1.7, **options):
    line = [north_of_start(at_m, offset_m) for at_m in (FROM_M, TO_M)][:: -1 if is_backwards else 1]
    run = driven(day, is_backwards)
    return csv_text(run, line if has_gps else (), started(day), speed=True, **options)


def apart(day):
    """A log with no GPS, and its track."""
    rows = [line.split(",") for line in log(day).splitlines()[1::60]]
    points = (f'<trkpt lat="{r[-1]}" lon="{r[-2]}"><time>{r[0]}</time></trkpt>' for r in rows)
    return log(day, has_gps=False), f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>"
