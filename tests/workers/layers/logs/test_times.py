"""Clocks, gaps and tracks."""

import datetime as dt
import json

import numpy as np
import pytest

from tests.workers.layers.logs.robot_logs import (
    START,
    analysed,
    assert_finds_the_steps,
    codes,
    columns,
    csv,
    fixes,
    gpx,
    run,
    saved,
    stamps,
)
from workers.layers.logs.reading import read_log
from workers.layers.logs.settings import LogSettings
from workers.refusals import NeedsAnswer, Refusal

TIME_S = run().motion.time_s
ISO = "%Y-%m-%dT%H:%M:%S.%fZ"
JUST_BEFORE_MIDNIGHT = START.replace(hour=23, minute=59, second=40)


def timed(heading, times, table=None):
    table = dict(table or columns())
    del table["time"]
    return {heading: times} | table


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("millis", (TIME_S * 1e3).round() + 5000),
        ("time (ms)", TIME_S),
        ("Time_us", TIME_S * 1e6 + 2e9),
        ("epoch", TIME_S + START.timestamp()),
        ("timestamp", ((TIME_S + START.timestamp()) * 1e3).round()),
        ("when", stamps(TIME_S, ISO)),
        ("Time", [each[:-3] for each in stamps(TIME_S, "%H:%M:%S:%f")]),
        ("Time", stamps(TIME_S, "%H:%M:%S.%f", JUST_BEFORE_MIDNIGHT)),
        ("Time", stamps(TIME_S, "%d/%m/%Y %I:%M:%S.%f %p")),
        ("Time", stamps(TIME_S, "%Y-%m-%d %H:%M:%S")),
        ("arrival time", TIME_S // 0.1 * 0.1 + TIME_S % 0.1 / 100),
    ],
)
def test_every_spelling_of_time(tmp_path, heading, times):
    assert_finds_the_steps(analysed(tmp_path, timed(heading, times)))


def test_uneven_sampling_with_rows_swapped_repeated_and_misdated(tmp_path):
    rows = np.sort(np.random.default_rng(0).choice(6000, 4500, replace=False))
    rows[[100, 101, 300]] = rows[[101, 100, 299]]
    table = {name: values[rows] for name, values in columns(run(120)).items()}
    table["time"][700] = 9e5
    assert_finds_the_steps(analysed(tmp_path, table), run(120))


def test_newest_row_first(tmp_path):
    assert_finds_the_steps(analysed(tmp_path, {k: v[::-1] for k, v in columns().items()}))


def test_a_fast_log_is_averaged_down(tmp_path):
    assert_finds_the_steps(analysed(tmp_path, columns(run(400))), run(400))
    assert read_log([saved(tmp_path, csv(columns(run(400))))]).motion.rate_hz == 100


@pytest.mark.parametrize("jump_s", [-26, -4295, 1.7e9])
def test_a_clock_that_jumps_keeps_the_order_of_its_rows(tmp_path, jump_s):
    outcome = analysed(tmp_path, timed("time", TIME_S + jump_s * (TIME_S > 26)))
    assert_finds_the_steps(outcome, late_s=0.8)
    assert "clock_jumps" in codes(outcome)


def test_a_gap_is_marked_and_reported(tmp_path):
    kept = (TIME_S < 25) | (TIME_S > 28)
    outcome = analysed(tmp_path, {name: values[kept] for name, values in columns().items()})
    assert_finds_the_steps(outcome)
    assert "3.0 s in all, first at 25.0 s" in outcome.warnings[0].message
    gaps_s = json.loads(outcome.artefacts["survey.json"]())["gaps_s"]
    assert gaps_s == [pytest.approx([25, 28], abs=0.05)]


@pytest.mark.parametrize(
    ("rows", "code"), [(slice(60), "log_too_short"), (slice(0, None, 12), "sampled_too_slowly")]
)
def test_too_little_to_see_a_step(tmp_path, rows, code):
    with pytest.raises(Refusal) as raised:
        analysed(tmp_path, {name: values[rows] for name, values in columns().items()})
    assert raised.value.code == code


def test_a_date_that_could_be_either_way_is_asked(tmp_path):
    with pytest.raises(NeedsAnswer, match="day or the month"):
        analysed(tmp_path, timed("Time", stamps(TIME_S, "04/05/2026 %H:%M:%S.%f")))


def assert_placed(outcome):
    lat = fixes([step.time_s for step in run().steps])[1]
    assert [row["latitude"] for row in outcome.rows] == pytest.approx(lat, abs=6e-6)


