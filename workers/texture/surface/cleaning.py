"""From heights as measured to a level surface with no holes, spikes or noise."""

from dataclasses import dataclass

import numpy as np

from workers.contract import Progress
from workers.refusals import CannotAnalyse
from workers.texture.mpd import CHIPSEAL_SPIKE_FACTOR, COARSEST_SPACING_MM, MOST_SPIKES
from workers.texture.surface.bilateral import noise_mm_of, remove_noise
from workers.texture.surface.height_map import Flags, HeightMap, sample_of
from workers.texture.surface.holes import fill_holes, outline_of
from workers.texture.surface.plane import remove_plane
from workers.texture.surface.spikes import remove_spikes, remove_strays

MOST_HOLES = 0.25
FEWEST_LINES = 3
SHORTEST_PATCH_MM = 10.0
STEEPEST_TILT_DEG = 30.0
CLOSEST_LINES_MM, FARTHEST_LINES_MM = 1e-4, 1e3
FARTHEST_MM = 1e9


@dataclass(frozen=True)
class CleanSurface:
    """Every cell of `map` has a height, but only those `inside` the outline are pavement."""

    map: HeightMap
    inside: Flags
    holes: Flags
    spike_share: float
    noise_mm: float
    tilt_deg: float

    @property
    def hole_share(self) -> float:
        return np.count_nonzero(self.holes) / np.count_nonzero(self.inside)


def clean(measured: HeightMap, spike_factor: float, progress: Progress) -> CleanSurface:
    measured = _trimmed(measured)
    _refuse_unfit_grid(measured)
    turned = measured.row_spacing_mm < measured.spacing_mm
    lines = _working_copy(measured.transposed() if turned else measured)
    known = ~np.isnan(lines.heights_mm)
    inside = outline_of(known)
    _refuse_holes(known, inside)
    noise_mm = noise_mm_of(lines.heights_mm)
    progress(0.1)
    tilt_deg = _despike_and_level(lines, spike_factor, noise_mm)
    spike_share = float(np.isnan(lines.heights_mm)[known].mean())
    if spike_share > MOST_SPIKES:
        raise too_many_spikes(f"{spike_share:.0%} of the points are spikes", spike_factor)
    progress(0.5)
    fill_holes(lines.heights_mm)
    progress(0.6)
    remove_noise(lines, noise_mm)
    progress(0.9)
    remove_plane(lines, inside)
    holes = inside & ~known
    if turned:
        lines, inside, holes = lines.transposed(), inside.T, holes.T
    return CleanSurface(lines, inside, holes, spike_share, noise_mm, tilt_deg)


def too_many_spikes(cause: str, spike_factor: float) -> CannotAnalyse:
    can_rise = spike_factor < CHIPSEAL_SPIKE_FACTOR
    remedy = "Coarse chipseal and sawn grooves need a spike factor of 6. Otherwise, c"
    return CannotAnalyse(
        "too_many_spikes",
        f"{cause}, and the limit is {MOST_SPIKES:.0%}. {remedy if can_rise else 'C'}heck the unit "
        "and spacing, or scan again with the surface dry and shaded.",
        {"spike_factor": CHIPSEAL_SPIKE_FACTOR} if can_rise else None,
    )


def _despike_and_level(lines: HeightMap, spike_factor: float, noise_mm: float) -> float:
    """Spikes would tip the plane, and tilt hides strays, so those are sought twice."""
    remove_strays(lines.heights_mm, spike_factor)
    remove_spikes(lines, spike_factor, noise_mm)
    tilt_deg = remove_plane(lines, ~np.isnan(lines.heights_mm))
    if tilt_deg > STEEPEST_TILT_DEG:
        raise CannotAnalyse(
            "too_steep",
            f"The surface slopes at {tilt_deg:.0f}°, and the limit is {STEEPEST_TILT_DEG:.0f}°. "
            "Check the unit and spacing, or scan again square to the pavement.",
        )
    remove_strays(lines.heights_mm, spike_factor)
    return tilt_deg


def _trimmed(surface: HeightMap) -> HeightMap:
    known = np.isfinite(surface.heights_mm)
    rows, columns = np.flatnonzero(known.any(axis=1)), np.flatnonzero(known.any(axis=0))
    if not rows.size:
        raise no_heights()
    return surface.with_heights(
        surface.heights_mm[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    )


def no_heights() -> CannotAnalyse:
    return CannotAnalyse(
        "no_heights", "Every point is missing. Check that the surface was in range, and scan again."
    )


def _working_copy(surface: HeightMap) -> HeightMap:
    """Single precision is ample once the datum is taken off, and halves time and memory."""
    sample = sample_of(surface.heights_mm)
    if not sample.size:
        raise no_heights()
    heights_mm = np.empty(surface.heights_mm.shape, dtype=np.float32)
    with np.errstate(over="ignore"):
        np.subtract(surface.heights_mm, np.median(sample), out=heights_mm)
    heights_mm[(heights_mm > FARTHEST_MM) | (heights_mm < -FARTHEST_MM)] = np.nan
    return surface.with_heights(heights_mm)


def _refuse_unfit_grid(surface: HeightMap) -> None:
    for spacing_mm in (surface.spacing_mm, surface.row_spacing_mm):
        if not CLOSEST_LINES_MM <= spacing_mm <= FARTHEST_LINES_MM:
            raise CannotAnalyse(
                "bad_spacing",
                f"A spacing of {spacing_mm:.3g} mm is not that of a texture scan. Check the unit "
                "and spacing.",
            )
    rows, columns = surface.heights_mm.shape
    length_mm, width_mm = surface.x_mm[-1], surface.y_mm[-1]
    if min(rows, columns) < FEWEST_LINES or max(length_mm, width_mm) < SHORTEST_PATCH_MM:
        raise CannotAnalyse(
            "too_small",
            f"The surface is only {length_mm:.3g} × {width_mm:.3g} mm ({columns} × {rows} points). "
            "Check the unit and spacing, or scan a patch at least 100 mm long. A single line goes "
            "to the laser profile method.",
        )
    finest_mm = min(surface.spacing_mm, surface.row_spacing_mm)
    if finest_mm > COARSEST_SPACING_MM:
        raise CannotAnalyse(
            "too_coarse",
            f"The points are {finest_mm:.3g} mm apart, and texture depth needs 1 mm or less in one "
            "direction. Check the unit and spacing, or export the scan at full resolution.",
        )


def _refuse_holes(known: Flags, inside: Flags) -> None:
    share = 1 - np.count_nonzero(known) / np.count_nonzero(inside)
    if share > MOST_HOLES:
        raise CannotAnalyse(
            "too_many_dropouts",
            f"{share:.0%} of the surface has no reading, and the limit is {MOST_HOLES:.0%}. "
            "Scan again with the surface dry and shaded, or with a longer exposure.",
        )
