"""The expected depths are captif-slp's."""

import pytest

from tests.outside_data import outside
from tests.workers.texture.profile.made import look, refusal, run

STATIONS = [("station_0", 62.32, 1870.388, 3.277751), ("station_1", 70.38, 1878.711, 3.033199)]


def station(name):
    return outside(f"profiles/captif/{name}.dat")


@pytest.mark.parametrize(("name", "start_mm", "end_mm", "mpd_mm"), STATIONS)
def test_trimmed_chipseal(name, start_mm, end_mm, mpd_mm):
    outcome = run(station(name), start_mm=start_mm, end_mm=end_mm, spike_factor=6, mode="spot")
    assert outcome.values["mpd_mm"] == pytest.approx(mpd_mm, abs=1e-4)
    assert outcome.values["mtd_mm"] == pytest.approx(0.2 + 0.8 * mpd_mm, abs=1e-4)
    assert outcome.rows[0]["from_m"] == pytest.approx(start_mm / 1000)


@pytest.mark.parametrize(("name", "start_mm", "end_mm", "mpd_mm"), STATIONS)
def test_reference_plates_are_found_unaided(name, start_mm, end_mm, mpd_mm):
    outcome = run(station(name), spike_factor=6)
    assert outcome.inferred == {"start_mm": start_mm, "end_mm": end_mm, "mode": "spot"}
    assert outcome.values["mpd_mm"] == pytest.approx(mpd_mm, abs=1e-4)


def test_chipseal_that_passes_at_the_standard_factor_is_told_the_other_value():
    (warning,) = run(station("station_0")).warnings
    assert warning.code == "spiky_segments"
    assert "spike factor of 6, which gives 3.28 mm" in warning.message


def test_chipseal_that_fails_is_offered_the_remedy():
    refused = refusal(station("station_1"))
    assert (refused.code, refused.suggestion) == ("too_many_spikes", {"spike_factor": 6})
    assert "chipseal" in refused.message


@pytest.mark.parametrize(
    ("given", "mpd_mm"),
    [({}, 1.091812), ({"mode": "continuous"}, 1.091812), ({"mode": "spot"}, 1.097229)],
)
def test_continuous_run(given, mpd_mm):
    outcome = run(outside("profiles/continuous_20m.csv"), **given)
    assert outcome.values["mpd_mm"] == pytest.approx(mpd_mm, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "road", "date", "direction"),
    [
        ("0319aee1", "CAPTIF", "2021-10-22", "increasing"),
        ("245ff223", "CAPTIF", "2021-09-29", "increasing"),
        ("4102a5dd", "CAPTIF", "2019-01-16", "increasing"),
        ("a2348fea", "CNC-PA7 HS-LL", "2022-03-04", "decreasing"),
        ("c5084427", "Steel disc trial", "2022-06-08", "increasing"),
    ],
)
def test_every_form_of_captif_header(name, road, date, direction):
    path = station(f"format-samples/{name}")
    facts = {"road": road, "date": date, "direction": direction, "wheel_path": "left"}
    starts_m = {"0319aee1": 0.0, "245ff223": 1.8, "4102a5dd": 0.0}
    facts |= {"start_station_m": starts_m[name]} if name in starts_m else {}
    assert (look(path).confidence, look(path).facts) == (0.95, facts)
    assert look(path).preview[0][:2] == ["1.000", "0.000"]
    assert refusal(path).code == "too_short"


def test_the_one_column_form():
    path = station("format-samples/7cd12dee")
    assert look(path).confidence == 0.95
    assert "gives 3 mm of profile" in refusal(path).message


@pytest.mark.parametrize("size", [600_000, 600_005, 600_011])
def test_a_station_cut_short(tmp_path, size):
    path = tmp_path / "cut.dat"
    path.write_bytes(station("station_0").read_bytes()[:size].rstrip()[:-1])
    assert refusal(path).code == "truncated"