def test_fixes_in_the_log_are_held_between_seconds_and_sometimes_lost(tmp_path):
    lon, lat = (values * ((TIME_S > 6) & (TIME_S < 45)) for values in fixes(TIME_S // 1))
    table = columns() | {"lat": [f"{it:.7f}" for it in lat], "lng": lon}
    assert_placed(analysed(tmp_path, table))
    motion = read_log([saved(tmp_path, csv(table))]).motion
    assert np.isnan(motion.speed_m_s[[60, -60]]).all()
    assert np.nanmedian(motion.speed_m_s) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("times", "given", "code"),
    [
        (stamps(TIME_S, ISO), {}, None),
        (stamps(TIME_S + 3 * 3600, "%Y-%m-%d %H:%M:%S.%f"), {}, "zone_inferred"),
        (stamps(TIME_S + 3 * 3600, "%H:%M:%S.%f"), {"utc_offset_h": 3}, None),
        (TIME_S, {"start_time": "2026-05-13T15:30:00+03:00"}, None),
    ],
)
def test_a_separate_track_is_matched_by_time(tmp_path, times, given, code):
    track = saved(tmp_path, gpx(), "track.gpx")
    outcome = analysed(tmp_path, timed("time", times), track, pitch_axis="x", **given)
    assert_placed(outcome)
    assert codes(outcome) == ([code] if code else [])


@pytest.mark.parametrize(
    ("times", "start", "code"),
    [
        (stamps(TIME_S, ISO), START + dt.timedelta(hours=1), "track_not_at_time"),
        (stamps(TIME_S, "%F %T.%f"), START - dt.timedelta(days=1), "track_not_at_time"),
        (TIME_S, START, "track_not_matched"),
    ],
)
def test_a_track_of_another_time_is_reported_and_not_used(tmp_path, times, start, code):
    outcome = analysed(tmp_path, timed("time", times), saved(tmp_path, gpx(start), "track.gpx"))
    assert_finds_the_steps(outcome)
    assert code in codes(outcome)
    assert "latitude" not in outcome.rows[0]


def test_of_several_tracks_that_of_the_day_is_used(tmp_path):
    table = timed("time", stamps(TIME_S, ISO))
    own, twin = (saved(tmp_path, gpx(), name) for name in ("own.gpx", "twin.gpx"))
    earlier = saved(tmp_path, gpx(START - dt.timedelta(days=1)), "earlier.gpx")
    assert_placed(analysed(tmp_path, table, earlier, own))
    assert "several_tracks" in codes(analysed(tmp_path, table, own, twin))


def test_a_log_keeps_its_own_fixes_beside_another_day_s_track(tmp_path):
    lon, lat = fixes(TIME_S // 1)
    table = timed("time", stamps(TIME_S, ISO)) | {"lat": [f"{it:.7f}" for it in lat], "lon": lon}
    outcome = analysed(tmp_path, table, saved(tmp_path, gpx(START.replace(day=1)), "other.gpx"))
    assert_placed(outcome)
    assert "track_not_at_time" in codes(outcome)


def test_reversing_shows_as_a_track_that_doubles_back_with_no_turn(tmp_path):
    shuttle = run(legs=((25, 0.5, 1), (12, 0.5, 1), (26, 0.5)))
    table = timed("time", stamps(shuttle.motion.time_s, ISO), columns(shuttle))
    track = saved(tmp_path, gpx(simulated=shuttle), "track.gpx")
    outcome = analysed(tmp_path, table, track, speed_m_s=0.5)
    assert "reversing" in codes(outcome)
    assert_finds_the_steps(outcome, shuttle)
    speed = read_log([saved(tmp_path, csv(table)), track], LogSettings()).motion.speed_m_s
    moving = abs(shuttle.motion.speed_m_s) > 0.45
    assert (np.sign(speed) == np.sign(shuttle.motion.speed_m_s))[moving].mean() > 0.98


def test_with_neither_speed_nor_distance_sensor_there_is_direction_and_no_height(tmp_path):
    outcome = analysed(tmp_path, columns(), tof_column="none", speed_m_s=None)
    assert_finds_the_steps(outcome, heights=False)
    assert [row["step_mm"] for row in outcome.rows] == [None, None]
    assert "no_heights" in codes(outcome)


def test_the_artefacts_show_the_run(tmp_path):
    made = {name: make() for name, make in analysed(tmp_path, columns()).artefacts.items()}
    assert made["survey.png"].startswith(b"\x89PNG")
    # Across the whole ramp, the axles differ by the step's height.
    steepest_deg = np.degrees(np.arcsin(0.08 / 0.4))
    assert max(json.loads(made["traces.json"])["pitch_deg"]) == pytest.approx(steepest_deg, abs=1)
