"""What every method that photographs the frame can be told."""

from pydantic import Field

from workers.texture.frame.layout import SCALE_BAR_MM
from workers.texture.surface.settings import SurfaceSettings


class FrameSettings(SurfaceSettings):
    scale_bar_mm: float = Field(
        default=SCALE_BAR_MM,
        ge=160,
        le=300,
        title="Length of the frame's scale bar (mm)",
        description="Measured on the printed sheet. It is 200 mm when printed at 100 %.",
    )
    spike_factor: float = Field(
        default=6,
        ge=1,
        le=100,
        title="Spike factor",
        description="A rise of this many times the spacing counts as a false reading. Photos have "
        "none of a laser's glints, so the default is the one for coarse chipseal.",
    )
