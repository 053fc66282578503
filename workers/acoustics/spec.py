"""The `drive` method: a recording of tyre noise, with its GPS track if there is one."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from workers.acoustics.classifier.spec import LEARNER
from workers.contract import MethodSpec, Quantity, Settings

NOISE = "Noise"
UNCONFIRMED = "The default is not confirmed against ISO 11819-2."
LEAST_PA_PER_UNIT, MOST_PA_PER_UNIT = 1e-9, 1e6

CPX = Quantity("cpx_db", "Tyre noise, CPX-style", "Noise", "dB(A)", 1, family=NOISE)
CPX_DBFS = Quantity(
    "cpx_dbfs", "Tyre noise, uncalibrated", "Noise (uncalibrated)", "dBFS(A)", 1, family=NOISE
)
LAEQ = Quantity("laeq_db", "A-weighted level, as driven", "LAeq", "dB(A)", 1, family=NOISE)
LZEQ = Quantity("lzeq_db", "Unweighted level, as driven", "LZeq", "dB", 1, family=NOISE)
LAEQ_DBFS = Quantity(
    "laeq_dbfs", "A-weighted level, uncalibrated", "LAeq (uncalibrated)", "dBFS(A)", 1, family=NOISE
)
LEVEL_DBFS = Quantity(
    "level_dbfs", "Unweighted level, uncalibrated", "Level", "dBFS", 1, family=NOISE
)

FLAGS = {
    "silent": "There is no sound.",
    "no_position": "The track has no fix here.",
    "too_slow": "The vehicle was too slow for the speed correction.",
    "clipped": "The recording is overloaded. Lower the recorder's gain.",
    "wind": "Wind buffets the microphone. Check its windscreen.",
    "speech": "Someone is speaking.",
}


def _factors(text: str) -> str:
    """Commas are left out, since they could be separators or decimal marks."""
    numbers = text.split()
    if not all(re.fullmatch(r"\d*\.?\d+(e[-+]?\d+)?", number) for number in numbers):
        raise ValueError("give numbers with decimal points and spaces between, as in 50.1 49.7")
    if not all(LEAST_PA_PER_UNIT <= float(number) <= MOST_PA_PER_UNIT for number in numbers):
        raise ValueError(f"each must be above 0 and at most {MOST_PA_PER_UNIT:,.0f}")
    return text


class RigSettings(Settings):
    vehicle: str = Field(default="", max_length=200, title="Vehicle")
    tyre: str = Field(default="", max_length=200, title="Tyre")
    microphones: str = Field(
        default="",
        max_length=1000,
        title="Microphones",
        description="One for each channel, with commas between: front wheel, rear wheel.",
    )
    pa_per_unit: float | None = Field(
        default=None,
        ge=LEAST_PA_PER_UNIT,
        le=MOST_PA_PER_UNIT,
        title="Pascals at full scale",
        description="With no calibration, levels are in dBFS.",
    )
    pa_per_unit_by_channel: Annotated[str, AfterValidator(_factors)] = Field(
        default="",
        max_length=1000,
        title="Pascals at full scale, by channel",
        description="Where the channels differ, with spaces between: 50.1 49.7.",
    )
    sensitivity_mv_pa: float | None = Field(
        default=None, ge=1e-3, le=1e5, title="Microphone sensitivity (mV/Pa)"
    )
    full_scale_v: float | None = Field(
        default=None,
        ge=1e-4,
        le=100,
        title="Recorder's full scale (V, peak)",
        description="At the gain used. Needed with a sensitivity, unless the file is in volts.",
    )

    def microphone(self, channel: int) -> str:
        """`channel` counts from 0."""
        names = self.microphones.split(",")
        return names[channel].strip() if channel < len(names) else ""


class DriveSettings(RigSettings):
    rig: str = Field(
        default="",
        max_length=255,
        title="Rig's identity",
        description="A model gives no class to a drive of a rig that it did not learn from.",
    )
    channel: int | None = Field(
        default=None,
        ge=1,
        title="Channel",
        description="Counted from 1. Left empty, it is the first that holds sound.",
    )
    calibrator_db: float | None = Field(
        default=None,
        ge=60,
        le=160,
        title="Calibrator's level (dB)",
        description="Usually 94 or 114. Send the recording of its tone with the drive.",
    )
    start_time: datetime | None = Field(
        default=None,
        title="Start of the recording",
        description="In place of the file's own time stamp, as in 2026-06-02T09:30:00+02:00.",
    )
    utc_offset_h: float | None = Field(
        default=None, ge=-12, le=14, title="Recorder's time zone (hours ahead of UTC)"
    )
    offset_s: float = Field(
        default=0,
        ge=-1e9,
        le=1e9,
        title="Offset (s)",
        description="Added to the recording's time to give the track's.",
    )
    start_chainage_m: float | None = Field(
        default=None, ge=-1e7, le=1e7, title="Start chainage (m)", description="With no track."
    )
    end_chainage_m: float | None = Field(
        default=None, ge=-1e7, le=1e7, title="End chainage (m)", description="With no track."
    )
    speed_kmh: float | None = Field(
        default=None,
        ge=1,
        le=250,
        title="Steady speed (km/h)",
        description="With no track and no end chainage.",
    )
    segment_m: float = Field(default=20, ge=5, le=1000, title="Segment length (m)")
    reference_speed_kmh: float = Field(
        default=80,
        ge=10,
        le=200,
        title="Reference speed (km/h)",
        description=f"50, 80 or 110 is usual. {UNCONFIRMED}",
    )
    speed_coefficient: float = Field(
        default=30,
        ge=0,
        le=60,
        title="Speed coefficient B",
        description=f"Levels are corrected by −B·log10(speed / reference). {UNCONFIRMED}",
    )
    lowest_band_hz: float = Field(
        default=315, ge=100, le=1000, title="Lowest band (Hz)", description=UNCONFIRMED
    )
    highest_band_hz: float = Field(
        default=5000, ge=1000, le=20_000, title="Highest band (Hz)", description=UNCONFIRMED
    )
    slowest_kmh: float = Field(
        default=40,
        ge=1,
        le=200,
        title="Lowest speed (km/h)",
        description="A slower segment gets no corrected level.",
    )
    least_change_db: float = Field(
        default=1,
        ge=0.5,
        le=20,
        title="Smallest change of surface (dB)",
        description="As an RMS over the spectrum. Raise it for fewer sections.",
    )
    alike_db: float = Field(
        default=1.5,
        ge=0.1,
        le=20,
        title="Sections sound alike within (dB)",
        description="Raise it for fewer groups.",
    )

    @model_validator(mode="after")
    def _agree(self) -> Self:
        ways = ("pa_per_unit", "pa_per_unit_by_channel", "sensitivity_mv_pa", "calibrator_db")
        if len(given := [name for name in ways if getattr(self, name)]) > 1:
            raise ValueError(f"give one calibration, not {' and '.join(given)}")
        if self.end_chainage_m is not None and self.start_chainage_m in (None, self.end_chainage_m):
            raise ValueError("end_chainage_m needs a start_chainage_m that differs from it")
        if self.end_chainage_m is not None and self.speed_kmh:
            raise ValueError("give end_chainage_m or speed_kmh, since each fixes the other")
        return self


RIG_SETTINGS = tuple(RigSettings.model_fields)

SPEC = MethodSpec(
    name="drive",
    label="Acoustic drive",
    version="1",
    settings=DriveSettings,
    quantities=(CPX, CPX_DBFS, LAEQ, LZEQ, LAEQ_DBFS, LEVEL_DBFS),
    entry="workers.acoustics.method:analyse",
    recogniser="workers.acoustics.recognition:recognise",
    learner=LEARNER,
)
