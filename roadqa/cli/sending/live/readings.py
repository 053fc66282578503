"""A log or a recording as the readings that a device would send, moment by moment."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workers.acoustics.inputs import read_inputs
from workers.acoustics.spec import DriveSettings
from workers.contract import InputFile, parse_settings
from workers.formats.audio import Recording, open_recording
from workers.formats.audio_kinds import audio_kind
from workers.formats.instants import on_clock
from workers.formats.json_output import plain
from workers.formats.tracks import Track, match_clocks
from workers.layers.logs.reading import Log, read_log
from workers.layers.spec import SurveySettings

Json = dict[str, Any]

COLUMNS = (
    *("time (s)", "ax (m/s2)", "ay (m/s2)", "az (m/s2)", "gx (rad/s)", "gy (rad/s)", "gz (rad/s)"),
    *("tof (mm)", "wheel speed (m/s)", "latitude", "longitude"),
)
NO_TARGET_MM = 8190
MOST_ROWS, MOST_SAMPLE_BYTES = 3000, 300_000


@dataclass(frozen=True)
class Moment:
    """A batch's readings, when they end, and the share of the whole that has then been sent."""

    readings: Json
    end_s: float
    share: float


def layout_of(files: Sequence[InputFile]) -> Json:
    """What the opening says of them."""
    if not (sounds := [open_recording(file) for file in files if audio_kind(file)]):
        return {"columns": COLUMNS}
    sound = max(sounds, key=lambda each: each.duration_s)
    layout = {"rate_hz": sound.rate_hz, "channels": sound.channels}
    return {"audio": layout | {"sample_type": "s16" if sound.full_scale else "f32"}}


def moments_of(files: Sequence[InputFile], given: Json, batch_s: float) -> Iterator[Moment]:
    """It reads at once, so that a file is refused before any of it is sent."""
    if not any(map(audio_kind, files)):
        return _rows(read_log(files, parse_settings(SurveySettings, given, "survey")), batch_s)
    settings = parse_settings(DriveSettings, given, "drive")
    inputs = read_inputs(files, settings)
    return _sound(inputs.recording, _fixes(inputs.recording, inputs.track, settings), batch_s)


def _rows(log: Log, batch_s: float) -> Iterator[Moment]:
    size = min(round(batch_s * log.motion.rate_hz), MOST_ROWS)
    for start in range(0, len(log.motion), size):
        motion = log.motion.block(start, start + size)
        blank = np.full(len(motion), np.nan)
        forces = (motion.forward_m_s2, motion.lateral_m_s2, motion.up_m_s2)
        rates = (motion.roll_rate_rad_s, -motion.pitch_rate_rad_s, motion.yaw_rate_rad_s)
        tof_mm = blank if motion.tof_m is None else 1000 * motion.tof_m
        speed = motion.speed_m_s if log.speed_source == "wheels" else None
        columns = [
            *(plain(each, 4) for each in (motion.time_s, *forces, *rates)),
            plain(np.nan_to_num(tof_mm, nan=NO_TARGET_MM), 1),
            plain(blank if speed is None else speed, 3),
            *_positions(log, start, len(motion)),
        ]
        is_gap = blank == 0 if motion.gap is None else motion.gap
        rows = [row for *row, lost in zip(*columns, is_gap, strict=True) if not lost]
        end = start + len(motion)
        yield Moment({"rows": rows}, end / motion.rate_hz, end / len(log.motion))


def _positions(log: Log, start: int, count: int) -> list[list[float | None]]:
    """One a second, as a receiver gives them."""
    samples, (lat, lon) = np.arange(start, start + count), np.full((2, count), np.nan)
    if log.whereabouts:
        is_due = samples % round(log.motion.rate_hz) == 0
        fixes = log.whereabouts.at(samples[is_due] / log.motion.rate_hz)
        lat[is_due], lon[is_due] = fixes.lat, fixes.lon
    return [plain(lat, 8), plain(lon, 8)]


def _fixes(recording: Recording, track: Track | None, settings: DriveSettings) -> np.ndarray:
    stamp_s, clock = on_clock(settings.start_time or recording.start)
    match = track and match_clocks(
        track, stamp_s, recording.duration_s, clock, settings.utc_offset_h
    )
    if not track or not match or match.shift_s is None:
        return np.empty((0, 5))
    times_s = track.instants - (stamp_s + match.shift_s + settings.offset_s)
    fixes = np.column_stack([times_s, track.lat, track.lon, track.speed_m_s, track.accuracy_m])
    return fixes[times_s > -2]


def _sound(recording: Recording, fixes: np.ndarray, batch_s: float) -> Iterator[Moment]:
    frame_bytes = recording.channels * (2 if recording.full_scale else 4)
    size = min(round(batch_s * recording.rate_hz), MOST_SAMPLE_BYTES // frame_bytes)
    frame = 0
    for block in recording.blocks(block_frames=size):
        end_s = (frame + len(block)) / recording.rate_hz
        due, fixes = np.split(fixes, [np.searchsorted(fixes[:, 0], end_s, "right")])
        if recording.full_scale:
            block = (block * 32768).round().clip(-32768, 32767).astype("<i2")
        readings = {
            "frame": frame,
            "samples": base64.b64encode(block.tobytes()).decode(),
            "fixes": [plain(fix, 8) for fix in due],
        }
        frame += len(block)
        yield Moment(readings, end_s, frame / recording.frames)
