"""A test's details. It is free of Django, for `roadqa station`."""

import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

POSITION_DETAILS = {"station", "station_m", "latitude", "longitude"}
# A date picker takes a year typed as 26 for the year 0026.
EARLIEST_DATE = datetime.date(1900, 1, 1)
LONGEST_REMARKS = 2000


class Details(BaseModel):
    """What a file or its sender says of a test, in their own words."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    date: datetime.date | None = None
    operator: str = ""
    instrument: str = ""
    purpose: Literal["", "control", "acceptance", "referee", "trial"] = ""
    mix: str = ""
    layer: str = ""
    laid_on: datetime.date | None = None
    remarks: str = ""
    point: str = Field(default="", description="A test point's name.")
    site: str = Field(default="", description="A site's name.")
    station: str = Field(default="", description="As written, in the project's units: 1+234.5.")
    station_m: float | None = None
    offset_m: float | None = Field(default=None, description="Right of the centreline is positive.")
    lane: str = Field(default="", description="A lane's name.")
    wheel_path: Literal["", "left", "centre", "right"] = ""
    direction: Literal["", "increasing", "decreasing"] = ""
    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)
    accuracy_m: float | None = Field(default=None, ge=0)

    @classmethod
    def among(cls, said: dict[str, Any]) -> "Details":
        """From a method's row, which also holds its values."""
        known = cls.model_fields
        return cls(**{name: it for name, it in said.items() if name in known and it is not None})

    def over(self, other: "Details") -> "Details":
        """These details, with the other's wherever these are silent."""
        said = self.model_dump(exclude_defaults=True)
        if said.keys() & POSITION_DETAILS:
            # A position is taken whole from one of the two.
            said = self.model_dump(include=POSITION_DETAILS) | said
        return other.model_copy(update=said)


class SentDetails(Details):
    """What a sender may say, which is no more than a test's own form would take."""

    date: datetime.date | None = Field(default=None, ge=EARLIEST_DATE)
    laid_on: datetime.date | None = Field(default=None, ge=EARLIEST_DATE)
    remarks: str = Field(default="", max_length=LONGEST_REMARKS)
