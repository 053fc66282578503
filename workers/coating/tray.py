"""From a test's files to a tray: the fused images, and where the stones lie in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from workers.coating import faults
from workers.coating.camera_movement import is_same_view, refuse_moved
from workers.coating.figures import StoneIds, cut_ids
from workers.coating.finding.masks import Mask
from workers.coating.finding.sheet import Sheet, find_sheet, lighting_of
from workers.coating.finding.stones import Aggregate, find_aggregate, masked_aggregate, numbered
from workers.coating.frames import read_frames, read_mask, roles_of
from workers.coating.lighting import Fused, Pixels, fuse
from workers.coating.spec import CoatingSettings, Layout
from workers.contract import InputFile, Notice, Progress, ignore_progress, stage
from workers.refusals import CannotAnalyse

# Shares of the aggregate's area that could not be parted into single stones.
LOOSE_SHARE, DOUBTFUL_SHARE = 0.35, 0.1


@dataclass(frozen=True)
class Tray:
    """Everything is at the working size: the photo's own, up to 1600 px on the longer side."""

    fused: Fused
    # Whole stones are numbered from 1, from the top down, then the cut ones. Loose mix has clumps.
    stone_ids: StoneIds
    is_loose: bool
    # The sheet's sRGB levels in `fused.photo`, where `illumination` is 1.
    background_rgb: tuple[float, float, float]
    # Rows by columns: the light on the sheet, linear, relative to its median under the stones.
    illumination: NDArray[np.float32]
    warnings: list[Notice] = field(default_factory=list)

    @property
    def cut_ids(self) -> frozenset[int]:
        return frozenset() if self.is_loose else cut_ids(self.stone_ids)


def read_tray(
    files: Sequence[InputFile], settings: CoatingSettings, progress: Progress = ignore_progress
) -> Tray:
    roles = roles_of(files, settings)
    frames = read_frames(roles.lights, stage(progress, 0, 0.5))
    refuse_moved(frames, [file.name for file in roles.lights])
    progress(0.6)
    mask = read_mask(roles.mask, frames[0].shape) if roles.mask else None
    return tray_of(frames, settings.layout, mask, roles.lights[0].name)


def read_bare_reference(files: Sequence[InputFile], settings: CoatingSettings) -> Tray | None:
    """The mask serves the bare photo too, if that shows the same stones in the same places."""
    roles = roles_of(files, settings)
    if roles.bare is None:
        return None
    (frame,) = read_frames([roles.bare])
    mask = None
    if roles.mask and any(is_same_view(frame, *read_frames([each])) for each in roles.lights):
        mask = read_mask(roles.mask, frame.shape)
    return tray_of([frame], "loose", mask, roles.bare.name)


def tray_of(
    frames: Sequence[Pixels],
    layout: Layout = "auto",
    mask: Mask | None = None,
    name: str = "The photo",
) -> Tray:
    """From frames that line up and are already at the working size."""
    fused = fuse(frames)
    sheet = find_sheet(fused.maximum)
    aggregate = _found(name, fused, sheet, layout) if mask is None else masked_aggregate(mask)
    if not aggregate.pieces:
        raise faults.empty_tray(name)
    faults.refuse_blurred(name, fused.maximum, aggregate)
    is_loose = layout == "loose" or (layout == "auto" and aggregate.clumped_share > LOOSE_SHARE)
    if is_loose and layout == "auto" and sheet and mask is None:
        faults.refuse_other_than_mix(name, fused.maximum, sheet, aggregate)
    stone_ids = numbered(aggregate.grains if is_loose else aggregate.stones, aggregate.frame)
    lighting = lighting_of(fused.photo, sheet, aggregate.mask)
    warnings = _loose_notices(layout) if is_loose else _stone_notices(name, aggregate)
    if mask is None:
        warnings += _sheet_notices(sheet, aggregate)
    return Tray(fused, stone_ids, is_loose, *lighting, warnings)


def _found(name: str, fused: Fused, sheet: Sheet | None, layout: Layout) -> Aggregate:
    """Mix that fills the photo looks like any pavement, so it is taken only on the user's word."""
    photo = fused.maximum
    if sheet is None or sheet.share < faults.LEAST_SHEET_SHARE:
        if layout == "loose":
            return masked_aggregate(np.ones(photo.shape[:2], np.bool_))
        raise faults.not_a_tray(name)
    aggregate = find_aggregate(photo, sheet, fused.frame_count)
    faults.refuse_other_than_tray(name, photo, sheet, aggregate, may_run_off=layout == "loose")
    return aggregate


def _sheet_notices(sheet: Sheet | None, aggregate: Aggregate) -> list[Notice]:
    if sheet is None or aggregate.mask.all():
        return [Notice("no_background", "No plain background shows, so the whole photo is mix.")]
    message = (
        "The background is as dark as bitumen, so outlines are uncertain and shadows may read as "
        "coating. Check the overlay. A blue or green sheet is best."
    )
    return [Notice("dark_background", message)] if sheet.is_dark else []


def _loose_notices(layout: Layout) -> list[Notice]:
    message = (
        "The stones lie in clumps, so coverage is by area and they are not counted. For results "
        "stone by stone, spread them apart."
    )
    return [Notice("loose_mix", message, {"layout": "stones"})] if layout == "auto" else []


def _stone_notices(name: str, aggregate: Aggregate) -> list[Notice]:
    cut = sum(stone.is_cut for stone in aggregate.stones)
    if cut == len(aggregate.stones):
        raise CannotAnalyse(
            "no_whole_stone",
            f"Every stone in {name} is cut by the edge of the photo. Step back and take it again.",
        )
    notices = []
    if cut:
        message = f"Stones cut by the edge of the photo are shown hatched and left out: {cut}."
        notices.append(Notice("cut_stones", message))
    if aggregate.clumped_share > DOUBTFUL_SHARE:
        message = (
            "Some stones lie too close to be parted, so the count is low. Coverage is by area and "
            "is not affected. Split them in the review, or spread them apart."
        )
        notices.append(Notice("touching_stones", message, {"layout": "loose"}))
    return notices
