"""The `scan` method: texture depth from a height grid or a point cloud."""

from typing import Literal

from pydantic import Field

from workers.contract import MethodSpec
from workers.texture.surface.settings import SURFACE_QUANTITIES, SurfaceSettings

Unit = Literal["mm", "um", "cm", "m", "in", "nm", "ft"]


class ScanSettings(SurfaceSettings):
    spacing_mm: float | None = Field(
        default=None,
        ge=0.0001,
        le=100,
        title="Spacing between columns (mm)",
        description="For a grid that does not state it. Points carry their own spacing.",
    )
    row_spacing_mm: float | None = Field(
        default=None,
        ge=0.0001,
        le=100,
        title="Spacing between rows (mm)",
        description="Only if it differs from the spacing between columns.",
    )
    unit: Unit | None = Field(
        default=None,
        title="Unit of the heights",
        description="Also the unit of x and y, unless the file names theirs. um is micrometres.",
    )
    xy_unit: Unit | None = Field(
        default=None,
        title="Unit of x and y",
        description="Only if it differs from the unit of the heights.",
    )
    height_scale: float | None = Field(
        default=None,
        gt=0,
        title="Height of one grey level",
        description="For a TIFF of whole numbers: the height of one step, in the unit above.",
    )
    no_data: float | None = Field(
        default=None,
        title="Value that marks a missing point",
        description="If the scanner writes a number, such as 0, where it got no reading.",
    )
    z_direction: Literal["up", "down"] = Field(
        default="up",
        title="Larger values are",
        description="up for heights; down for depths, or distances from the sensor.",
    )


SPEC = MethodSpec(
    name="scan",
    label="Surface scan",
    version="1",
    settings=ScanSettings,
    quantities=SURFACE_QUANTITIES,
    entry="workers.texture.scan.method:analyse",
    recogniser="workers.texture.scan.recognition:recognise",
)
