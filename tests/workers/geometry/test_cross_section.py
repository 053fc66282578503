import numpy as np
import pytest

from workers.geometry.cross_section import CrossSection, LaneShape

ROAD = CrossSection(
    [
        LaneShape(1, "right", "increasing", 0, 500, ((0, 3.5),), gap_m=1),
        LaneShape(2, "right", "increasing", 500, 1000, ((0, 3.0),), gap_m=1),
        LaneShape(3, "right", "increasing", 100, 1000, ((100, 0), (200, 3))),
        LaneShape(4, "left", "decreasing", 0, 1000, ((0, 3.5),), gap_m=1),
    ]
)


def test_lanes_stack_outward_and_taper():
    left, right = ROAD.edges(3, np.array([150, 499, 500, 1000]))
    assert (left.tolist(), right.tolist()) == ([4.5, 4.5, 4, 4], [6, 7.5, 7, 7])
    assert ROAD.edges(4, 10) == (-4.5, -1)


def test_a_lane_is_not_pushed_out_by_the_one_it_follows():
    assert ROAD.edges(2, 499) == ROAD.edges(2, 500) == (1, 4)


@pytest.mark.parametrize(
    ("lane", "path", "offset"),
    [(1, "left", 1.875), (1, "right", 3.625), (1, "", 2.75), (4, "left", -1.875)],
)
def test_wheel_paths_are_seen_from_the_drivers_seat(lane, path, offset):
    assert ROAD.path_offset(lane, path, 50) == offset


@pytest.mark.parametrize(
    ("offset", "accuracy", "lane"),
    [(2.7, 0.5, 1), (-2, 0.02, 4), (4.2, 0.5, None), (2.7, 5, None), (0, 0, None), (2, None, None)],
)
def test_a_coarse_fix_gives_no_lane(offset, accuracy, lane):
    assert ROAD.lane_at(300, offset, accuracy) == lane
