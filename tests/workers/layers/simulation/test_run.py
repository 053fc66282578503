import datetime
import io
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pyproj import Geod
from scipy.signal import welch

from tests.outside_data import outside
from workers.layers.simulation.driving import Leg
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import VERTICAL, Edge, Grade, Hump, Road
from workers.layers.simulation.robot import Ground, Robot
from workers.layers.simulation.run import simulate
from workers.layers.simulation.scenarios import PAPER_SCENARIOS

ROBOT = Robot(wheelbase_m=0.5, wheel_radius_m=0.1, tof_ahead_m=0.3, tof_cone_deg=0)


def pose_at(along_m, *features):
    ground = Ground(Road(10, features), ROBOT)
    pose = ground.pose(np.array([along_m], float))
    return pose.pitch_rad[0], ground.range_m(pose)[0]


def test_features_add_up():
    along_m, heights_m = Road(10, [Edge(1, 50), Hump(3, -40, 1), Grade(5, 4, 1)]).profile()
    found = np.interp([0, 2, 3.5, 4.5, 10], along_m, heights_m)
    assert found == pytest.approx([0, 0.05, 0.01, 0.05, 0.05 + 0.04 * 4.5], abs=1e-4)


def test_astride_a_step_the_sine_of_the_pitch_is_height_over_wheelbase():
    assert pose_at(5, Edge(5, 150, VERTICAL))[0] == pytest.approx(np.arcsin(0.3), abs=1e-3)


def test_a_round_wheel_meets_the_edge_early():
    touch_m = 5 - np.sqrt(2 * 0.1 * 0.04 - 0.04**2) - 0.25
    assert pose_at(touch_m - 0.01, Edge(5, 40, VERTICAL))[0] == pytest.approx(0, abs=1e-3)
    assert pose_at(touch_m + 0.02, Edge(5, 40, VERTICAL))[0] > 0.02


def test_the_distance_sensor_shows_a_step_only_in_passing():
    ranges_m = [pose_at(along_m, Edge(5, 40, VERTICAL))[1] for along_m in (2, 4.55, 8)]
    assert ranges_m == pytest.approx([0.3, 0.26, 0.3], abs=1e-3)


def test_on_a_ramp_the_robot_lies_along_it():
    assert pose_at(5, Edge(4, 200, 0.1)) == pytest.approx((np.arctan(0.1), 0.3), abs=1e-3)


def test_reversing_over_a_step_crosses_it_again():
    run = simulate(Road(10, [Edge(4, 60, 0.1)]), legs=[Leg(8, 0.5, 2), Leg(1, 0.5)])
    assert [step.direction for step in run.steps] == ["up", "down"]
    assert [step.time_s for step in run.steps] == pytest.approx([8.6, 18 + 7.4], abs=0.05)
    assert run.motion.speed_m_s.min() == pytest.approx(-0.5)


def test_the_gyroscope_has_its_bias_and_clips():
    robot = replace(ROBOT, gyro_bias_deg_s=3, gyro_range_deg_s=100)
    rates = np.degrees(simulate(Road(40, [Edge(4, 150, VERTICAL)]), robot).motion.pitch_rate_rad_s)
    assert (np.median(rates), rates.max()) == pytest.approx((3, 100), abs=0.15)


def test_vibration_is_like_a_husky_run_that_it_was_not_fitted_on():
    real = np.loadtxt(outside("robot/husky/imu_03.csv"), delimiter=",", skiprows=1)
    motion = simulate(Road(45), replace(ROBOT, rate_hz=100)).motion
    for ours, theirs in ((motion.pitch_rate_rad_s, real[:, 2]), (motion.up_m_s2, real[:, 6])):
        bands = [welch(each, 100, nperseg=16)[1][1:6] ** 0.5 for each in (ours, theirs)]
        assert bands[0] == pytest.approx(bands[1], rel=0.5)


def test_the_papers_scenarios():
    assert len({scenario.name for scenario in PAPER_SCENARIOS}) == 54
    assert {scenario.height_mm for scenario in PAPER_SCENARIOS} == {40, 50, 70, 150, 175, 200}


def test_the_log_follows_the_line_it_is_given():
    started = datetime.datetime(2026, 5, 4, 9, tzinfo=datetime.UTC)
    text = csv_text(simulate(Road(20)), [(10, 50), (10, 50.01)], started, gps_error_m=0)
    table = pl.read_csv(io.StringIO(text))
    assert table["time"][60] == "2026-05-04T09:00:01.000Z"
    _, _, travelled_m = Geod(ellps="WGS84").inv(10, 50, *table["longitude", "latitude"].row(1800))
    assert travelled_m == pytest.approx(15, abs=0.05)
