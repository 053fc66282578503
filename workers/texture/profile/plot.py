"""A profile thinned for drawing, as data for the browser and as a picture."""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from workers.contract import Progress
from workers.formats.json_output import json_of, plain
from workers.texture.mpd import SEGMENT_MM, Floats, Segments
from workers.texture.profile.span import Span
from workers.texture.profile.trace import Trace

MOST_BUCKETS = 2000
DETAIL_COUNT, DETAIL_MM, DETAIL_SAMPLES = 6, 500.0, 3000


@dataclass(frozen=True)
class Plot:
    """Arrays have a row for each height column. Bucket `i` starts `i` steps into the file."""

    names: list[str]
    span: Span
    length_mm: float
    step_mm: float
    lows_mm: Floats
    highs_mm: Floats
    segments: Segments
    details: list[tuple[Floats, Floats]]

    def as_json(self) -> bytes:
        content = {
            "length_m": round(self.length_mm / 1000, 6),
            "analysed_m": [round(mm / 1000, 6) for mm in (self.span.start_mm, self.span.last_mm)],
            "traces": [self._trace(column) for column in range(len(self.names))],
        }
        return json_of(content)

    def _trace(self, column: int) -> dict[str, Any]:
        group, depths_mm = self._grouped_depths(column)
        return {
            "name": self.names[column],
            "envelope": {
                "from_m": 0,
                "step_m": self.step_mm / 1000,
                "min_mm": plain(self.lows_mm[column], 3),
                "max_mm": plain(self.highs_mm[column], 3),
            },
            "depths": {
                "from_m": self.span.start_mm / 1000,
                "step_m": group * SEGMENT_MM / 1000,
                "depth_mm": plain(depths_mm, 3),
            },
            "details": [
                {
                    "from_m": round(float(distance_mm[0]) / 1000, 6),
                    "along_mm": plain(distance_mm - distance_mm[0], 3),
                    "height_mm": plain(heights_mm[column], 3),
                }
                for distance_mm, heights_mm in self.details
            ],
        }

    def _grouped_depths(self, column: int) -> tuple[int, Floats]:
        """How many segments make a group, and the mean of each group's valid ones."""
        segments = self.segments[column]
        group = math.ceil(segments.depth_mm.size / self.lows_mm.shape[1])
        starts = np.arange(0, segments.depth_mm.size, group)
        counts = np.add.reduceat(segments.valid, starts, dtype=float)
        sums_mm = np.add.reduceat(segments.depth_mm * segments.valid, starts)
        return group, sums_mm / np.where(counts, counts, np.nan)

    def as_png(self) -> bytes:
        from matplotlib.figure import Figure  # Slow to import, and most runs draw nothing.

        figure = Figure(figsize=(11, 7.5), layout="constrained")
        whole, depths, detail = figure.subplots(3)
        for column in range(len(self.names)):
            self._draw(column, whole, depths, detail)
        for edge_mm in (self.span.start_mm, self.span.last_mm):
            whole.axvline(edge_mm / 1000, color="0.3", linestyle="--", linewidth=0.8)
        whole.set(title="Profile, analysed between the dashed lines", ylabel="Height (mm)")
        depths.set(title="Depth of valid segments", xlabel="Distance (m)", ylabel="Depth (mm)")
        depths.set(xlim=whole.get_xlim(), ylim=(0, 1.1 * depths.get_ylim()[1]))
        detail.set(title="Detail", xlabel="Distance (mm)", ylabel="Height (mm)")
        for label in depths.legend(depths.patches, self.names).get_texts():
            label.set_parse_math(False)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110)
        return picture.getvalue()

    def _draw(self, column: int, whole: Any, depths: Any, detail: Any) -> None:
        colour = f"C{column}"
        along_m = (np.arange(self.lows_mm.shape[1]) + 0.5) * self.step_mm / 1000
        whole.fill_between(along_m, self.lows_mm[column], self.highs_mm[column], color=colour)
        group, depths_mm = self._grouped_depths(column)
        edges_mm = self.span.start_mm + np.arange(depths_mm.size + 1) * group * SEGMENT_MM
        depths.stairs(depths_mm, edges_mm / 1000, baseline=None, color=colour)
        if self.details:
            distance_mm, heights_mm = self.details[len(self.details) // 2]
            detail.plot(distance_mm, heights_mm[column], color=colour, linewidth=0.8)


def plot_of(
    trace: Trace, span: Span, segments: Segments, names: list[str], progress: Progress
) -> Plot:
    """Thinned now, because the samples are gone by the time that anyone asks for a picture."""
    most_buckets = MOST_BUCKETS // math.ceil(trace.height_count / 2)
    count = min(most_buckets, math.ceil(trace.length_mm / trace.spacing_mm / 2))
    step_mm = trace.length_mm / count
    lows_mm, highs_mm = _envelope(trace, step_mm, count, progress)
    details = _details(trace, span)
    return Plot(names, span, trace.length_mm, step_mm, lows_mm, highs_mm, segments, details)


def _envelope(trace: Trace, step_mm: float, count: int, progress: Progress) -> Floats:
    envelope_mm = np.full((2, trace.height_count, count), np.nan)
    for from_mm in np.arange(0, trace.length_mm, trace.window_mm):
        progress(from_mm / trace.length_mm)
        distance_mm, heights_mm = trace.between(from_mm, from_mm + trace.window_mm)
        edges = np.append(
            np.searchsorted(distance_mm, np.arange(count) * step_mm), len(distance_mm)
        )
        buckets = np.flatnonzero(np.diff(edges))
        for limit_mm, extreme in zip(envelope_mm, (np.fmin, np.fmax), strict=True):
            found_mm = extreme.reduceat(heights_mm, edges[buckets], axis=1)
            limit_mm[:, buckets] = extreme(limit_mm[:, buckets], found_mm)
    return envelope_mm


def _details(trace: Trace, span: Span) -> list[tuple[Floats, Floats]]:
    size = DETAIL_SAMPLES // trace.height_count
    length_mm = min(DETAIL_MM, size * trace.spacing_mm, span.length_mm)
    count = min(DETAIL_COUNT, int(span.length_mm // length_mm))
    starts_mm = np.linspace(span.start_mm, span.last_mm - length_mm, count)
    stretches = (trace.between(start_mm, start_mm + length_mm) for start_mm in starts_mm)
    return [(along[:size].copy(), up[:, :size].copy()) for along, up in stretches if along.size]
