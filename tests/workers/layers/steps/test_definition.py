"""What is a step, what is not, and what lies between."""

from dataclasses import replace

import pytest

from tests.workers.layers.steps.driving import (
    KNOWING,
    ROBOT,
    directions,
    driven,
    knowing,
    tolerance_mm,
)
from workers.layers.simulation.driving import Leg
from workers.layers.simulation.road import VERTICAL, Edge, Grade, Hump, loose_stone
from workers.layers.simulation.scenarios import PAPER_SCENARIOS
from workers.layers.steps.detector import find_steps


@pytest.mark.parametrize("what", KNOWING)
@pytest.mark.parametrize("slope", [0.1, 0.5, VERTICAL])
@pytest.mark.parametrize("height_mm", [40, -40, 200, -200])
def test_a_step_has_its_direction_place_and_height(height_mm, slope, what):
    edge = Edge(6, height_mm, slope)
    [step] = driven(edge, what=what, robot=replace(ROBOT, wheelbase_m=0.55))
    middle_m = 6 + edge.length_m / 2
    assert (step.direction, step.doubt) == ("up" if height_mm > 0 else "down", "")
    assert step.time_s == pytest.approx(middle_m / 0.5, abs=0.3)
    assert step.confidence > 0.7
    if what == "nothing":
        assert (step.step_mm, step.distance_m) == (None, None)
    else:
        assert step.step_mm == pytest.approx(abs(height_mm), abs=tolerance_mm(height_mm))
    if what == "speed":
        assert step.distance_m == pytest.approx(middle_m, abs=0.15)


@pytest.mark.parametrize("what", KNOWING)
def test_the_papers_scenarios(what):
    for seed, scenario in list(enumerate(PAPER_SCENARIOS))[KNOWING.index(what) :: 3]:
        steps = find_steps(*knowing(scenario.run(seed), what))
        assert directions(steps) == [scenario.direction], scenario.name


@pytest.mark.parametrize("what", KNOWING)
@pytest.mark.parametrize(
    "features",
    [
        [Hump(6, 80, 1.0)],
        [Hump(6, 100, 2.0, slope=0.5)],
        [Hump(6, -60, 0.6, slope=1)],
        [Grade(6, 4, 0.01)],
        [Grade(4, -4, 0.01), Grade(9, 4, 0.01)],
        [loose_stone(6, 30)],
    ],
    ids=str,
)
def test_what_is_no_step_is_not_even_doubtful(features, what):
    assert driven(*features, what=what) == []


def test_the_longest_hump_is_at_most_doubtful_with_nothing_to_measure_it_by():
    hump = Hump(6, 50, 2.0, slope=VERTICAL)
    assert driven(hump) == driven(hump, what="distance sensor") == []
    assert directions(driven(hump, what="nothing")) == []


@pytest.mark.parametrize("what", KNOWING)
def test_hard_braking_on_soft_springs_is_no_step(what):
    soft = replace(ROBOT, dive_deg_per_m_s2=1.5)
    assert driven(what=what, robot=soft, legs=[Leg(8, 1.4, wait_s=6), Leg(16, 1.4)]) == []


@pytest.mark.parametrize(
    ("features", "words"),
    [
        ([Edge(6, 27)], "lower than 40 mm"),
        ([Edge(6, 280, 0.3)], "higher than 200 mm"),
        ([Edge(6, 120, 1 / 15)], "gentler than 1:10"),
        ([Edge(6, 60), Edge(8.5, -60)], "less than 3 m"),
        ([Edge(15.3, 60)], "too soon"),
        ([Edge(15.2, 200, 0.1)], "ends on it"),
    ],
)
def test_anything_between_is_doubtful_and_says_why(features, words):
    steps = driven(*features)
    assert len(steps) == len(features)
    assert all(words in step.doubt and step.confidence < 0.5 for step in steps)


@pytest.mark.parametrize("what", KNOWING)
@pytest.mark.parametrize("slope", [0.1, 1])
@pytest.mark.parametrize("second_mm", [150, -150])
def test_steps_that_hold_for_just_3_m(slope, second_mm, what):
    first = Edge(4, 150, slope)
    steps = driven(first, Edge(7 + first.length_m, second_mm, slope), what=what)
    assert directions(steps) == ["up", "up" if second_mm > 0 else "down"]


@pytest.mark.parametrize(
    "other", [loose_stone(7.2, 25), Hump(7.5, 50, 0.8), Grade(6.2, 4), Grade(5, -4)], ids=str
)
def test_a_step_beside_something_else(other):
    [step] = driven(Edge(6, 100), other)
    assert (step.direction, step.doubt) == ("up", "")
    assert step.step_mm == pytest.approx(100, abs=10)
