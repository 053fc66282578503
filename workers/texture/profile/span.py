"""The stretch of a profile to analyse: what was asked for, less any reference plates."""

from dataclasses import dataclass

import numpy as np

from workers.texture.mpd import SHORTEST_SEGMENT_MM, Floats
from workers.texture.profile.spec import ProfileSettings
from workers.texture.profile.trace import Trace, too_short

# A stationary profiler marks its ends with plates that stand about 45 mm above the road.
PLATE_HEIGHT_MM = 30.0
PLATE_SEARCH_MM = 300.0
NARROWEST_PLATE_MM = 5.0
CLEARANCE_MM = 2.0


@dataclass(frozen=True)
class Span:
    """`end_mm` is None where the span runs to the last sample, and takes it in."""

    start_mm: float
    end_mm: float | None
    last_mm: float
    # The trims that plates caused, under the names of their settings.
    plate_trims: dict[str, float]
    # With a plate at one end only, the file may have been cut short.
    lacks_a_plate: bool

    @property
    def length_mm(self) -> float:
        return self.last_mm - self.start_mm


def choose_span(name: str, trace: Trace, settings: ProfileSettings, spot: bool) -> Span:
    found = _plate_trims(trace) if spot else {}
    trims = {key: trim for key, trim in found.items() if getattr(settings, key) is None}
    end_mm = trims.get("end_mm", settings.end_mm)
    start_mm = trims.get("start_mm", settings.start_mm or 0.0)
    last_mm = trace.length_mm if end_mm is None else min(end_mm, trace.length_mm)
    untrimmed = settings.start_mm is None and settings.end_mm is None
    span = Span(start_mm, end_mm, last_mm, trims, lacks_a_plate=untrimmed and len(found) == 1)
    if span.length_mm < SHORTEST_SEGMENT_MM:
        raise too_short(name, max(span.length_mm, 0))
    return span


def _plate_trims(trace: Trace) -> dict[str, float]:
    search_mm = min(PLATE_SEARCH_MM, trace.length_mm / 2)
    trims = {}
    if plate := _plate_in(*trace.between(0, search_mm)):
        trims["start_mm"] = round(plate[1] + CLEARANCE_MM, 6)
    if plate := _plate_in(*trace.between(trace.length_mm - search_mm, trace.length_mm)):
        trims["end_mm"] = round(plate[0] - CLEARANCE_MM, 6)
    return trims


def _plate_in(distance_mm: Floats, heights_mm: Floats) -> tuple[float, float] | None:
    """From its first sample to the first beyond it. Its top is often out of the laser's range."""
    seen = ~np.isnan(heights_mm[0])
    distance_mm, line_mm = distance_mm[seen], heights_mm[0, seen]
    if line_mm.size < 2:
        return None
    raised = line_mm > np.median(line_mm) + PLATE_HEIGHT_MM
    has_wall = np.abs(np.diff(line_mm)).max() > PLATE_HEIGHT_MM / 2
    widths_mm = np.diff(distance_mm, append=distance_mm[-1])
    if not has_wall or widths_mm[raised].sum() < NARROWEST_PLATE_MM:
        return None
    first, last = np.flatnonzero(raised)[[0, -1]]
    return float(distance_mm[first]), float(distance_mm[last] + widths_mm[last])
