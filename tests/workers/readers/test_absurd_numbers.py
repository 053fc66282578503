"""Finite numbers that overflow or vanish in later arithmetic."""

import json

import pytest

from tests.workers.readers import good
from tests.workers.readers.reading import read, stored


def values_of(folder, reader, contents):
    return json.loads(read(reader, stored(folder, contents)))[0]


def test_points_at_the_end_of_the_number_range_are_missing(tmp_path):
    points = good.scattered_points() + "1e308,1e308,0\n" * 500
    # The surface is a sine wave of 1.5 mm amplitude.
    assert values_of(tmp_path, "scan", {"a.csv": points})["mpd_mm"] == pytest.approx(1.5, abs=0.1)


def test_a_sentence_with_an_impossible_time_is_left_out(tmp_path):
    noise = "$GPRMC,12301e18,A,6100.0,N,02100.0,E,32.4,0.0,130526,,,A\n"
    clean = values_of(tmp_path, "drive", good.tracked("a.nmea", good.nmea()))
    assert values_of(tmp_path, "drive", good.tracked("a.nmea", noise + good.nmea())) == clean


def test_results_too_small_to_square_are_zero(tmp_path):
    rows = [(lab, 1, f"{n}e-300") for n, lab in enumerate("AABBCCDD", 1)]
    files = stored(tmp_path, {"a.csv": good.delimited([("Lab", "Level", "Value"), *rows])})
    (level,) = json.loads(read("precision", files))[1]
    assert (level["m"], level["s_r"], level["s_R"]) == (0, 0, 0)
