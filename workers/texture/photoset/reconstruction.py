"""From photos to heights, leaving out each photo that would spoil them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workers.contract import InputFile, Progress
from workers.refusals import CannotAnalyse
from workers.texture.photoset import faults
from workers.texture.photoset.cameras import Rig, fit_cameras
from workers.texture.photoset.faults import Fault, LeftOut
from workers.texture.photoset.likeness import spots_of
from workers.texture.photoset.plates import plate_of
from workers.texture.photoset.refining import Relief, refined
from workers.texture.photoset.spec import FEWEST_PHOTOS
from workers.texture.photoset.sweep import parallax, swept_again, swept_heights
from workers.texture.photoset.views import View, read_views

MOST_MISFIT_MM = 0.12
# Both are distances between cameras, over their height.
SAME_PLACE, LEAST_PARALLAX = 0.03, 0.17
MOST_SCALE_SD = 0.035
# Of the typical photo's agreement with the rest.
LEAST_AGREEMENT = 0.6


@dataclass
class Selection:
    views: list[View] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def leave_out(self, numbers: Sequence[int], fault: Fault) -> None:
        self.left_out += [LeftOut(self.views[number].file, fault) for number in numbers]
        self.views = [view for number, view in enumerate(self.views) if number not in numbers]
        self.require_enough()

    def require_enough(self) -> None:
        if len(self.views) < FEWEST_PHOTOS:
            raise faults.too_few_left(self.left_out, len(self.views))


@dataclass(frozen=True)
class Reconstruction:
    """`rig` has a camera for each of `views`."""

    views: list[View]
    left_out: list[LeftOut]
    rig: Rig
    relief: Relief


def reconstruct(files: Sequence[InputFile], progress: Progress) -> Reconstruction:
    chosen = _selection_of(files)
    _refuse_mixed(chosen.views)
    progress(0.3)
    while True:
        rig = _sound_rig(chosen)
        relief = _relief(chosen.views, rig, progress)
        agreements = relief.agreements()
        if min(agreements) >= LEAST_AGREEMENT * np.median(agreements):
            return Reconstruction(chosen.views, chosen.left_out, rig, relief)
        chosen.leave_out([int(np.argmin(agreements))], faults.DISAGREES)


def _selection_of(files: Sequence[InputFile]) -> Selection:
    read = read_views(files)
    chosen = Selection(
        [photo for photo in read if isinstance(photo, View)],
        [photo for photo in read if isinstance(photo, LeftOut)],
    )
    chosen.require_enough()
    return chosen


def _refuse_mixed(views: Sequence[View]) -> None:
    """Even for one stray photo: only the technician knows which spot was meant."""
    spots = spots_of([view.fingerprint for view in views])
    if len(spots) == len(views):
        raise CannotAnalyse(
            "mixed_spots",
            "No two photos show the same pavement in the window. Leave the frame in one place, on "
            "dry pavement in good light, and take all the photos of a set there.",
        )
    if len(spots) > 1:
        names = "; ".join(", ".join(views[n].file.name for n in spot) for spot in spots)
        raise CannotAnalyse(
            "mixed_spots",
            f"The photos show {len(spots)} different spots ({names}). Send each spot's photos as "
            "a set of their own, and do not move the frame within a set.",
        )


def _sound_rig(chosen: Selection) -> Rig:
    rig = fit_cameras(chosen.views)
    misfits_mm = [camera.misfit_mm for camera in rig.cameras]
    if max(misfits_mm) > MOST_MISFIT_MM:
        chosen.leave_out([int(np.argmax(misfits_mm))], faults.MISFIT)
        return _sound_rig(chosen)
    leans = [camera.lean for camera in rig.cameras]
    _refuse_one_viewpoint(parallax(leans))
    if repeats := [n for n, lean in enumerate(leans) if _is_among(lean, leans[:n])]:
        chosen.leave_out(repeats, faults.REPEATED)
        return _sound_rig(chosen)
    _refuse_unknown_scale(rig)
    return rig


def _is_among(lean: np.ndarray, others: Sequence[np.ndarray]) -> bool:
    return any(math.dist(lean, other) < SAME_PLACE for other in others)


def _refuse_one_viewpoint(widest: float) -> None:
    if widest < LEAST_PARALLAX:
        raise CannotAnalyse(
            faults.REPEATED.code,
            "The photos were all taken from nearly the same place, so they show no depth. "
            + faults.REPEATED.remedy,
        )


def _refuse_unknown_scale(rig: Rig) -> None:
    if rig.scale_sd > MOST_SCALE_SD:
        raise CannotAnalyse(
            "not_tilted",
            "The phone was held at the same angle for every photo, which leaves the scale of the "
            "heights unknown. Tilt it to aim at the window from each side, and take them again.",
        )


def _relief(views: Sequence[View], rig: Rig, progress: Progress) -> Relief:
    plates = [plate_of(view.grey, camera) for view, camera in zip(views, rig.cameras, strict=True)]
    progress(0.4)
    swept_mm = swept_heights(plates)
    progress(0.6)
    first = refined(plates, swept_mm, sliding=True)
    progress(0.8)
    return refined(first.plates, swept_again(first.plates, first.heights_mm))
