from typing import Self

from pydantic import Field, model_validator

from workers.contract import MethodSpec
from workers.statistics.laboratories.spec import SheetSettings


class LotSettings(SheetSettings):
    lower: float | None = Field(default=None, title="Lower limit")
    upper: float | None = Field(default=None, title="Upper limit")

    @model_validator(mode="after")
    def _limits_are_in_order(self) -> Self:
        if self.lower is None and self.upper is None:
            raise ValueError("give a lower limit, an upper limit or both")
        if self.lower is not None and self.upper is not None and self.lower > self.upper:
            raise ValueError("the lower limit is above the upper one")
        return self


SPEC = MethodSpec(
    "lot", "Percent within limits", "1", LotSettings, (), "workers.statistics.lots.method:lot"
)
