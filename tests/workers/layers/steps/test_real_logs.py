"""Real vibration, read as a user's file is."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.outside_data import outside
from tests.workers.layers.steps.driving import sure
from workers.contract import InputFile
from workers.layers.logs.reading import read_log
from workers.layers.motion import GRAVITY_M_S2, RigGeometry
from workers.layers.steps.detector import find_steps

FLAT = ["husky/imu_01", "husky/imu_02", "husky/imu_03"]
FLAT += ["concrete/imu_1", "concrete/imu_2", "concrete/imu_6"]
WHEELBASE_M = 0.51
SETTINGS = [(None, None), (None, WHEELBASE_M), (0.5, None), (0.5, WHEELBASE_M), (0.8, WHEELBASE_M)]


@cache
def motion_of(name):
    return read_log([InputFile.at(outside(f"robot/{name}.csv"))]).motion


def found(motion, speed_m_s, wheelbase_m):
    speed = speed_m_s and np.full(len(motion), speed_m_s)
    return find_steps(replace(motion, speed_m_s=speed), RigGeometry(wheelbase_m))


def with_step(motion, time_s, height_m, speed_m_s):
    """Point wheels on a ramp of 1:10, worked out here and not by the simulator."""
    along_m = (motion.time_s - time_s) * speed_m_s
    rear_m, front_m = (
        np.interp(along_m + side * WHEELBASE_M / 2, [-0.2, 0.2], [0, height_m]) for side in (-1, 1)
    )
    pitch = np.arcsin((front_m - rear_m) / WHEELBASE_M)
    return replace(
        motion,
        pitch_rate_rad_s=motion.pitch_rate_rad_s + np.gradient(pitch) * motion.rate_hz,
        forward_m_s2=motion.forward_m_s2 + GRAVITY_M_S2 * np.sin(pitch),
    )


@pytest.mark.parametrize("name", FLAT)
def test_flat_ground_gives_no_event(name):
    for settings in SETTINGS:
        assert found(motion_of(name), *settings) == []


@pytest.mark.parametrize("name", FLAT)
@pytest.mark.parametrize("direction", ["up", "down"])
def test_a_40_mm_step_added_to_it_is_found(name, direction):
    motion = motion_of(name)
    time_s, height_m = motion.duration_s / 2, 0.04 if direction == "up" else -0.04
    for speed_m_s, wheelbase_m in SETTINGS:
        stepped = with_step(motion, time_s, height_m, speed_m_s or 0.5)
        [step] = sure(found(stepped, speed_m_s, wheelbase_m))
        assert (step.direction, step.time_s) == (direction, pytest.approx(time_s, abs=0.3))
