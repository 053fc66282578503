"""The `paving` and `plan` methods, which read a table and measure nothing."""

from typing import Literal

from pydantic import Field

from workers.contract import MethodSpec, Settings


class SheetSettings(Settings):
    units: Literal["metric", "us"] = Field(
        default="metric",
        title="Units",
        description="Of columns that name none: metres and tonnes, or feet and short tons.",
    )
    date_order: Literal["day_first", "month_first"] | None = Field(
        default=None,
        title="Dates",
        description="Needed only where no date shows which comes first, as in 03/04/2025.",
    )


def _spec(name: str, label: str) -> MethodSpec:
    return MethodSpec(
        name=name,
        label=label,
        version="1",
        settings=SheetSettings,
        quantities=(),
        entry=f"workers.layers.progress.sheets.reading:read_{name}",
        recogniser=f"workers.layers.progress.sheets.recognition:recognise_{name}",
    )


PAVING = _spec("paving", "Paving record")
PLAN = _spec("plan", "Paving plan")
