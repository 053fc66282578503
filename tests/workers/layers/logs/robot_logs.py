"""One simulated run, as the columns that loggers write."""

import datetime as dt
from functools import cache

import numpy as np
import polars as pl
import pytest

from workers.contract import InputFile
from workers.geometry.centreline import WGS84
from workers.layers.simulation.driving import Leg
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import simulate
from workers.layers.spec import SPEC

START = dt.datetime(2026, 5, 13, 12, 30, tzinfo=dt.UTC)
RIG = {"wheelbase_m": 0.4, "tof_ahead_m": 0.15, "speed_m_s": 0.5}
ROAD = Road(26, [Edge(8, 80, 0.25), Edge(18, -60, 0.25)])


@cache
def run(rate_hz=60, legs=()):
    return simulate(ROAD, Robot(rate_hz=rate_hz), legs=[Leg(*leg) for leg in legs])


def columns(simulated=None):
    """As on the paper's rig: y forward, x to the right and z up."""
    motion = (simulated or run()).motion
    return {
        "time": motion.time_s,
        "ax": -motion.lateral_m_s2,
        "ay": motion.forward_m_s2,
        "az": motion.up_m_s2,
        "gx": np.degrees(motion.pitch_rate_rad_s),
        "gy": np.degrees(motion.roll_rate_rad_s),
        "gz": np.degrees(motion.yaw_rate_rad_s),
        "distance": np.nan_to_num(motion.tof_m * 1000, nan=8191).round(),
    }


def fixes(time_s, simulated=None):
    """Due north from 61° N, 21° E."""
    simulated = simulated or run()
    along_m = np.interp(time_s, simulated.motion.time_s, simulated.along_m)
    lon, lat, _ = WGS84.fwd(along_m * 0 + 21, along_m * 0 + 61, along_m * 0, along_m)
    return lon, lat


def stamps(time_s, form, start=START):
    return [(start + dt.timedelta(seconds=float(each))).strftime(form) for each in time_s]


def gpx(start=START, simulated=None):
    time_s = np.arange(-5, (simulated or run()).motion.duration_s + 20)
    points = "".join(
        f'<trkpt lat="{lat:.8f}" lon="{lon:.8f}"><time>{at}</time></trkpt>'
        for lon, lat, at in zip(
            *fixes(time_s, simulated), stamps(time_s, "%Y-%m-%dT%H:%M:%SZ", start), strict=True
        )
    )
    return f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"


def csv(table, **options):
    return pl.DataFrame(table).write_csv(float_precision=5, **options)


def saved(folder, content, name="log.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return InputFile.at(path)


def analysed(folder, content, *others, **settings):
    text = csv(content) if isinstance(content, dict) else content
    return SPEC.run([saved(folder, text), *others], RIG | settings)


def assert_finds_the_steps(outcome, simulated=None, late_s=0.3, heights=True):
    true = (simulated or run()).steps
    assert [row["direction"] for row in outcome.rows] == [step.direction for step in true]
    for row, step in zip(outcome.rows, true, strict=True):
        assert row["time_s"] == pytest.approx(step.time_s, abs=late_s)
        assert not heights or row["step_mm"] == pytest.approx(step.step_mm, abs=8)


def codes(outcome):
    return [warning.code for warning in outcome.warnings]
