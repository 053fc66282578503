"""A scan as its file gives it: in the file's own units, which it may not name."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workers.contract import InputFile
from workers.refusals import CannotRead

Numbers = NDArray[np.floating]

MAX_GRID_POINTS = 40_000_000
MAX_CLOUD_POINTS = 20_000_000


@dataclass
class Grid:
    """`x_step` is between columns and `y_step` between rows, both in `xy_unit`."""

    heights: Numbers
    x_step: float | None = None
    y_step: float | None = None
    xy_unit: str | None = None
    unit: str | None = None
    # Whole numbers that mean nothing until the height of one step is known.
    in_levels: bool = False
    level_height: float | None = None


@dataclass
class Cloud:
    """`points` has the rows x, y and z."""

    points: Numbers
    xy_unit: str | None = None
    unit: str | None = None

    @property
    def heights(self) -> Numbers:
        return self.points[2]


Scan = Grid | Cloud


def refuse_over(limit: int, count: int, file: InputFile) -> None:
    if count > limit:
        raise CannotRead(
            "scan_too_large",
            f"{file.name} has over {limit:,} points. Crop it, or export it at a wider spacing: "
            "0.1 mm is ample for texture depth.",
        )


def cut_short(file: InputFile, cause: str) -> CannotRead:
    return CannotRead(
        "truncated", f"{file.name} is incomplete or damaged: {cause}. Copy or export it again."
    )


def not_a_scan(file: InputFile, cause: str) -> CannotRead:
    return CannotRead(
        "not_a_scan",
        f"{file.name} is not a surface scan: {cause}. Export the scan as a grid of heights (text "
        "or TIFF) or as x, y, z points (text or PLY).",
    )
