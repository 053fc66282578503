import numpy as np
import pytest

from workers.geometry.centreline import Centreline
from workers.geometry.following import NO_ROAD, follow

MAIN = Centreline.from_lonlat([(21, 61), (21, 61.01)])
BESIDE = Centreline.from_lonlat(MAIN.stretch(0, 1000, 20))


def followed(along_m, offset_m, roads=(MAIN, BESIDE)):
    return follow(roads, *MAIN.position(along_m, offset_m), reach_m=50, overrun_m=5)


def test_there_and_back():
    along_m = np.r_[100:300, 300:100:-1.0]
    route = followed(along_m, 2)
    assert route.distance_m == pytest.approx(along_m, abs=0.01)
    assert (set(route.direction[:195]), set(route.direction[205:])) == ({1}, {-1})


def test_one_stray_fix_does_not_change_the_road():
    offset_m = np.full(200, 3.0)
    offset_m[100] = 12
    assert set(followed(np.arange(200.0), offset_m).road) == {0}
    assert set(followed(np.arange(200.0), 17).road) == {1}


@pytest.mark.parametrize(
    ("along_m", "offset_m"),
    [(np.arange(100.0), -60), (np.arange(-200.0, -10), 0), (500, np.arange(-100.0, 100))],
    ids=["too far out", "before the start", "crossing"],
)
def test_what_is_not_on_a_road_is_not_snapped(along_m, offset_m):
    route = followed(along_m, offset_m)
    assert set(route.road) == {NO_ROAD}
    assert np.isnan(route.distance_m).all()


def test_lost_fixes_are_nowhere():
    route = follow([MAIN], [21, np.nan, 21], [61.001, np.nan, 61.002], 50, 5)
    assert route.road.tolist() == [0, NO_ROAD, 0]
