"""Levels by segment, corrected for speed in the manner of the CPX method (ISO 11819-2)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workers.acoustics import bands
from workers.acoustics.calibration import Calibration
from workers.acoustics.course import Course
from workers.acoustics.flags import Faults
from workers.acoustics.frames import Frames
from workers.acoustics.spans import Spans
from workers.acoustics.spec import DriveSettings

SEGMENT_S = 1.0
SPOILT_SHARE, CLIPPED_SHARE = 0.2, 2e-4


@dataclass(frozen=True)
class Segments:
    """Levels are NaN where there is none. `corrected_bands` are A-weighted, `bands` are not."""

    edges_s: np.ndarray
    speeds_kmh: np.ndarray
    flags: dict[str, np.ndarray]
    weighted: np.ndarray
    unweighted: np.ndarray
    corrected: np.ndarray
    bands: np.ndarray
    corrected_bands: np.ndarray

    def __len__(self) -> int:
        return len(self.speeds_kmh)


def segments_of(
    frames: Frames,
    faults: Faults,
    course: Course,
    calibration: Calibration,
    settings: DriveSettings,
    edges_s: np.ndarray | None = None,
) -> Segments:
    edges_s = _edges_s(course, settings.segment_m) if edges_s is None else edges_s
    spans = Spans(course.edges_s, edges_s)
    speeds_kmh = 3.6 * spans.mean(course.speeds_m_s)
    flags = _flags(spans, frames, faults, course, speeds_kmh.round() < settings.slowest_kmh)
    if_heard = np.where(spans.mean(faults.silent) > 0.99, np.nan, 0)
    band_power = spans.mean(frames.band_power)
    sound_speeds_kmh = np.where(np.any(list(flags.values()), axis=0), np.nan, speeds_kmh)
    corrected = _corrected_power(band_power, sound_speeds_kmh, settings)
    return Segments(
        edges_s,
        speeds_kmh,
        flags,
        weighted=calibration.level(spans.mean(frames.a_power)) + if_heard,
        unweighted=calibration.level(spans.mean(frames.power)) + if_heard,
        corrected=calibration.level(_in_range(corrected, settings)),
        bands=calibration.level(band_power) + if_heard[:, None],
        corrected_bands=calibration.level(corrected),
    )


def holds_range(band_count: int, settings: DriveSettings) -> bool:
    return bands.between(settings.lowest_band_hz, settings.highest_band_hz).stop <= band_count


def _corrected_power(
    band_power: np.ndarray, speeds_kmh: np.ndarray, settings: DriveSettings
) -> np.ndarray:
    gains = (settings.reference_speed_kmh / speeds_kmh) ** (settings.speed_coefficient / 10)
    return band_power * bands.A_WEIGHTS[: band_power.shape[1]] * gains[:, None]


def _in_range(band_power: np.ndarray, settings: DriveSettings) -> np.ndarray:
    if not holds_range(band_power.shape[1], settings):
        return np.full(len(band_power), np.nan)
    return band_power[:, bands.between(settings.lowest_band_hz, settings.highest_band_hz)].sum(1)


def _flags(
    spans: Spans, frames: Frames, faults: Faults, course: Course, is_slow: np.ndarray
) -> dict[str, np.ndarray]:
    has_no_fix = np.isnan(course.speeds_m_s) & (course.alignment.track is not None)
    return {
        "silent": spans.mean(faults.silent) > SPOILT_SHARE,
        "no_position": spans.mean(has_no_fix) > 0,
        "too_slow": is_slow,
        "clipped": spans.mean(frames.clipped_share) > CLIPPED_SHARE,
        "wind": spans.mean(faults.wind) > SPOILT_SHARE,
        "speech": spans.mean(faults.speech) > SPOILT_SHARE,
    }


def _edges_s(course: Course, segment_m: float) -> np.ndarray:
    """By distance where it is known, and by time elsewhere."""
    known = np.isfinite(course.speeds_m_s)
    turns = [0, *(np.flatnonzero(np.diff(known)) + 1), len(known)]
    edges_s = [course.edges_s[turns]]
    for first, last in pairwise(turns):
        times_s = course.edges_s[first : last + 1]
        along = (
            course.driven_m[first : last + 1] / segment_m if known[first] else times_s / SEGMENT_S
        )
        # What is left over joins the last segment, if it is under half of one.
        marks = along[0] + np.arange(1, along[-1] - along[0] - 0.5)
        edges_s.append(np.interp(marks, along, times_s))
    return np.unique(np.concatenate(edges_s))
