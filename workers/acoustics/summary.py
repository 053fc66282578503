"""What is said of a drive as a whole: its values, notes and warnings."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from workers.acoustics.bands import NOMINAL_HZ
from workers.acoustics.calibration import Calibration
from workers.acoustics.course import Course
from workers.acoustics.frames import Frames
from workers.acoustics.inputs import Inputs
from workers.acoustics.sections.drive import Sections
from workers.acoustics.segments import Segments, holds_range
from workers.acoustics.spec import FLAGS, DriveSettings
from workers.acoustics.tables import level_names
from workers.contract import Notice


def level_values(frames: Frames, segments: Segments, calibration: Calibration) -> dict[str, float]:
    weighted, unweighted, corrected = level_names(calibration.suffix)
    values = {
        weighted: float(calibration.level(frames.mean(frames.a_power))),
        unweighted: float(calibration.level(frames.mean(frames.power))),
    }
    if np.isfinite(segments.corrected).any():
        values[corrected] = float(np.nanmean(segments.corrected))
    return values


def band_values(frames: Frames, calibration: Calibration) -> dict[str, float]:
    levels = zip(NOMINAL_HZ, calibration.level(frames.mean(frames.band_power)), strict=False)
    return {f"band_{hz}_{calibration.suffix}": float(level) for hz, level in levels}


def extent_values(course: Course, segments: Segments, sections: Sections) -> dict[str, float]:
    distance_m = float(course.driven_m[-1])
    return {
        **({"distance_m": distance_m} if np.isfinite(distance_m) else {}),
        "segment_count": len(segments),
        "flagged_count": int(np.any(list(segments.flags.values()), axis=0).sum()),
        "section_count": len(sections.groups),
        "group_count": max(sections.groups),
    }


def notes_of(calibration: Calibration, settings: DriveSettings) -> dict[str, str]:
    weighted, unweighted, corrected = level_names(calibration.suffix)
    correction = (
        f"CPX-style: A-weighted, {settings.lowest_band_hz:g} to {settings.highest_band_hz:g} Hz, "
        f"at {settings.reference_speed_kmh:g} km/h with B = {settings.speed_coefficient:g}"
    )
    return {weighted: calibration.note, unweighted: calibration.note, corrected: correction}


def inferred_of(
    inputs: Inputs, course: Course, calibration: Calibration, settings: DriveSettings
) -> dict[str, Any]:
    start = course.alignment.started_at or settings.start_time or inputs.recording.start
    is_alone = inputs.track is None and inputs.calibrator is None
    found = {
        "recording": None if is_alone else inputs.recording.file.name,
        "channel": None if settings.channel else inputs.channel + 1,
        "pa_per_unit": None if settings.pa_per_unit else calibration.pa_per_unit,
        # Not `start_time`: this includes the offset, so it must not come back as that setting.
        "started_at": start.isoformat() if start else None,
    }
    return {name: value for name, value in found.items() if value is not None}


def notices_of(inputs: Inputs, segments: Segments, settings: DriveSettings) -> Iterator[Notice]:
    recording = inputs.recording
    if recording.channels > 1 and not settings.channel:
        name = settings.microphone(inputs.channel)
        yield Notice(
            "one_channel_used",
            f"{recording.file.name} has {recording.channels} channels. These results are for "
            f"channel {inputs.channel + 1}{f' ({name})' if name else ''}.",
        )
    if np.isfinite(segments.speeds_kmh).any() and not holds_range(
        segments.bands.shape[1], settings
    ):
        yield Notice(
            "rate_too_low",
            f"At {recording.rate_hz:,} samples a second, {recording.file.name} lacks the bands up "
            f"to {settings.highest_band_hz:g} Hz, so it gets no corrected level. Record at 16,000 "
            "or more, or lower the highest band.",
        )
    for flag, raised in segments.flags.items():
        if count := int(raised.sum()):
            share = f"{count:,} of {len(segments):,} segments"
            yield Notice(flag, f"No corrected level for {share}. {FLAGS[flag]}")
