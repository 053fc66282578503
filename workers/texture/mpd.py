"""Mean profile depth, following the method of ISO 13473-1:2019.

Heights run along the last axis, so one call takes a single trace or every line of a height map.
NaN is a drop-out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, sosfiltfilt

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

SEGMENT_MM = 100.0
SHORTEST_SEGMENT_MM = 90.0
HIGH_PASS_MM = 174.2
LOW_PASS_MM = 2.40
MOST_DROPOUTS = 0.10
MOST_SPIKES = 0.05
CHIPSEAL_SPIKE_FACTOR = 6
LEAST_VALID_SHARE = 0.5
# The standard asks for 1 mm. The slack admits instruments with a nominal 1 mm pitch.
COARSEST_SPACING_MM = 1.05
# Keeps a value that lies exactly on a limit on the same side of it, whatever unit it came in.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Segments:
    """One entry per 100 mm segment, along the last axis."""

    depth_mm: Floats
    dropout_share: Floats
    spike_share: Floats

    @classmethod
    def joined(cls, parts: Sequence["Segments"]) -> "Segments":
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(p, name) for p in parts], axis=-1) for name in names))

    def __getitem__(self, index: Any) -> "Segments":
        return Segments(*(getattr(self, field.name)[index] for field in fields(self)))

    @property
    def too_many_dropouts(self) -> Flags:
        return self.dropout_share > MOST_DROPOUTS + ROUNDING

    @property
    def too_many_spikes(self) -> Flags:
        return self.spike_share > MOST_SPIKES + ROUNDING

    @property
    def valid(self) -> Flags:
        return ~(self.too_many_dropouts | self.too_many_spikes)

    @property
    def valid_share(self) -> float:
        return float(self.valid.mean()) if self.depth_mm.size else 0.0

    @property
    def mpd_mm(self) -> float | None:
        """None where under half of the segments are valid."""
        if self.valid_share < LEAST_VALID_SHARE:
            return None
        return float(self.depth_mm[self.valid].mean())

    @property
    def standard_error_mm(self) -> float | None:
        depths_mm = self.depth_mm[self.valid]
        if self.mpd_mm is None or depths_mm.size < 2:
            return None
        return float(depths_mm.std(ddof=1) / np.sqrt(depths_mm.size))


def segments_of_lines(
    heights_mm: Floats, spacing_mm: float, spike_factor: float = 3, continuous: bool = False
) -> Segments:
    """For evenly spaced heights. Lines under 90 mm long give no segments."""
    distance_mm = np.arange(heights_mm.shape[-1], dtype=np.float64) * spacing_mm
    return segments_of(distance_mm, heights_mm, spacing_mm, spike_factor, continuous)


def segments_of(
    distance_mm: Floats,
    heights_mm: Floats,
    spacing_mm: float,
    spike_factor: float = 3,
    continuous: bool = False,
) -> Segments:
    """`distance_mm` ascends from 0, where the first segment starts. `spacing_mm` is its pitch."""
    bin_mm = bin_width_mm(spacing_mm)
    bins = _bin_numbers(distance_mm, bin_mm, keep_origin=spacing_mm == bin_mm)
    if not bins.size or bins[-1] * bin_mm < SHORTEST_SEGMENT_MM:
        return Segments(*np.empty((3, *heights_mm.shape[:-1], 0)))
    dropouts = np.isnan(heights_mm)
    binned, empty = _average_bins(fill_gaps(heights_mm, dropouts, distance_mm), bins)
    spikes = find_spikes(binned, spike_factor * bin_mm)
    filtered = apply_filters(fill_gaps(binned, spikes), bin_mm, continuous)
    first_bin = min(bins[0], 1)
    edges = _segment_edges(first_bin, bins[-1], bin_mm)
    empty_share = _shares(empty, edges)
    dropout_share = _shares(dropouts, np.searchsorted(bins, edges + first_bin))
    return Segments(
        _depths(filtered, edges, level=not continuous),
        empty_share + (1 - empty_share) * dropout_share,
        _shares(spikes, edges),
    )


def bin_width_mm(spacing_mm: float) -> float:
    return 0.5 if spacing_mm <= 0.5 + ROUNDING else 1.0


def fill_gaps(heights_mm: Floats, gaps: Flags, distance_mm: Floats | None = None) -> Floats:
    """Interpolates linearly and holds the end values. A line with no height at all becomes 0."""
    if not gaps.any():
        return heights_mm
    length = heights_mm.shape[-1]
    along = np.arange(length, dtype=float) if distance_mm is None else distance_mm
    filled = np.array(heights_mm, dtype=float, order="C")
    for line, gap in zip(filled.reshape(-1, length), gaps.reshape(-1, length), strict=True):
        if gap.all():
            line[:] = 0
        elif gap.any():
            line[gap] = np.interp(along[gap], along[~gap], line[~gap])
    return filled


def find_spikes(heights_mm: Floats, least_step_mm: float) -> Flags:
    steep = np.abs(np.diff(heights_mm)) >= least_step_mm - ROUNDING
    spikes = np.zeros(heights_mm.shape, dtype=bool)
    spikes[..., 1:] = steep
    spikes[..., :-1] |= steep
    return spikes


def apply_filters(heights_mm: Floats, bin_mm: float, continuous: bool) -> Floats:
    if continuous:
        heights_mm = sosfiltfilt(_butterworth(HIGH_PASS_MM, bin_mm, high=True), heights_mm)
    return sosfiltfilt(_butterworth(LOW_PASS_MM, bin_mm, high=False), heights_mm)


@cache
def _butterworth(wavelength_mm: float, bin_mm: float, high: bool) -> Floats:
    return butter(2, 2 * bin_mm / wavelength_mm, "highpass" if high else "lowpass", output="sos")


def _bin_numbers(distance_mm: Floats, bin_mm: float, keep_origin: bool) -> Indices:
    """A sample at 0 joins the first bin, unless the samples are the bins already."""
    bins = np.ceil(distance_mm / bin_mm - ROUNDING).astype(np.intp)
    return bins if keep_origin else np.maximum(bins, 1)


def _average_bins(heights_mm: Floats, bins: Indices) -> tuple[Floats, Flags]:
    """Also flags the bins that no sample fell in, which are interpolated."""
    counts = np.bincount(bins)[min(bins[0], 1) :]
    empty = counts == 0
    if counts.size == bins.size and not empty.any():
        return heights_mm, empty
    used = counts[~empty]
    means = np.zeros((*heights_mm.shape[:-1], counts.size))
    means[..., ~empty] = np.add.reduceat(heights_mm, used.cumsum() - used, axis=-1) / used
    return fill_gaps(means, np.broadcast_to(empty, means.shape)), empty


def _segment_edges(first_bin: int, last_bin: int, bin_mm: float) -> Indices:
    """Segments are closed on the right, and a last one under 90 % full is left out."""
    count = (last_bin * bin_mm + SEGMENT_MM - SHORTEST_SEGMENT_MM) // SEGMENT_MM
    last_bins = np.arange(1, int(count) + 1) * round(SEGMENT_MM / bin_mm)
    return np.append(0, np.minimum(last_bins, last_bin) + 1 - first_bin)


def _shares(flags: Flags, edges: Indices) -> Floats:
    """The share flagged between each pair of edges, and 0 between equal ones."""
    sizes = np.diff(edges)
    shares = np.zeros((*flags.shape[:-1], sizes.size))
    if flags.any():
        used = sizes > 0
        counts = np.add.reduceat(flags[..., : edges[-1]], edges[:-1][used], axis=-1, dtype=np.intp)
        shares[..., used] = counts / sizes[used]
    return shares


def _depths(heights_mm: Floats, edges: Indices, level: bool) -> Floats:
    """Only the first and last segments can differ in size, so the rest go as one matrix."""
    count = edges.size - 1
    cuts = sorted({0, 1, count - 1, count})
    groups = (
        heights_mm[..., edges[start] : edges[end]].reshape(*heights_mm.shape[:-1], end - start, -1)
        for start, end in pairwise(cuts)
    )
    return np.concatenate([_depth(levelled(g) if level else g) for g in groups], axis=-1)


def levelled(segments_mm: Floats) -> Floats:
    along = np.arange(segments_mm.shape[-1]) - (segments_mm.shape[-1] - 1) / 2
    slopes = np.einsum("...i,i", segments_mm, along) / np.square(along).sum()
    return segments_mm - slopes[..., None] * along


def _depth(segments_mm: Floats) -> Floats:
    half = segments_mm.shape[-1] // 2
    peaks_mm = segments_mm[..., :half].max(axis=-1) + segments_mm[..., half:].max(axis=-1)
    return peaks_mm / 2 - segments_mm.mean(axis=-1)
