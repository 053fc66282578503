"""Texture values of a height map, whatever instrument it came from."""

import math
from functools import partial

from workers.contract import Notice, Outcome, Progress, ignore_progress, stage
from workers.refusals import CannotAnalyse
from workers.texture.surface import parameters, views
from workers.texture.surface.cleaning import CleanSurface, clean
from workers.texture.surface.height_map import HeightMap
from workers.texture.surface.profile_depth import profile_depth
from workers.texture.surface.settings import SurfaceSettings

FLATTEST_SQ_MM = 0.005
ROUGHEST_SQ_MM = 20.0
NOTABLE_HOLES = 0.05
NOTABLE_SPIKES = 0.01
NOTABLE_TILT_DEG = 10.0


def analyse_surface(
    measured: HeightMap, settings: SurfaceSettings, progress: Progress = ignore_progress
) -> Outcome:
    """`measured` is left as it was."""
    surface = clean(measured, settings.spike_factor, stage(progress, 0, 0.7))
    outcome = Outcome(values={}, warnings=_cleaning_notices(surface))
    height_values = _height_values(surface)
    progress(0.75)
    _add_profile_depth(outcome, surface, settings)
    progress(0.95)
    _add_volume_depth(outcome, surface, settings.epsilon_mm)
    _add_sum_entropy(outcome, surface)
    outcome.values |= height_values
    outcome.notes["sq_mm"] = _cleaning_note(surface)
    outcome.artefacts = {
        "surface.json": partial(views.surface_json, surface),
        "surface.png": partial(views.surface_png, surface),
        "heights.npz": partial(views.heights_npz, surface),
    }
    progress(1.0)
    return outcome


def flat_surface() -> CannotAnalyse:
    return CannotAnalyse(
        "flat_surface",
        "The surface is flat, with no texture to measure. Check the unit of the heights, and that "
        "the file holds heights of pavement.",
    )


def _height_values(surface: CleanSurface) -> dict[str, float]:
    sa_mm, variance, third, fourth = parameters.central_moments(surface)
    sq_mm = math.sqrt(variance)
    if sq_mm < FLATTEST_SQ_MM:
        raise flat_surface()
    if sq_mm > ROUGHEST_SQ_MM:
        raise CannotAnalyse(
            "too_rough",
            f"The heights vary by {sq_mm:.0f} mm (RMS), far more than any pavement's texture. "
            "Check their unit and the value that marks a missing point, and crop the scan to "
            "the pavement.",
        )
    shape = {"skewness": third / sq_mm**3, "kurtosis": fourth / sq_mm**4}
    return {"sa_mm": sa_mm, "sq_mm": sq_mm, **shape}


def _add_profile_depth(outcome: Outcome, surface: CleanSurface, settings: SurfaceSettings) -> None:
    depth = profile_depth(surface, settings)
    outcome.warnings += depth.warnings
    if depth.mpd_mm is not None:
        outcome.values |= {"mpd_mm": depth.mpd_mm, "mtd_mm": settings.mtd_mm(depth.mpd_mm)}
        outcome.notes |= {"mpd_mm": depth.note, "mtd_mm": settings.conversion_note()}


def _add_volume_depth(outcome: Outcome, surface: CleanSurface, epsilon_mm: float) -> None:
    peak_mm = parameters.peak_mm(surface)
    if peak_mm > epsilon_mm:
        outcome.values["mtd_volume_mm"] = peak_mm - epsilon_mm
        outcome.notes["mtd_volume_mm"] = (
            f"Mean depth below the highest point less {epsilon_mm:g} mm"
        )
        return
    message = (
        f"No texture depth by volume: the highest point is only {peak_mm:.2f} mm above the mean, "
        f"and the sand level is taken {epsilon_mm:g} mm below it (ε). Use MPD, or a smaller ε."
    )
    outcome.warnings.append(Notice("no_volume_depth", message))


def _add_sum_entropy(outcome: Outcome, surface: CleanSurface) -> None:
    if (f8 := parameters.sum_entropy(surface)) is not None:
        outcome.values["f8"] = f8
        outcome.notes["f8"] = "0.5 mm pitch, 256 levels, distance 1, 90°, natural log"
        return
    message = (
        "No sum entropy (f8): it needs a patch at least 1 mm wide, with lines at most "
        f"{parameters.F8_COARSEST_MM:g} mm apart."
    )
    outcome.warnings.append(Notice("no_sum_entropy", message))


def _cleaning_note(surface: CleanSurface) -> str:
    return (
        f"After filling {surface.hole_share:.1%} holes and {surface.spike_share:.1%} spikes, "
        f"filtering {surface.noise_mm:.3f} mm noise and removing {surface.tilt_deg:.1f}° tilt"
    )


def _cleaning_notices(surface: CleanSurface) -> list[Notice]:
    notices = []
    if surface.hole_share > NOTABLE_HOLES:
        message = f"{surface.hole_share:.0%} of the surface had no reading and was interpolated."
        notices.append(Notice("holes_filled", message))
    if surface.spike_share > NOTABLE_SPIKES:
        message = f"{surface.spike_share:.1%} of the points were spikes and were interpolated."
        notices.append(Notice("spikes_removed", message))
    if surface.tilt_deg > NOTABLE_TILT_DEG:
        excess = 1 / math.cos(math.radians(surface.tilt_deg)) - 1
        message = (
            f"The surface slopes at {surface.tilt_deg:.0f}° to the scanner, which can make depths "
            f"read {excess:.0%} high. Scan square to the pavement."
        )
        notices.append(Notice("tilted", message))
    return notices
