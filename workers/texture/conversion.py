"""Texture depth estimated from mean profile depth."""

from typing import Literal, Self

from pydantic import Field, model_validator

from workers.contract import Settings

PUBLISHED_LINES = {"astm": (0.2, 0.8), "iso": (0.0, 1.1)}
LINE_NAMES = {
    "astm": "0.2 mm + 0.8·MPD (ASTM E1845)",
    "iso": "1.1·MPD (ISO 13473-1:2019, unconfirmed)",
}


class ConversionSettings(Settings):
    mtd_conversion: Literal["astm", "iso", "own"] = Field(
        default="astm",
        title="MPD to MTD",
        description="astm is 0.2 mm + 0.8·MPD, iso is 1.1·MPD, own is your fit to sand patches.",
    )
    mtd_intercept_mm: float | None = Field(default=None, ge=-2, le=2, title="Own intercept (mm)")
    mtd_slope: float | None = Field(default=None, gt=0, le=5, title="Own slope")

    @model_validator(mode="after")
    def _own_line_is_complete(self) -> Self:
        if self.mtd_conversion == "own" and None in (self.mtd_intercept_mm, self.mtd_slope):
            raise ValueError("your own conversion needs mtd_intercept_mm and mtd_slope")
        return self

    def _line(self) -> tuple[float, float]:
        own = (self.mtd_intercept_mm or 0.0, self.mtd_slope or 0.0)
        return PUBLISHED_LINES.get(self.mtd_conversion, own)

    def mtd_mm(self, mpd_mm: float) -> float:
        intercept_mm, slope = self._line()
        return intercept_mm + slope * mpd_mm

    def conversion_note(self) -> str:
        intercept_mm, slope = self._line()
        return LINE_NAMES.get(self.mtd_conversion, f"{intercept_mm:g} mm + {slope:g}·MPD (own fit)")
