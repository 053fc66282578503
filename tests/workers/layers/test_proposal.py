"""A 400 m run over base (200 mm), binder course (60) and surface course (40)."""

import numpy as np
import pytest

from workers.geometry.cross_section import CrossSection, LaneShape
from workers.layers.progress.design import Grid, LayerDesign, Section
from workers.layers.proposal import Crossing, Stretch, propose
from workers.layers.proposal_route import Course, between_chainages, through_lost_fixes

FORMATION, BASE, BINDER, SURFACE = -1, 0, 1, 2
LANE = LaneShape(1, "right", "increasing", 0, 1000, ((0, 3.5),), 0)


def proposed(crossings, known=(), thicknesses=(200, 60, 40), sections=((), (), ()), blind_m=()):
    stack = [
        LayerDesign(mm, 2.3, sections=own) for mm, own in zip(thicknesses, sections, strict=True)
    ]
    grid = Grid(CrossSection([LANE]), 1, stack, ())
    known = [Stretch(*each) for each in known]
    proposal = propose((0, 400), [Crossing(*each) for each in crossings], grid, known, blind_m)
    extents = [(each.from_m, each.to_m, each.level) for each in proposal.extents]
    return extents, [(each.code, each.from_m, each.to_m) for each in proposal.doubts]


def test_heights_name_the_layers_with_nothing_known():
    assert proposed([(100, -1, 42), (250, -1, 57)]) == (
        [(0, 100, SURFACE), (100, 250, BINDER), (250, 400, BASE)],
        [],
    )


def test_two_layers_may_end_together():
    assert proposed([(100, 1, 103)]) == ([(0, 100, BASE), (100, 400, SURFACE)], [])


def test_without_heights_what_was_known_settles_it():
    extents, doubts = proposed([(120, -1), (302, -1)], [(0, 300, BASE), (300, 1000, FORMATION)])
    assert (extents, doubts) == ([(0, 120, BINDER), (120, 302, BASE), (302, 400, FORMATION)], [])


def test_with_neither_there_is_doubt():
    extents, doubts = proposed([(120, -1)])
    assert extents == [(0, 120, BASE), (120, 400, FORMATION)]
    assert doubts == [("close_call", 0, 400)]


def test_a_missed_step_is_put_between_those_that_were_felt():
    extents, doubts = proposed([(100, -1, 40), (300, -1, 200)], thicknesses=(200, 100, 40))
    assert [level for *_, level in extents] == [SURFACE, BINDER, BASE, FORMATION]
    assert ("missed_step", 100, 300) in doubts


def test_a_missed_step_is_put_where_the_log_has_a_gap():
    extents, doubts = proposed(
        [(100, -1, 40), (300, -1, 200)], thicknesses=(200, 100, 40), blind_m=[(140, 150)]
    )
    assert extents[1] == (100, 145, BINDER)
    assert ("not_logged", 140, 150) in doubts


def test_a_height_that_is_off_the_design_is_questioned():
    assert ("odd_height", 100, 100) in proposed([(100, -1, 40), (300, -1, 200)])[1]


def test_a_run_with_no_step_keeps_what_was_known_and_says_so():
    assert proposed([], [(0, 1000, BINDER)]) == ([(0, 400, BINDER)], [("no_steps", 0, 400)])


def test_milling_is_seen_and_questioned():
    extents, doubts = proposed([(100, -1, 40), (200, 1, 41)], [(0, 1000, SURFACE)])
    assert extents == [(0, 100, SURFACE), (100, 200, BINDER), (200, 400, SURFACE)]
    assert doubts == [("removed", 100, 200)]


def test_a_doubtful_step_is_used_only_where_it_fits():
    crossings = [(50, 1, 20, True), (100, -1, 38, True), (250, -1, 60)]
    extents, doubts = proposed(crossings, [(0, 100, SURFACE), (100, 1000, BASE)])
    assert extents == [(0, 100, SURFACE), (100, 250, BINDER), (250, 400, BASE)]
    assert doubts == [("doubtful_step", 50, 50), ("doubtful_step", 100, 100)]


def test_a_bridge_has_no_base_and_its_deck_is_no_layer():
    bridge = ([Section(150, 200, is_gap=True)], (), ())
    crossings = [(100, -1, 60), (151, 1, 75), (199, -1, 75), (300, -1, 195)]
    extents, doubts = proposed(crossings, sections=bridge)
    assert extents == [
        *((0, 100, BINDER), (100, 150, BASE), (150, 200, FORMATION)),
        *((200, 300, BASE), (300, 400, FORMATION)),
    ]
    assert doubts == []


def test_the_design_thickness_is_that_at_the_step():
    thicker = ((), [Section(0, 200, thickness_mm=90)], ())
    assert proposed([(100, -1, 88)], sections=thicker) == ([(0, 100, BINDER), (100, 400, BASE)], [])


def felt(time_s, direction):
    times = {"time_s": time_s, "start_s": time_s - 1, "end_s": time_s + 1}
    return times | {"direction": direction, "step_mm": 60, "doubt": ""}


@pytest.mark.parametrize(("start_m", "way", "at_m"), [(100, 1, 130), (200, -1, 170)])
def test_a_step_that_is_reversed_over_is_one_whichever_way_the_robot_faces(start_m, way, at_m):
    time_s = np.arange(141.0)
    driven_m = np.interp(time_s, [0, 40, 60, 140], [0, 40, 20, 100])
    course = Course(time_s, driven_m, start_m + way * driven_m)
    steps = [felt(30, "up"), felt(50, "down"), felt(70, "up")]
    assert course.crossings(steps) == [Crossing(at_m, way, 60)]


def test_the_odometer_carries_the_run_through_lost_fixes_and_stops():
    driven_m, along_m = np.array([0, 0, 10, 10, 40.0]), np.array([500, *[np.nan] * 3, 420])
    expected = [500, 500, 480, 480, 420]
    assert through_lost_fixes(along_m, driven_m, np.isnan(along_m)) == pytest.approx(expected)
    assert between_chainages(driven_m, 500, 420) == pytest.approx(expected)
