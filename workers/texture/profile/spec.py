"""Mean profile depth from a laser profile."""

from typing import Literal, Self

from pydantic import Field, model_validator

from workers.contract import MethodSpec
from workers.texture.conversion import ConversionSettings
from workers.texture.quantities import MPD, MTD


class ProfileSettings(ConversionSettings):
    reporting_length_m: float = Field(
        default=10,
        ge=0.1,
        le=10_000,
        title="Reporting length (m)",
        description="One result is given for each such length of the run.",
    )
    spike_factor: float = Field(
        default=3,
        ge=1,
        le=100,
        title="Spike factor",
        description="A step this many times the sample spacing is a spike. "
        "3 is standard; coarse chipseal needs 6.",
    )
    mode: Literal["spot", "continuous"] | None = Field(
        default=None,
        title="Kind of measurement",
        description="Spot levels each 100 mm segment; continuous filters out the vehicle's "
        "movement. Left empty, it follows from the instrument and the run's length.",
    )
    start_mm: float | None = Field(
        default=None,
        ge=0,
        title="Start at (mm)",
        description="Leaves out the run before this distance from the file's first sample.",
    )
    end_mm: float | None = Field(
        default=None,
        gt=0,
        title="End at (mm)",
        description="Leaves out the run from this distance on.",
    )
    distance_column: str | None = Field(
        default=None,
        title="Distance column",
        description="Its heading, or its number counting from 1. Usually found unaided.",
    )
    height_columns: str | None = Field(
        default=None,
        title="Height columns",
        description="Headings or numbers, with commas between: one for each wheel path.",
    )
    distance_unit: Literal["mm", "cm", "m", "km", "in", "ft", "mi"] | None = Field(
        default=None, title="Unit of distance", description="Needed if the file does not say."
    )
    height_unit: Literal["um", "mm", "cm", "m", "mil", "in", "ft"] | None = Field(
        default=None, title="Unit of height", description="Needed if the file does not say."
    )
    spacing_mm: float | None = Field(
        default=None,
        ge=0.001,
        title="Sample spacing (mm)",
        description="For a file of heights alone. It replaces any distance column.",
    )
    upside_down: bool = Field(
        default=False,
        title="Heights grow downwards",
        description="For a file that gives the range from the laser, so that peaks are low values.",
    )
    sheet: str | None = Field(
        default=None, title="Sheet", description="Of a workbook. Left empty, the first with data."
    )
    dropout_value: float | None = Field(
        default=None,
        title="Drop-out value",
        description="What the laser writes when it has no reading. "
        "Empty cells, NaN and values such as -9999 are recognised anyway.",
    )

    @model_validator(mode="after")
    def _trim_is_in_order(self) -> Self:
        if self.end_mm is not None and self.end_mm <= (self.start_mm or 0):
            raise ValueError("end_mm must be beyond start_mm")
        return self


SPEC = MethodSpec(
    name="profile",
    label="Laser profile",
    version="1",
    settings=ProfileSettings,
    quantities=(MPD, MTD),
    entry="workers.texture.profile.method:analyse",
    recogniser="workers.texture.profile.recognition:recognise",
)
