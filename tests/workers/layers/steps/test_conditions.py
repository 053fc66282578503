"""Other rigs, other driving, poorer logs, and streams."""

from dataclasses import replace

import numpy as np
import pytest

from tests.workers.layers.steps.driving import (
    KNOWING,
    ROBOT,
    directions,
    driven,
    knowing,
    sure,
    tolerance_mm,
)
from workers.layers.motion import RigGeometry
from workers.layers.simulation.driving import Leg
from workers.layers.simulation.road import VERTICAL, Edge, Road
from workers.layers.simulation.run import simulate
from workers.layers.simulation.scenarios import random_road
from workers.layers.steps.detector import StepFinder, find_steps
from workers.layers.steps.matching import match

EDGES = Edge(4, 50, 0.1), Edge(10, -70, 0.5)


def assert_edges(steps):
    assert directions(steps) == ["up", "down"]
    for step, edge in zip(sure(steps), EDGES, strict=True):
        assert step.step_mm == pytest.approx(abs(edge.height_mm), abs=tolerance_mm(edge.height_mm))


def lane(**how):
    return simulate(Road(16, EDGES), ROBOT, **how).motion


@pytest.mark.parametrize("rate_hz", [20, 400])
@pytest.mark.parametrize("wheelbase_m", [0.15, 0.8])
@pytest.mark.parametrize("speed_m_s", [0.1, 2])
def test_the_corners_of_rate_wheelbase_and_speed(speed_m_s, wheelbase_m, rate_hz):
    robot = replace(
        ROBOT, rate_hz=rate_hz, wheelbase_m=wheelbase_m, wheel_radius_m=0.05, tof_ahead_m=None
    )
    assert_edges(driven(*EDGES, robot=robot, speed_m_s=speed_m_s))


@pytest.mark.parametrize("ahead_m", [0.3, 0.1, -0.2, -0.55])
def test_the_distance_sensor_may_be_anywhere(ahead_m):
    assert_edges(driven(*EDGES, what="distance sensor", robot=replace(ROBOT, tof_ahead_m=ahead_m)))


def test_the_distance_sensor_parts_two_steps_that_pitch_cannot():
    """Twice the size at twice the speed makes the same pitch."""
    for size in (1, 2):
        robot = replace(ROBOT, wheelbase_m=0.3 * size, wheel_radius_m=0.06 * size, tof_ahead_m=0.25)
        edges = [Edge(at_m, way * 80 * size, 1) for at_m, way in ((3, 1), (8, -1), (13, 1))]
        run = simulate(Road(17, edges), robot, 0.25 * size)
        steps = find_steps(replace(run.motion, speed_m_s=None))
        assert [step.step_mm for step in steps] == pytest.approx([80 * size] * 3, rel=0.1)


def test_a_height_that_rests_on_a_guessed_wheelbase_is_right_or_withheld():
    for ahead_m in (0.05, 0.15, 0.3):
        robot = replace(ROBOT, wheelbase_m=0.7, tof_ahead_m=ahead_m)
        motion = simulate(Road(10, [Edge(4, 120, 0.2)]), robot).motion
        (step,) = find_steps(replace(motion, speed_m_s=None))
        assert step.step_mm in (None, pytest.approx(120, rel=0.08))
        (step,) = find_steps(replace(motion, is_speed_rough=True))
        assert step.step_mm == pytest.approx(120, rel=0.08)


@pytest.mark.parametrize("reading_m", [np.nan, 0.3])
def test_a_blind_or_stuck_distance_sensor_gives_no_height(reading_m):
    motion = lane()
    blind = replace(motion, speed_m_s=None, tof_m=np.full(len(motion), reading_m))
    steps = find_steps(blind, ROBOT.geometry)
    assert [(step.direction, step.step_mm) for step in steps] == [("up", None), ("down", None)]


def test_the_wheelbase_alone_gives_no_height():
    steps = find_steps(replace(lane(), speed_m_s=None, tof_m=None), RigGeometry(0.4))
    assert [step.step_mm for step in steps] == [None, None]


def test_the_distance_sensor_corrects_a_receivers_speed():
    motion = lane()
    fast = replace(motion, speed_m_s=1.25 * motion.speed_m_s, is_speed_rough=True)
    assert_edges(find_steps(fast, ROBOT.geometry))


def test_a_receiver_that_reads_0_at_a_crawl_hides_no_step():
    motion = lane()
    held = replace(motion, speed_m_s=np.zeros(len(motion)), is_speed_rough=True, tof_m=None)
    assert directions(find_steps(held)) == ["up", "down"]


