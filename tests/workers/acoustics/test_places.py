import json
import re
from dataclasses import replace
from datetime import UTC, timedelta, timezone

import av
import numpy as np
import pytest

from tests.workers.acoustics.drives import (
    ASPHALT,
    CONCRETE,
    POROUS,
    analysed,
    codes,
    column,
    files_of,
    flagged,
    saved,
)
from workers.acoustics.recognition import pair_with_tracks
from workers.acoustics.simulation import Drive, Speeds, gpx_of, sound_of, wav_of
from workers.contract import InputFile
from workers.geometry.centreline import WGS84
from workers.methods import recognise
from workers.refusals import Refusal

SPEEDS = Speeds([0, 6, 14, 20, 27, 33, 40], [50, 50, 95, 95, 55, 55, 70])
DRIVE = Drive([(900, ASPHALT)], SPEEDS)
WAV = wav_of(DRIVE)


def with_track(folder, later=timedelta(), **settings):
    track = gpx_of(replace(DRIVE, start=DRIVE.start + later))
    return analysed(saved(folder, "a.wav", WAV), saved(folder, "a.gpx", track), **settings)


def assert_placed(outcome, within_m=6):
    lon, lat = column(outcome, "start_lon"), column(outcome, "start_lat")
    along_m = WGS84.inv(0 * lon + 21.5, 0 * lat + 61, lon, lat)[2]
    assert along_m == pytest.approx(DRIVE.distance_at(column(outcome, "start_s")), abs=within_m)


def test_segments_are_20_m_long_and_where_they_were_driven(tmp_path):
    outcome = with_track(tmp_path)
    assert_placed(outcome)
    exact = analysed(*files_of(tmp_path, DRIVE, wander_m=0))
    assert np.diff(DRIVE.distance_at(column(exact, "start_s"))) == pytest.approx(20, abs=0.7)
    assert column(outcome, "laeq_dbfs").std() > 3
    assert column(outcome, "cpx_dbfs").std() < 0.8
    assert outcome.inferred["started_at"] == "2026-06-02T09:30:00+00:00"


def test_a_local_time_stamp_is_matched_and_its_zone_is_stated(tmp_path):
    local = replace(DRIVE, start=DRIVE.start.astimezone(timezone(timedelta(hours=3))))
    outcome = analysed(*files_of(tmp_path, local))
    assert_placed(outcome)
    assert "UTC+3" in outcome.warnings[0].message


def test_the_sound_tells_the_zone_in_a_whole_days_track(tmp_path):
    seconds = np.arange(-7200, 7200.0)
    north_m = DRIVE.distance_at(seconds) + 50 / 3.6 * np.minimum(seconds, 0)
    north_m[seconds > 50] = DRIVE.distance_at(50) + 70 / 3.6 * (seconds[seconds > 50] - 50)
    lat = WGS84.fwd(21.5 + 0 * seconds, 61 + 0 * seconds, 0 * seconds, north_m)[1]
    instants = (DRIVE.start + timedelta(hours=-2, seconds=second) for second in seconds)
    lines = (
        f"{at.isoformat()},{north:.7f},21.5\n" for at, north in zip(instants, lat, strict=True)
    )
    track = saved(tmp_path, "day.csv", f"time,latitude,longitude\n{''.join(lines)}".encode())
    outcome = analysed(saved(tmp_path, "a.wav", WAV), track)
    assert_placed(outcome)
    assert "UTC+2" in outcome.warnings[0].message


@pytest.mark.parametrize("days", [-1, 1, 30])
def test_a_track_from_another_day_is_reported_and_not_used(tmp_path, days):
    outcome = with_track(tmp_path, timedelta(days=days))
    assert codes(outcome) == ["track_not_at_time"]
    assert "start_lon" not in outcome.rows[0]
    assert_placed(with_track(tmp_path, timedelta(days=days), offset_s=86_400 * days))


def test_a_start_time_replaces_a_wrong_stamp(tmp_path):
    assert_placed(with_track(tmp_path, timedelta(days=1), start_time="2026-06-03T11:30:00+02:00"))


def test_a_wrong_clock_is_found_from_level_and_speed(tmp_path):
    outcome = with_track(tmp_path, timedelta(seconds=7))
    [advice] = [warning for warning in outcome.warnings if warning.code == "offset_suggested"]
    assert advice.suggestion["offset_s"] == pytest.approx(7, abs=0.5)
    assert flagged(outcome, "no_position")[:6] == list(range(6))
    corrected = with_track(tmp_path, timedelta(seconds=7), **advice.suggestion)
    assert "offset_suggested" not in codes(corrected)
    assert_placed(corrected, within_m=15)


