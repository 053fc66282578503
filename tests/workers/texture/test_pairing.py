import datetime
from itertools import count

import polars as pl
import pytest

from workers.refusals import CannotAnalyse
from workers.texture.pairing import Miss, Reach, pair

SCHEMA = {
    **dict.fromkeys(("id", "test", "point", "site", "lane", "mix"), pl.Int64),
    **dict.fromkeys(("from_m", "to_m", "offset_m", "lon", "lat", "accuracy_m"), pl.Float64),
    **dict.fromkeys(("wheel_path", "layer"), pl.String),
    **dict.fromkeys(("tested_on", "laid_on"), pl.Date),
    "is_spot": pl.Boolean,
}
IDS = count(1)


def day(number):
    return datetime.date(2025, 1, 1) + datetime.timedelta(number)


def spot(at_m=100.0, **fields):
    number = next(IDS)
    place = {"site": None if at_m is None else 1, "from_m": at_m, "to_m": at_m}
    usual = {"id": number, "test": number, "is_spot": True, "tested_on": day(0), "accuracy_m": 0}
    return usual | place | fields


def length(from_m, to_m, **fields):
    return spot(from_m, to_m=to_m, is_spot=False, **fields)


def outcome(tests, textures, **reach):
    """For each test, its partner's place in `textures`, or why it has none."""
    frames = (pl.DataFrame(rows, SCHEMA) for rows in (tests, textures))
    found = pair(*frames, Reach(**reach))
    places = {texture["id"]: place for place, texture in enumerate(textures)}
    by_id = {id: places[it] for id, it in found.pairs.select("id", "id_partner").rows()}
    by_id |= {id: Miss(it).name for id, it in found.unpaired.select("id", "miss").rows()}
    return [by_id[test["id"]] for test in tests]


@pytest.mark.parametrize(
    ("test", "texture", "expected"),
    [
        ({}, {"at_m": 105}, 0),
        ({}, {"at_m": 105.1}, "NOTHING_NEAR"),
        ({"offset_m": 0}, {"at_m": 104, "offset_m": 3}, 0),
        ({"offset_m": 0}, {"at_m": 104, "offset_m": 3.2}, "NOTHING_NEAR"),
        ({}, {"site": 2}, "NOTHING_NEAR"),
        ({"point": 1}, {"point": 1, "site": 2}, "OTHER_SURFACE"),
        ({"lane": 1}, {"lane": 2}, "OTHER_SURFACE"),
        ({"lane": 1}, {}, 0),
        ({"wheel_path": "left", "point": 1}, {"wheel_path": "right", "point": 1}, "OTHER_SURFACE"),
        ({"mix": 1}, {"mix": 2}, "OTHER_SURFACE"),
        ({"layer": "binder"}, {"layer": "surface"}, "OTHER_SURFACE"),
        ({"laid_on": day(-5)}, {"tested_on": day(-10)}, "OTHER_SURFACE"),
        ({}, {"tested_on": day(30)}, 0),
        ({}, {"tested_on": day(-31)}, "TOO_LONG_APART"),
        ({}, {"tested_on": None}, "NO_DATE"),
        ({"point": 1}, {"point": 1, "at_m": 108, "tested_on": day(365)}, 0),
        ({"point": 1}, {"point": 1, "tested_on": day(366)}, "TOO_LONG_APART"),
        ({"point": 1, "at_m": None}, {"point": 1, "at_m": None, "tested_on": None}, 0),
        ({"test": 0, "at_m": None, "tested_on": None}, {"test": 0, "at_m": None}, 0),
        ({"at_m": None}, {}, "NO_PLACE"),
        ({"is_spot": False}, {}, "NOT_A_SPOT"),
        ({"accuracy_m": 4}, {"accuracy_m": 3}, 0),
        ({"accuracy_m": 5}, {"accuracy_m": 5}, "COARSE_FIX"),
        ({"accuracy_m": 3}, {"lane": 1}, "COARSE_FIX"),
        ({"accuracy_m": 3, "lane": 1}, {"lane": 1}, 0),
        ({"accuracy_m": 30, "point": 1}, {"accuracy_m": 30, "point": 1}, 0),
    ],
)
def test_the_rules_for_two_spots(test, texture, expected):
    assert outcome([spot(**test)], [spot(**texture)]) == [expected]


@pytest.mark.parametrize("texture_at_m", [None, 100])
@pytest.mark.parametrize(("east_m", "expected"), [(4.9, 0), (5.1, "NOTHING_NEAR")])
def test_fixes_off_any_road_pair_by_ground_distance(texture_at_m, east_m, expected):
    # At 60° north a degree of longitude is 55,800 m on WGS 84.
    texture = spot(texture_at_m, lon=10 + east_m / 55_800, lat=60)
    assert outcome([spot(None, lon=10, lat=60)], [texture]) == [expected]


def test_a_run_pairs_by_the_length_that_covers_the_spot():
    run = [length(start, start + 10, test=0) for start in (90, 100, 110)]
    assert outcome([spot(109.5), spot(119), spot(121)], run) == [1, 2, "NOTHING_NEAR"]


def test_a_run_that_starts_at_the_test_point_gives_only_the_length_there():
    run = [length(start, start + 10, test=0, point=1) for start in (100, 110)]
    assert outcome([spot(point=1), spot(point=1)], run) == [0, "PARTNER_TAKEN"]


def test_one_texture_value_goes_to_the_closest_test_only():
    assert outcome([spot(103), spot(101)], [spot(100)]) == ["PARTNER_TAKEN", 0]


def test_a_test_takes_one_texture_and_its_own_test_point_comes_first():
    textures = [spot(100), spot(104, point=1, tested_on=day(20))]
    assert outcome([spot(100, point=1)], textures) == [1]


def test_yearly_visits_to_a_point_pair_with_their_own_year():
    tests = [spot(point=1, tested_on=day(number)) for number in (0, 360)]
    textures = [spot(point=1, tested_on=day(number)) for number in (355, 4)]
    assert outcome(tests, textures) == [1, 0]


def test_a_test_with_no_lane_is_not_guessed_into_one_of_two():
    lanes = [length(95, 105, lane=lane) for lane in (1, 2)]
    assert outcome([spot()], lanes) == ["AMBIGUOUS"]
    assert outcome([spot(lane=2)], lanes) == [1]
    assert outcome([spot(lane=1), spot(lane=2)], [spot()]) == ["AMBIGUOUS"] * 2


def test_a_measured_offset_tells_the_wheel_paths_apart():
    paths = [
        length(95, 105, wheel_path=path, offset_m=offset_m)
        for path, offset_m in (("left", 0.9), ("right", 2.6))
    ]
    assert outcome([spot(offset_m=2.5)], paths) == [1]
    assert outcome([spot()], paths) == ["AMBIGUOUS"]


def test_the_reach_can_be_widened():
    texture = spot(115, tested_on=day(80))
    assert outcome([spot()], [texture], distance_m=20, days=90) == [0]


def test_nothing_to_pair():
    assert outcome([], [spot()]) == []
    assert outcome([spot()], []) == ["NOTHING_NEAR"]


def test_thousands_of_tests_at_one_spot_are_refused():
    crowd = [spot() for _ in range(1500)]
    with pytest.raises(CannotAnalyse, match="possible pairs"):
        outcome(crowd, crowd)
