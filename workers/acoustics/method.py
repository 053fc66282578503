"""The `drive` method: levels and sections with no model, and surfaces with one."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from workers.acoustics import playback, summary, tables
from workers.acoustics.alignment import align
from workers.acoustics.calibration import Calibration, calibration_of
from workers.acoustics.course import Course, course_of
from workers.acoustics.flags import faults_in
from workers.acoustics.frames import Frames, FrameStream
from workers.acoustics.inputs import Inputs, read_inputs
from workers.acoustics.sections.drive import Sections, sections_of
from workers.acoustics.segments import Segments, segments_of
from workers.acoustics.spec import DriveSettings
from workers.contract import Basis, InputFile, Outcome, Progress, stage
from workers.formats.audio.recording import damaged
from workers.learning.model import Model
from workers.refusals import CannotAnalyse

if TYPE_CHECKING:
    from workers.acoustics.classifier.listening import Listener

SILENT_SHARE = 0.99


def analyse(
    files: Sequence[InputFile], settings: DriveSettings, progress: Progress, model: Model | None
) -> Outcome:
    inputs = read_inputs(files, settings)
    recording = inputs.recording
    calibration = calibration_of(recording, inputs.channel, settings, inputs.calibrator)
    listener = listener_of(model, recording.rate_hz, settings.rig) if model else None
    frames = _hear(inputs, listener, stage(progress, 0, 0.85))
    faults = faults_in(frames)
    if faults.silent.mean() > SILENT_SHARE:
        raise _silence(inputs)
    course = course_of(frames, align(recording, frames, inputs.track, settings), settings)
    segments = segments_of(frames, faults, course, calibration, settings)
    progress(0.9)
    sections = sections_of(frames, faults, course.measured_speeds_m_s, recording.rate_hz, settings)
    outcome = _outcome(inputs, frames, course, segments, sections, calibration, settings)
    if listener:
        _add_surfaces(outcome, listener, segments)
    progress(1)
    return outcome


def listener_of(model: Model, rate_hz: int, rig: str) -> "Listener":
    # Imported here, since torch takes seconds to load and only a model needs it.
    from workers.acoustics.classifier.listening import Listener

    return Listener(model, rate_hz, rig)


def _hear(inputs: Inputs, listener: "Listener | None", progress: Progress) -> Frames:
    recording = inputs.recording
    stream, parts, done = FrameStream(recording.rate_hz, recording.full_scale), [], 0
    for block in recording.mono(inputs.channel):
        parts += stream.feed(block)
        if listener:
            listener.feed(block)
        done += len(block)
        progress(done / recording.frames)
    if done < 0.99 * recording.frames - recording.rate_hz or not parts:
        raise damaged(recording.file, "its sound ends early")
    return Frames.joined(parts + stream.finish())


def _silence(inputs: Inputs) -> CannotAnalyse:
    name, has_others = inputs.recording.file.name, inputs.recording.channels > 1
    return CannotAnalyse(
        "silence",
        f"{f'Channel {inputs.channel + 1} of ' if has_others else ''}{name} is silent. Check the "
        f"microphone's cable, power and gain{', or choose another channel' if has_others else ''}.",
    )


def _outcome(
    inputs: Inputs,
    frames: Frames,
    course: Course,
    segments: Segments,
    sections: Sections,
    calibration: Calibration,
    settings: DriveSettings,
) -> Outcome:
    recording, suffix = inputs.recording, calibration.suffix
    rows = tables.segment_rows(segments, course, sections, suffix)
    trace = frames, calibration, course.alignment, settings.offset_s, recording.rate_hz
    artefacts: dict[str, Callable[[], bytes]] = {
        "segments.csv": partial(tables.csv_of, rows),
        "bands.csv": lambda: tables.csv_of(tables.band_rows(segments, suffix)),
        "sections.csv": lambda: tables.csv_of(
            tables.section_rows(sections, segments, course, suffix)
        ),
        "trace.json": partial(playback.trace_json, *trace),
        "scalogram.png": partial(playback.scalogram_png, frames),
        "listening.mp3": partial(playback.listening_mp3, recording, inputs.channel, frames),
    }
    return Outcome(
        values={
            "duration_s": round(float(frames.seconds.sum()), 6),
            **summary.level_values(frames, segments, calibration),
            **summary.extent_values(course, segments, sections),
            **summary.band_values(frames, calibration),
        },
        rows=rows,
        warnings=[
            *recording.notices,
            *calibration.notices,
            *course.alignment.notices,
            *course.notices,
            *summary.notices_of(inputs, segments, settings),
        ],
        notes=summary.notes_of(calibration, settings),
        inferred=summary.inferred_of(inputs, course, calibration, settings),
        artefacts=artefacts,
    )


def _add_surfaces(outcome: Outcome, listener: "Listener", segments: Segments) -> None:
    listener.finish()
    spans_s = list(pairwise(segments.edges_s.tolist()))
    verdicts = listener.verdicts(spans_s, segments.speeds_kmh.tolist())
    for row, verdict in zip(outcome.rows, verdicts, strict=True):
        row["surface"], row["tyre"] = verdict.surface, verdict.tyre or None
        row["confidence"], row["unknown_reason"] = verdict.confidence, verdict.reason or None
    unknown_count = sum(bool(verdict.reason) for verdict in verdicts)
    outcome.values["unknown_pct"] = 100 * unknown_count / len(verdicts)
    outcome.other_bases |= dict.fromkeys(("surface", "unknown_pct"), Basis.INDICATIVE)
