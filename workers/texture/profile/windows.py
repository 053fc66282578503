"""Segments of a profile of any length, worked out a window at a time."""

import numpy as np

from workers.contract import Progress
from workers.texture.mpd import ROUNDING, SEGMENT_MM, Floats, Segments, segments_of
from workers.texture.profile.span import Span
from workers.texture.profile.trace import Trace

# The high-pass filter forgets by a factor of e every 39 mm, so nothing outlasts this margin.
MARGIN_MM = 1500.0


def segments_along(
    trace: Trace, span: Span, spike_factor: float, continuous: bool, progress: Progress
) -> Segments:
    """One row of segments for each height column."""
    window_mm = max(trace.window_mm, MARGIN_MM)
    parts = []
    for from_mm in np.arange(0, span.length_mm, window_mm):
        progress(from_mm / span.length_mm)
        lead_mm = min(from_mm, MARGIN_MM)
        samples = _samples(trace, span, from_mm - lead_mm, from_mm + window_mm + MARGIN_MM)
        segments = segments_of(*samples, trace.spacing_mm, spike_factor, continuous)
        first = round(lead_mm / SEGMENT_MM)
        parts.append(segments[:, first : first + round(window_mm / SEGMENT_MM)])
    return Segments.joined(parts)


def _samples(trace: Trace, span: Span, from_mm: float, to_mm: float) -> tuple[Floats, Floats]:
    """Distances restart at `from_mm`, which is measured from the span's start."""
    origin_mm, last_mm = span.start_mm + from_mm, min(span.start_mm + to_mm, span.last_mm)
    distance_mm, heights_mm = trace.between(origin_mm, last_mm)
    if last_mm == span.end_mm:
        count = np.searchsorted(distance_mm, last_mm - ROUNDING)
        distance_mm, heights_mm = distance_mm[:count], heights_mm[:, :count]
    if not distance_mm.size or distance_mm[-1] < last_mm - 2 * trace.spacing_mm:
        # The window ends in a gap, whose segments must still be counted.
        distance_mm = np.append(distance_mm, last_mm)
        heights_mm = np.pad(heights_mm, ((0, 0), (0, 1)), constant_values=np.nan)
    return np.maximum(distance_mm - origin_mm, 0), heights_mm