@pytest.mark.parametrize("joint_m", [200, 520])
def test_a_new_surface_near_a_change_of_speed_is_not_taken_for_a_wrong_clock(tmp_path, joint_m):
    speeds = Speeds([0, 3, 9, 22, 29, 42, 48], [68, 68, 90, 90, 68, 68, 88])
    drive = Drive([(joint_m, POROUS), (1100 - joint_m, CONCRETE)], speeds)
    outcome = analysed(*files_of(tmp_path, drive))
    assert "offset_suggested" not in codes(outcome)
    assert json.loads(outcome.artefacts["trace.json"]())["suggested_offset_s"] is None


def test_a_tunnel_is_kept_in_time(tmp_path):
    track = re.sub(rb"<trkpt.*09:30:(1[5-9]|2\d)Z.*\n", b"", gpx_of(DRIVE))
    outcome = analysed(saved(tmp_path, "a.wav", WAV), saved(tmp_path, "a.gpx", track))
    lost = [outcome.rows[index] for index in flagged(outcome, "no_position")]
    assert (lost[0]["start_s"], lost[-1]["end_s"]) == pytest.approx((14.5, 29.5), abs=0.1)
    assert all(row["start_lat"] and row["end_lat"] for row in outcome.rows if not row["flags"])
    assert outcome.values["distance_m"] == pytest.approx(900, abs=15)
    assert outcome.values["section_count"] == 1


@pytest.mark.parametrize("stamp_s", [0, DRIVE.duration_s])
def test_a_phone_may_stamp_the_start_or_the_end(tmp_path, stamp_s):
    samples = np.concatenate(list(sound_of(DRIVE))).T / 50
    with av.open(str(tmp_path / "a.m4a"), "w", format="mp4") as container:
        stamp = (DRIVE.start + timedelta(seconds=round(stamp_s))).astimezone(UTC)
        container.metadata["creation_time"] = stamp.strftime("%Y-%m-%dT%H:%M:%SZ")
        stream = container.add_stream("aac", 16_000, {"aac_coder": "fast"}, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "mono")
        frame.sample_rate = 16_000
        container.mux(stream.encode(frame) + stream.encode(None))
    outcome = analysed(InputFile.at(tmp_path / "a.m4a"), saved(tmp_path, "a.gpx", gpx_of(DRIVE)))
    assert_placed(outcome, within_m=18)


def test_chainage_may_run_down(tmp_path):
    outcome = analysed(saved(tmp_path, "a.wav", WAV), start_chainage_m=1900, end_chainage_m=1000)
    assert column(outcome, "end_chainage_m") == pytest.approx(np.arange(1880, 999, -20))
    assert outcome.rows[0]["speed_kmh"] == pytest.approx(3.6 * 900 / DRIVE.duration_s, abs=0.01)
    assert outcome.values["section_count"] == 1


def test_with_no_track_it_is_kept_in_time(tmp_path):
    outcome = analysed(saved(tmp_path, "a.wav", WAV))
    assert column(outcome, "start_s") == pytest.approx(np.arange(round(DRIVE.duration_s)))
    assert outcome.rows[0]["speed_kmh"] is outcome.rows[0]["cpx_dbfs"] is None
    assert codes(outcome) == []


def test_a_recording_with_its_track_is_a_drive_and_the_track_alone_is_not(tmp_path):
    sound, track = files_of(tmp_path, DRIVE)
    assert recognise([track, sound]).method == "drive"
    assert recognise([track]).method != "drive"
    with pytest.raises(Refusal, match="no sound"):
        analysed(track)


def test_recordings_are_paired_with_tracks_by_time(tmp_path):
    short = Drive([(100, ASPHALT)], SPEEDS)
    drives = [replace(short, start=short.start + timedelta(minutes=n)) for n in (0, 7, 13)]
    sounds = [saved(tmp_path, f"ZOOM{n}.WAV", wav_of(drive)) for n, drive in enumerate(drives)]
    tracks = [saved(tmp_path, f"track{n}.gpx", gpx_of(drive)) for n, drive in enumerate(drives[:2])]
    assert pair_with_tracks([*tracks[::-1], *sounds]) == list(
        zip(sounds, [*tracks, None], strict=True)
    )
