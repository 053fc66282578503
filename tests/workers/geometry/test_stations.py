import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workers.geometry.stations import Equation, Stationing, format_station, parse_station

# Stations 100 to 600, back to 550 and on to 850, then a jump to 2000.
OVERLAP_AND_GAP = Stationing(1000, 100, (Equation(500, 550), Equation(800, 2000)))


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("1+234.5", 1234.5),
        (" 1 + 234,5 ", 1234.5),
        ("K1+234", 1234),
        ("ZK12+005", 12005),
        ("PK 1+234", 1234),
        ("CH 1234", 1234),
        ("Ch.1 234,5 m", 1234.5),
        ("km 1,2", 1200),
        ("1.234 km", 1234),
        ("-0+153.1", -153.1),
        ("Sta. −12", -12),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("0,250", 0.25),
        ("100 ft", 30.48),
        (12.5, 12.5),
    ],
)
def test_reads_metric_stations(text, metres):
    assert parse_station(text) == pytest.approx(metres)


def test_reads_both_feet():
    assert parse_station("12+34.56", "ft") == pytest.approx(1234.56 * 0.3048, abs=1e-9)
    assert parse_station("39+37", "us_ft") == pytest.approx(1200, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "unit", "cause"),
    [
        ("12+34.56", "m", "as in feet"),
        ("1+234", "ft", "as in metres"),
        ("1+5", "m", "needs 3 digits"),
        ("1,234", "m", "thousands or decimals"),
        *((text, "m", "cannot be read") for text in ("", ".5", "1+2+3", "1.2.3", "1 2", "nan")),
        ("1" + " " * 5000 + "x", "m", "cannot be read"),
        (float("inf"), "m", "cannot be read"),
    ],
)
def test_refuses_with_the_cause(text, unit, cause):
    with pytest.raises(ValueError, match=cause):
        parse_station(text, unit)


def test_formats_with_carry_and_sign():
    shown = [format_station(metres) for metres in (999.97, -153.1, -0.01, 5)]
    assert shown == ["1+000.0", "-0+153.1", "0+000.0", "0+005.0"]
    assert format_station(1200, "us_ft", 0) == "39+37"


@settings(derandomize=True)
@given(st.floats(-1e6, 1e6), st.sampled_from(["m", "ft", "us_ft"]))
def test_reads_what_it_writes(metres, unit):
    assert parse_station(format_station(metres, unit, 3), unit) == pytest.approx(metres, abs=1e-3)


def test_station_at_an_equation_is_the_one_ahead():
    stations = OVERLAP_AND_GAP.station_at(np.array([-10, 499, 500, 1000]))
    assert stations.tolist() == [90, 599, 550, 2200]


@pytest.mark.parametrize(
    ("station", "distances"),
    [(200, [100]), (575, [475, 525]), (1500, []), (99, []), (99.997, [0]), (2200.003, [1000])],
)
def test_distances_of_a_station(station, distances):
    assert OVERLAP_AND_GAP.distances_at(station) == distances


def test_a_repeated_station_needs_a_hint():
    stations = [200, 575, 575, 575, 1500]
    hinted = OVERLAP_AND_GAP.unique_distances(stations, [900, 0, 900, np.nan, 800])
    np.testing.assert_equal(hinted, [100, 475, 525, np.nan, np.nan])
    np.testing.assert_equal(OVERLAP_AND_GAP.unique_distances([200, 575]), [100, np.nan])


def test_an_equation_that_changes_nothing_is_no_overlap():
    stationing = Stationing(200, 0, (Equation(100, 100),))
    assert stationing.distances_at(100) == stationing.unique_distances([100]).tolist() == [100]


def test_ticks_follow_decreasing_stations():
    distances, stations = Stationing(400, 30, (Equation(170, 950, False),)).ticks(100)
    assert (distances.tolist(), stations.tolist()) == ([70, 170, 220, 320], [100, 200, 900, 800])


def test_survives_json():
    assert Stationing.from_json(1000, 100, OVERLAP_AND_GAP.equations_as_json()) == OVERLAP_AND_GAP
