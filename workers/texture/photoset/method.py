"""The `photoset` method: photos in, texture values out."""

from collections.abc import Mapping, Sequence
from functools import partial

from workers.contract import InputFile, Notice, Outcome, Progress, stage
from workers.refusals import CannotAnalyse
from workers.texture.frame.layout import SCALE_BAR_MM
from workers.texture.photoset import faults, pictures
from workers.texture.photoset.reconstruction import Reconstruction, reconstruct
from workers.texture.photoset.spec import FEWEST_PHOTOS, MOST_PHOTOS, PhotosetSettings
from workers.texture.photoset.sweep import PITCH_MM
from workers.texture.surface.analysis import analyse_surface
from workers.texture.surface.height_map import HeightMap

LEAST_MATCHED_PCT = 75
# In mm or as a share of MPD, whichever is larger.
MOST_UNCERTAINTY_MM, MOST_UNCERTAINTY_SHARE = 0.125, 0.06
NOTABLE_SCALE_SD = 0.02
LEAST_SIGNAL = 1.5
# Outside these lie a floor, a table or a picture of pavement, and loose stones or grass.
PAVEMENT_MPD_MM = (0.15, 6.0)


def analyse(files: Sequence[InputFile], settings: PhotosetSettings, progress: Progress) -> Outcome:
    _refuse_count(len(files))
    found = reconstruct(files, stage(progress, 0, 0.9))
    scale = settings.scale_bar_mm / SCALE_BAR_MM
    quality = _quality(found, scale)
    surface = HeightMap(found.relief.heights_mm * scale, PITCH_MM * scale, PITCH_MM * scale)
    outcome = _texture(surface, settings, stage(progress, 0.9, 1))
    outcome.values |= quality
    _refuse_uncertain(outcome.values)
    _refuse_unlike_pavement(outcome.values)
    outcome.notes |= _notes(found, len(files))
    outcome.warnings = [*_notices(found), *outcome.warnings]
    outcome.artefacts |= {
        "orthophoto.jpg": partial(pictures.orthophoto_jpeg, found),
        "pair.npz": partial(pictures.pair_npz, found, surface),
    }
    return outcome


def _refuse_count(count: int) -> None:
    needs = (
        f"A photoset needs {FEWEST_PHOTOS} to {MOST_PHOTOS} photos of one spot, and got {count}."
    )
    if count < FEWEST_PHOTOS:
        remedy = "Take five: one from above the frame, then from its left, right, front and back."
        raise CannotAnalyse("too_few_photos", f"{needs} {remedy}")
    if count > MOST_PHOTOS:
        remedy = "Send each spot's photos as a set of their own, or keep the five sharpest."
        raise CannotAnalyse("too_many_photos", f"{needs} {remedy}")


def _quality(found: Reconstruction, scale: float) -> dict[str, float]:
    matched_pct = 100 * float(found.relief.matched().mean())
    if matched_pct < LEAST_MATCHED_PCT:
        raise CannotAnalyse(
            "poor_match",
            f"Only {matched_pct:.0f}% of the window could be matched between the photos, and "
            f"{LEAST_MATCHED_PCT}% is needed. Let wet pavement dry, shade the window from glare, "
            "tap it so that the phone exposes for the pavement, and take the photos again.",
        )
    return {
        "matched_pct": matched_pct,
        "height_uncertainty_mm": scale * found.relief.uncertainty_mm(),
        "views_used": len(found.views),
    }


def _texture(surface: HeightMap, settings: PhotosetSettings, progress: Progress) -> Outcome:
    try:
        return analyse_surface(surface, settings, progress)
    except CannotAnalyse as refusal:
        # Its other refusals speak of a scanner's units and exposure.
        if refusal.code == "too_many_spikes" and refusal.suggestion:
            raise
        raise _not_pavement("flat" if refusal.code == "flat_surface" else "too rough") from refusal


def _refuse_uncertain(values: Mapping[str, float]) -> None:
    limit_mm = max(MOST_UNCERTAINTY_MM, MOST_UNCERTAINTY_SHARE * values.get("mpd_mm", 0))
    if (uncertainty_mm := values["height_uncertainty_mm"]) > limit_mm:
        raise CannotAnalyse(
            "heights_uncertain",
            f"The heights are uncertain by {uncertainty_mm:.3f} mm, and the limit is "
            f"{limit_mm:.3f} mm. Shade glossy pavement from the sun, take five or more photos "
            "25 cm up and at least 8 cm apart, and send the originals.",
        )


def _refuse_unlike_pavement(values: Mapping[str, float]) -> None:
    """Noise alone gives a flat surface some depth, but no more than the heights' uncertainty."""
    mpd_mm = values.get("mpd_mm", values["sq_mm"])
    is_noise = values["sq_mm"] < LEAST_SIGNAL * values["height_uncertainty_mm"]
    if is_noise or mpd_mm < PAVEMENT_MPD_MM[0]:
        raise _not_pavement("flat")
    if mpd_mm > PAVEMENT_MPD_MM[1]:
        raise _not_pavement("too rough")


def _not_pavement(how: str) -> CannotAnalyse:
    low_mm, high_mm = PAVEMENT_MPD_MM
    return CannotAnalyse(
        faults.NO_PAVEMENT.code,
        f"What the window shows is {how}: photos measure pavement with an MPD of {low_mm:g} to "
        f"{high_mm:g} mm. {faults.NO_PAVEMENT.remedy}",
    )


def _notes(found: Reconstruction, count: int) -> dict[str, str]:
    return {
        "views_used": f"Of {count}; the paper curled by {found.rig.curl_mm:.1f} mm",
        "height_uncertainty_mm": "σ of a 1 mm square, from how far the photos disagree",
    }


def _notices(found: Reconstruction) -> list[Notice]:
    notices = [photo.notice() for photo in found.left_out]
    if found.rig.scale_sd > NOTABLE_SCALE_SD:
        message = (
            f"The phone was hardly tilted, so depths are uncertain by {found.rig.scale_sd:.0%}. "
            "Next time, tilt it to aim at the window from each side."
        )
        notices.append(Notice("little_tilt", message))
    return notices
