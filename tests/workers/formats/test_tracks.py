import datetime as dt
import json

import numpy as np
import pytest

from tests.outside_data import outside
from workers.contract import InputFile
from workers.formats.instants import Clock
from workers.formats.tracks import Track, looks_like_track, match_clocks, read_track
from workers.refusals import Refusal

NOON = dt.datetime(2026, 5, 13, 12, tzinfo=dt.UTC).timestamp()
# At the equator.
DEGREE_M = 111_319.49


def file_of(folder, text):
    (folder / "track").write_text(text)
    return InputFile.at(folder / "track")


def eastward(seconds, speed_m_s=10):
    blank = np.full(len(seconds), np.nan)
    lon = 1 + speed_m_s * np.asarray(seconds) / DEGREE_M
    return np.column_stack([NOON + np.asarray(seconds), lon, lon * 0, blank, blank])


@pytest.mark.parametrize("name", ["ublox-8.log", "ublox-lea-5h.log"])
def test_nmea_agrees_with_gpsd(name):
    track = read_track(InputFile.at(outside(f"tracks/nmea/{name}")))
    lines = outside(f"tracks/nmea/{name}.chk").read_text(errors="replace").splitlines()
    reports = [json.loads(line) for line in lines if line.startswith('{"class":"TPV"')]
    reports = {it["time"]: it for it in reports if {"lat", "time", "speed"} <= it.keys()}
    at = track.at([dt.datetime.fromisoformat(time).timestamp() for time in reports])
    assert len(track) >= len(reports) > 15
    assert at.lat == pytest.approx([it["lat"] for it in reports.values()], abs=1e-8)
    assert at.lon == pytest.approx([it["lon"] for it in reports.values()], abs=1e-8)
    # gpsd also takes speeds from VTG, which has no time of its own.
    stated = np.isfinite(track.speed_m_s)
    by_gpsd = {dt.datetime.fromisoformat(t).timestamp(): it["speed"] for t, it in reports.items()}
    pairs = zip(track.instants[stated], track.speed_m_s[stated], strict=True)
    errors = [speed - by_gpsd[instant] for instant, speed in pairs if instant in by_gpsd]
    assert len(errors) > 15
    assert np.abs(errors).max() < 0.002


@pytest.mark.parametrize(
    ("name", "count"), [("around-visnjan-with-car", 104), ("track-with-empty-segment", 9)]
)
def test_gpx_keeps_every_timed_point(name, count):
    file = InputFile.at(outside(f"tracks/gpx/{name}.gpx"))
    assert looks_like_track(file)
    assert len(read_track(file)) == count == file.path.read_text().count("<trkpt")


@pytest.mark.parametrize(
    ("name", "words"),
    [("unicode_with_bom_noencoding", "no track points"), ("cerknicko-without-times", "no times?")],
)
def test_a_gpx_is_told_what_it_lacks(name, words):
    with pytest.raises(Refusal, match=words):
        read_track(InputFile.at(outside(f"tracks/gpx/{name}.gpx")))


def test_nmea_leaves_out_lost_fixes_and_bad_checksums_and_passes_midnight(tmp_path):
    sentences = [
        "$GPRMC,235958,A,3330.000,S,07030.000,W,10.0,,130526,,,A",
        "$GPRMC,235959,V,3330.001,S,07030.000,W,10.0,,130526,,,N",
        "$GPGGA,000000,3330.002,S,07030.000,W,1,08,1.5,20,M,0,M,,",
        "$GPGGA,000001,3330.003,S,07030.000,W,1,08,1.5,20,M,0,M,,*00",
        "$GPGGA,000002,0000.000,N,00000.000,E,1,08,1.5,20,M,0,M,,",
    ]
    track = read_track(file_of(tmp_path, "\n".join(sentences) + "\n"))
    assert (track.instants - NOON).tolist() == [43198, 43200]
    assert (track.lon[0], track.lat[0]) == (-70.5, -33.5)
    assert track.speed_m_s[0] == pytest.approx(5.1444, abs=1e-4)


def test_a_table_whose_speed_has_no_unit(tmp_path):
    rows = (f"13.05.2026;12:00:{s:02};0,0;{1 + 10 * s / DEGREE_M:.7f};36\n" for s in range(30))
    text = "Date;Time (UTC);Lat;Lon;Speed\n" + "".join(rows).replace(";1.", ";1,")
    assert looks_like_track(file_of(tmp_path, text))
    track = read_track(file_of(tmp_path, text))
    assert (track.clock, track.instants[0]) == (Clock.UTC, NOON)
    assert track.speed_m_s == pytest.approx(10)


@pytest.mark.parametrize("per_degree", [1, 10**7])
def test_one_impossible_cell_costs_one_fix(tmp_path, per_degree):
    rows = [f"{NOON + s},{61 * per_degree},{(21 + s / 1e4) * per_degree}" for s in range(9)]
    track = read_track(file_of(tmp_path, "\n".join(["time,lat,lon", *rows, f"{NOON + 9},inf,21"])))
    assert track.lat.tolist() == [61] * 9


def test_test_points_with_a_place_are_no_track(tmp_path):
    rows = "".join(f"P{n},2026-05-13 {n + 8}:00,61.1,21.{n},1.1\n" for n in range(6))
    assert not looks_like_track(file_of(tmp_path, f"Point,Time,Lat,Lon,MTD\n{rows}"))


def test_nothing_is_known_across_a_gap_and_a_wild_fix_is_dropped():
    fixes = eastward([*range(20), *range(60, 80)])
    fixes[10, 2] += 0.01
    at = Track.of_fixes(fixes[::-1]).at(NOON + np.array([-5, 10.5, 40, 70, 90]))
    expected = [np.nan, 105, np.nan, 700, np.nan]
    assert at.distance_m == pytest.approx(expected, abs=0.01, nan_ok=True)
    assert at.speed_m_s[[1, 3]] == pytest.approx(10)


def test_a_zone_is_inferred_only_where_one_fits():
    short, long = (Track.of_fixes(eastward(range(0, end, 5), 0.1)) for end in (600, 20_000))
    assert match_clocks(short, NOON + 7300, 200, Clock.LOCAL).shift_s == -7200
    assert match_clocks(long, NOON + 7300, 200, Clock.LOCAL).notice.code == "track_needs_zone"
    assert match_clocks(long, NOON + 7300, 200, Clock.LOCAL, 1).shift_s == -3600
    assert match_clocks(short, NOON + 7300, 200, Clock.UTC).shift_s is None
