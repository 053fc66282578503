"""From a test's files to a tray: the fused images, and where the stones lie in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from workers.coating.figures import StoneIds, cut_ids
from workers.coating.finding.stones import find_stones
from workers.coating.lighting import Fused, Pixels, fuse
from workers.coating.spec import CoatingSettings, Layout
from workers.contract import InputFile, Notice, Progress, ignore_progress
from workers.formats.photos import read_photo

WORKING_PX = 1600


@dataclass(frozen=True)
class Tray:
    """Everything is at the working size: the photo's own, up to `WORKING_PX` on the longer side."""

    fused: Fused
    # Whole stones are numbered from 1 in reading order, then the cut ones. Loose mix has clumps.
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
    lights = [file for file in files if file.name not in (settings.bare_photo, settings.mask)]
    masks = [file for file in files if file.name == settings.mask]
    mask = read_photo(masks[0], WORKING_PX, grey=True) > 127 if masks else None
    return tray_of([read_photo(file, WORKING_PX) for file in lights], settings.layout, mask)


def read_bare_reference(files: Sequence[InputFile], settings: CoatingSettings) -> Tray | None:
    bare = [file for file in files if file.name == settings.bare_photo]
    masks = [file for file in files if file.name == settings.mask]
    return read_tray(bare + masks, CoatingSettings(mask=settings.mask)) if bare else None


def tray_of(
    frames: Sequence[Pixels], layout: Layout = "auto", mask: NDArray[np.bool_] | None = None
) -> Tray:
    """From frames that are already at the working size."""
    fused = fuse(frames)
    return Tray(fused, *find_stones(fused, layout, mask))