def test_a_step_crossed_with_no_speed_has_no_height():
    motion = lane()
    motion.speed_m_s[motion.time_s > 15] = np.nan
    first, second = find_steps(replace(motion, tof_m=None))
    assert (first.step_mm, second.step_mm) == (pytest.approx(50, abs=5), None)


def test_a_large_and_drifting_bias():
    assert_edges(driven(*EDGES, robot=replace(ROBOT, gyro_bias_deg_s=-20, gyro_drift_deg_s=1)))


@pytest.mark.parametrize("what", KNOWING)
def test_a_gyroscope_that_clips(what):
    robot = replace(ROBOT, gyro_range_deg_s=250)
    edges = Edge(4, 150, VERTICAL), Edge(10, -150, VERTICAL)
    assert directions(driven(*edges, what=what, robot=robot, speed_m_s=1)) == ["up", "down"]


@pytest.mark.parametrize("is_typed", [False, True])
def test_a_long_stop_astride_a_step(is_typed):
    motion = lane(legs=[Leg(10, 0.5, wait_s=600), Leg(16, 0.5)])
    speed = np.full(len(motion), 0.5) if is_typed else motion.speed_m_s
    steps = find_steps(replace(motion, speed_m_s=speed, tof_m=None))
    assert directions(steps) == ["up", "down"]
    assert steps[1].step_mm == (None if is_typed else pytest.approx(70, rel=0.08))


def test_reversing_off_a_layer_is_down():
    steps = driven(Edge(4, 80, 0.3), legs=[Leg(8, 0.5, 1), Leg(0, 0.4)])
    assert directions(steps) == ["up", "down"]
    assert [step.step_mm for step in steps] == pytest.approx([80, 80], rel=0.08)


def test_backing_off_to_try_again_is_one_step():
    steps = driven(Edge(4, 80, 0.3), legs=[Leg(5, 0.5, 1), Leg(3, 0.5, 1), Leg(12, 0.5)])
    assert [(step.direction, step.doubt) for step in steps] == [("up", "")]


def test_a_gap_on_a_step_makes_it_doubtful():
    motion = lane()
    gap = (abs(motion.time_s - 20.14) < 0.2) | (abs(motion.time_s - 14) < 1)
    motion.pitch_rate_rad_s[gap] = 0.5
    first, second = find_steps(replace(motion, gap=gap))
    assert (first.doubt, second.doubt) == ("", "Part of the log is missing here.")


def test_a_step_soon_after_the_start():
    assert directions(driven(Edge(0.8, -50), length_m=5)) == ["down"]


@pytest.mark.parametrize("count", [0, 1, 2, 7, 60])
def test_a_log_of_next_to_nothing(count):
    for what in KNOWING:
        motion, geometry = knowing(simulate(Road(2), ROBOT), what)
        assert find_steps(motion.block(0, count), geometry) == []


@pytest.mark.parametrize("what", KNOWING)
def test_a_ride_with_no_vibration_is_not_taken_for_a_stop(what):
    steps = driven(*EDGES, what=what, robot=replace(ROBOT, vibration=0), speed_m_s=1)
    assert directions(steps) == ["up", "down"]


def test_ground_as_rough_as_a_step_gives_no_sure_one():
    steps = driven(robot=replace(ROBOT, vibration=8), length_m=100)
    assert steps
    assert sure(steps) == []


def test_a_robot_that_never_moves():
    motion = lane()
    assert find_steps(replace(motion, speed_m_s=np.zeros(len(motion)))) == []


@pytest.fixture(scope="module")
def long_run():
    robot = replace(ROBOT, rate_hz=25)
    return simulate(random_road(np.random.default_rng(1), robot, 40, apart_m=20), robot, 0.55)


@pytest.mark.parametrize("what", KNOWING)
def test_a_stream_gives_the_same_steps_in_bounded_memory(long_run, what):
    motion, geometry = knowing(long_run, what)
    whole = find_steps(motion, geometry)
    assert len(match(sure(whole), long_run.steps)) == len(sure(whole)) == 40
    finder, settled = StepFinder(geometry), []
    for start in range(0, len(motion), 777):
        settled += finder.feed(motion.block(start, start + 777))
        if start == 777 * 3:
            assert finder.pending()
    assert settled
    assert settled + finder.pending() == whole
    assert finder.samples.held.duration_s < 600
