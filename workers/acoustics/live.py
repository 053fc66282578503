"""The segments that have ended in the latest seconds of a drive that is still being recorded."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from workers.acoustics.alignment import Alignment
from workers.acoustics.calibration import calibration_of
from workers.acoustics.course import Course, course_of
from workers.acoustics.flags import faults_in
from workers.acoustics.frames import Frames, FrameStream
from workers.acoustics.inputs import channel_of
from workers.acoustics.method import listener_of
from workers.acoustics.segments import SEGMENT_S, Segments, segments_of
from workers.acoustics.spec import DriveSettings
from workers.contract import Row
from workers.formats.audio import Recording
from workers.formats.json_output import plain
from workers.formats.tracks import Track
from workers.learning.model import Model

CONTEXT_S = 2.0
# A vehicle that stands still ends no segment, and its window must not grow for ever.
LONGEST_SEGMENT_S = 8.0
# A fix is waited for this long. After that, the sound goes on without a position.
FIX_AWAITED_S = 3.0
LEVEL_FRAMES = 10


@dataclass(frozen=True)
class Heard:
    # A-weighted, over the last half second.
    level: float
    is_calibrated: bool
    segments: list[Row]


def hear(
    window: Recording,
    track: Track | None,
    done_s: float,
    settings: DriveSettings,
    model: Model | None,
) -> Heard | None:
    """Times count from the start of `window`, in which segments have ended up to `done_s`."""
    channel = channel_of(window, settings)
    samples = np.concatenate(list(window.mono(channel)))
    if not (parts := FrameStream(window.rate_hz, window.full_scale).feed(samples)):
        return None
    frames, calibration = Frames.joined(parts), calibration_of(window, channel, settings, None)
    course = _course(frames, track, settings)
    edges_s, rows = _edges_s(course, done_s, settings.segment_m), []
    if len(edges_s) > 1:
        segments = segments_of(frames, faults_in(frames), course, calibration, settings, edges_s)
        rows = _rows(segments)
        if model:
            _add_surfaces(rows, samples, window.rate_hz, settings.rig, model)
    level = calibration.level(frames.a_power[-LEVEL_FRAMES:].mean(keepdims=True))[0]
    return Heard(round(float(level), 1), calibration.suffix == "db", rows)


def _course(frames: Frames, track: Track | None, settings: DriveSettings) -> Course:
    is_tracked = track is not None and len(track) > 1 and track.covers(frames.times_s).any()
    # An end chainage gives a speed only once the drive's length is known.
    steady = settings.model_copy(update={"end_chainage_m": None})
    course = course_of(frames, Alignment(track if is_tracked else None), steady)
    return course if track is None else replace(course, alignment=Alignment(track))


def _edges_s(course: Course, done_s: float, segment_m: float) -> np.ndarray:
    """By distance as far as the speed is known, and by time elsewhere."""
    end_s, track = course.edges_s[-1], course.alignment.track
    if track is not None and end_s - track.instants[-1] < FIX_AWAITED_S:
        end_s = min(end_s, track.instants[-1]) if len(track) > 1 else done_s
    edges_s = [done_s]
    while (next_s := _next_edge_s(course, edges_s[-1], segment_m)) <= end_s:
        edges_s.append(next_s)
    return np.array(edges_s)


def _next_edge_s(course: Course, start_s: float, segment_m: float) -> float:
    reached = int(np.searchsorted(course.edges_s, start_s, "right"))
    frame = min(reached, len(course.speeds_m_s)) - 1
    if np.isnan(course.speeds_m_s[frame]):
        return start_s + SEGMENT_S
    end_m = np.interp(start_s, course.edges_s, course.driven_m) + segment_m
    end_s = float(np.interp(end_m, course.driven_m, course.edges_s, right=np.inf))
    return min(max(end_s, start_s + 0.05), start_s + LONGEST_SEGMENT_S)


def _rows(segments: Segments) -> list[Row]:
    series = (segments.speeds_kmh, segments.weighted, segments.corrected)
    speeds, levels, corrected = (plain(each, 1) for each in series)
    return [
        {
            "start_s": start_s,
            "end_s": end_s,
            "speed_kmh": speeds[index],
            "level": levels[index],
            "corrected": corrected[index],
            "flags": [name for name, raised in segments.flags.items() if raised[index]],
        }
        for index, (start_s, end_s) in enumerate(pairwise(segments.edges_s.tolist()))
    ]


def _add_surfaces(
    rows: list[Row], samples: np.ndarray, rate_hz: int, rig: str, model: Model
) -> None:
    listener = listener_of(model, rate_hz, rig)
    listener.feed(samples)
    listener.finish()
    spans_s = [(row["start_s"], row["end_s"]) for row in rows]
    verdicts = listener.verdicts(spans_s, [row["speed_kmh"] for row in rows])
    for row, verdict in zip(rows, verdicts, strict=True):
        row["surface"], row["unknown_reason"] = verdict.surface, verdict.reason
