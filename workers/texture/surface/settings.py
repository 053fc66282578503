"""What every method that ends in a height map can be told, and what it reports."""

from typing import Literal

from pydantic import Field

from workers.texture import quantities
from workers.texture.conversion import ConversionSettings

Directions = Literal["auto", "x", "y", "both"]

SURFACE_QUANTITIES = (
    quantities.MPD,
    quantities.MTD,
    quantities.MTD_VOLUME,
    quantities.F8,
    quantities.SA,
    quantities.SQ,
    quantities.SKEWNESS,
    quantities.KURTOSIS,
)


class SurfaceSettings(ConversionSettings):
    spike_factor: float = Field(
        default=3,
        ge=1,
        le=100,
        title="Spike factor",
        description="A rise of this many times the spacing counts as a false reading. "
        "ISO 13473-1 uses 3; coarse chipseal needs 6.",
    )
    epsilon_mm: float = Field(
        default=0.8,
        ge=0,
        le=10,
        title="Sand level below the highest point, ε (mm)",
        description="Texture depth by volume is the mean depth below this level.",
    )
    mpd_along: Directions = Field(
        default="auto",
        title="Direction of MPD",
        description="auto takes the finer spacing; with equal spacings, x, or across any grooves.",
    )
