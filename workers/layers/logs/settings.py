"""What a log may leave open. Whatever is not given is read from the file or inferred."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field, field_validator

from workers.contract import Settings

NOT_USED = "none"

AccelUnit = Literal[
    "g", "m/s2", "mg", "counts_2g", "counts_4g", "counts_8g", "counts_16g", "ft/s2"
]  # fmt: skip
GyroUnit = Literal[
    "deg/s", "rad/s", "mdeg/s", "counts_250", "counts_500", "counts_1000", "counts_2000"
]
_SPELLINGS = {"m/s²": "m/s2", "m/s^2": "m/s2", "°/s": "deg/s", "dps": "deg/s"}


def _column(title: str, description: str = "Its heading or number.") -> Any:
    return Field(default=None, max_length=400, title=title, description=description)


class LogSettings(Settings):
    pitch_axis: Literal["x", "y", "z"] | None = Field(
        default=None,
        title="Pitch axis",
        description="The sensor's axis that lies along the axles. With x, y points forward; with "
        "y, x does.",
    )
    mounted_backwards: bool | None = Field(
        default=None,
        title="Sensor mounted backwards",
        description="Set this if every step up is reported as a step down.",
    )
    accel_unit: AccelUnit | None = Field(
        default=None, title="Accelerometer unit", description="Raw counts go by their range."
    )
    gyro_unit: GyroUnit | None = Field(
        default=None, title="Gyroscope unit", description="Raw counts go by their range in °/s."
    )
    tof_unit: Literal["mm", "cm", "m", "in"] | None = Field(
        default=None, title="Distance sensor unit"
    )
    speed_unit: Literal["m/s", "km/h", "mph", "knots", "mm/s"] | None = Field(
        default=None, title="Unit of the speed column"
    )
    speed_m_s: float | None = Field(
        default=None,
        ge=0.02,
        le=15,
        title="Driving speed (m/s)",
        description="For a robot that holds one speed and does not log its wheels.",
    )
    rate_hz: float | None = Field(
        default=None,
        ge=10,
        le=10_000,
        title="Sampling rate (Hz)",
        description="For a log with no column of times.",
    )
    time_column: str | None = _column("Time column")
    accel_columns: str | None = _column(
        "Accelerometer columns", "Headings or numbers of x, y and z, with commas between."
    )
    gyro_columns: str | None = _column(
        "Gyroscope columns", "Headings or numbers of x, y and z, with commas between."
    )
    tof_column: str | None = _column("Distance sensor column", "Its heading or number, or none.")
    speed_column: str | None = _column(
        "Speed column", "Its heading or number, those of both wheels, or none."
    )
    label_column: str | None = _column("Label column", "Its heading or number, or none.")
    position_columns: str | None = _column(
        "GPS columns", "Headings or numbers of latitude and longitude, or none."
    )
    start_time: datetime | None = Field(
        default=None,
        title="Start of the log",
        description="To match a separate track, if the log's own clock is missing or wrong.",
    )
    utc_offset_h: float | None = Field(
        default=None, ge=-12, le=14, title="Logger's clock ahead of UTC (hours)"
    )
    date_order: Literal["day_first", "month_first"] | None = Field(
        default=None, title="Order of day and month"
    )

    @field_validator("pitch_axis", "accel_unit", "gyro_unit", "tof_unit", mode="before")
    @classmethod
    def _as_spelt_here(cls, given: Any) -> Any:
        return _SPELLINGS.get(given.lower(), given.lower()) if isinstance(given, str) else given
