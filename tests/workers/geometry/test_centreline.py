import json

import numpy as np
import pytest
from pyproj import Geod

from workers.geometry.centreline import Centreline

EARTH = Geod(ellps="WGS84")


def apart_m(one, other):
    return np.max(EARTH.inv(*one[:2], *other[:2])[2])


def clockwise_arc(lon, lat, radius_m=200):
    bearings = np.linspace(0, 180, 721)
    centre = np.full((2, 721), [[lon], [lat]])
    return Centreline.from_lonlat(np.transpose(EARTH.fwd(*centre, bearings, [radius_m] * 721)[:2]))


def test_a_degree_of_the_equator_has_its_known_length():
    assert Centreline.from_lonlat([[0, 0], [1, 0]]).length_m == pytest.approx(111319.491, abs=1e-3)


@pytest.mark.parametrize(("distance_m", "offset_m"), [(0, 0), (10_000, 5), (19_000, -30), (-40, 2)])
def test_a_long_straight_follows_the_geodesic(distance_m, offset_m):
    line = Centreline.from_lonlat([(20, 65), EARTH.fwd(20, 65, 80, 20_000)[:2]])
    lon, lat, back = EARTH.fwd(20, 65, 80, distance_m)
    expected = EARTH.fwd(lon, lat, back + 270, offset_m)
    assert apart_m(line.position(distance_m, offset_m), expected) < 0.005


@pytest.mark.parametrize("centre", [(21.5, 61.1), (-70, -33), (179.999, -17)])
def test_right_is_the_inside_of_a_clockwise_curve(centre):
    line = clockwise_arc(*centre)
    assert line.length_m == pytest.approx(200 * np.pi, abs=0.002)
    for lon, lat in line.stretch(10, 600, 7):
        assert apart_m((lon, lat), centre) == pytest.approx(193, abs=0.002)


@pytest.mark.parametrize("centre", [(21.5, 61.1), (179.999, -17)])
def test_locate_undoes_position(centre):
    line, random = clockwise_arc(*centre), np.random.default_rng(1)
    distances, offsets = random.uniform(-50, 680, 2000), random.uniform(-40, 40, 2000)
    found = line.locate(*line.position(distances, offsets))
    np.testing.assert_allclose(found, [distances, offsets], atol=1e-4)


def test_an_offset_line_has_no_jump_at_a_corner():
    line = Centreline.from_lonlat([[0, 0], [0, 0.001], [0.001, 0.001]])
    lon, lat = line.position(np.arange(0, line.length_m, 0.1), -3.5)
    assert max(EARTH.line_lengths(lon, lat)) < 0.15
    assert line.locate(*line.position(109, 3.5)) == pytest.approx((109, 3.5), abs=1e-4)


def test_the_designs_own_distance_is_kept():
    line = Centreline([0, 0.01], [0, 0], [0, 1112])
    assert line.position(556) == pytest.approx((0.005, 0), abs=1e-9)
    assert line.locate(0.005, 0) == pytest.approx((556, 0), abs=1e-4)


def test_missing_and_distant_fixes():
    line = clockwise_arc(10, 50)
    distances, offsets = line.locate([np.nan, 10, -170, 12], [50, 95, -50, 50])
    assert np.isnan(distances[:2]).all()
    assert (np.hypot(distances, offsets)[2:] > 100_000).all()
    assert line.locate([], [])[0].size == 0


def test_a_stretch_can_run_backwards():
    line = clockwise_arc(10, 50)
    np.testing.assert_array_equal(line.stretch(300, 100), line.stretch(100, 300)[::-1])


def test_survives_json():
    line = clockwise_arc(10, 50)
    again = Centreline.from_json(json.loads(json.dumps(line.as_json())))
    assert again.length_m == line.length_m
    assert apart_m((again.lon, again.lat), (line.lon, line.lat)) < 1e-4


@pytest.mark.parametrize("coords", [[], [[1, 2]], [[1, 2], [1, 2]], [[0, 0], [10, 95]]])
def test_refuses_what_is_no_line(coords):
    with pytest.raises(ValueError, match="needs"):
        Centreline.from_lonlat(coords)
