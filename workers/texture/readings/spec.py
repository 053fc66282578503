"""The `readings` method: sand patch and pendulum sheets, and survey firms' processed tables."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from workers.contract import MethodSpec, Settings
from workers.texture.quantities import BPN, BPN20, MPD, MTD
from workers.texture.readings import reduction
from workers.texture.readings.columns import RESULT_ROLES, ROLES

ChainageUnit = Literal["m", "km", "ft", "us_ft", "mi"]
# `--set` and form fields give text.
FromJson = BeforeValidator(lambda given: json.loads(given) if isinstance(given, str) else given)
_ROW_FIELDS = {"row", "sheet", "raw", "warnings", "texture", "accuracy_m", "offset_m", "station_m"}
RESERVED_KEYS = frozenset({*ROLES, *_ROW_FIELDS, "from_station_m", "to_station_m"})
_IF_UNSTATED = "Used where the file does not state it."

# Settings that bear on these quantities alone.
_PARTICULAR = {
    (MTD.key,): {"volume_ml", "volume_unit", "diameter_unit"},
    (MTD.key, MPD.key): {"depth_unit"},
    (BPN.key, BPN20.key): {
        *("swing_count", "swing_tolerance_bpn"),
        *("temperature_c", "temperature_table", "temperature_unit"),
    },
}


class OwnQuantity(BaseModel):
    model_config = ConfigDict(frozen=True)

    key: str = Field(pattern=r"^[^:\s]+$", max_length=80)
    label: str = Field(max_length=200)
    unit: str = Field("", max_length=40)

    @field_validator("key")
    @classmethod
    def _not_reserved(cls, key: str) -> str:
        if key in RESERVED_KEYS:
            raise ValueError(f'"{key}" already has a meaning; give the quantity another key')
        return key


def _unstated(title: str, **limits: Any) -> Any:
    return Field(None, title=title, description=_IF_UNSTATED, **limits)


class ReadingsSettings(Settings):
    mapping: Annotated[dict[str, str] | None, FromJson] = Field(
        None,
        title="Column mapping",
        description="What each column holds. Columns not named here keep the proposed meaning.",
    )
    sheet: str | None = Field(
        None, title="Sheet", description="Leave empty to read every sheet that holds readings."
    )
    quantity: str | None = Field(
        None, title="Quantity", description='What a column headed only "value" holds.'
    )
    quantities: Annotated[list[OwnQuantity], FromJson] = Field(
        default=[],
        max_length=500,
        title="The organisation's own quantities",
        description="Such as IRI, density or SCRIM, each with a key, a label and a unit.",
    )
    volume_ml: float | None = _unstated("Sand volume (mL)", gt=0, le=1000)
    temperature_c: float | None = _unstated("Wet-surface temperature (°C)", ge=-20, le=80)
    temperature_table: Annotated[list[tuple[float, float]], FromJson] = Field(
        default=list(reduction.TEMPERATURE_TABLE),
        min_length=2,
        max_length=200,
        title="Pendulum temperature corrections",
        description="Pairs of °C and BPN to add. The preset follows JTG T0964, unconfirmed "
        "against the standard's text.",
    )
    swing_count: int = Field(
        default=reduction.SWING_COUNT,
        ge=1,
        le=20,
        title="Swings in a test",
        description="A test with fewer gets no result. Of more, the last ones count.",
    )
    swing_tolerance_bpn: float = Field(
        default=reduction.SWING_TOLERANCE_BPN,
        ge=0,
        title="Allowed spread of swings (BPN)",
        description="The highest swing less the lowest.",
    )
    row_holds: Literal["test", "reading"] | None = Field(
        None,
        title="A row with one diameter or swing is",
        description="A test of its own, or one reading of the test at its spot.",
    )
    date_order: Literal["day_first", "month_first"] | None = Field(
        None, title="Date order", description="Whether 03/04/2025 is 3 April or March 4."
    )
    chainage_unit: ChainageUnit | None = _unstated("Unit of chainage")
    default_chainage_unit: ChainageUnit = Field(
        default="m",
        title="The project's unit of chainage",
        description="Used for plain chainages whose unit is stated nowhere else.",
    )
    offset_unit: Literal["m", "ft"] | None = _unstated("Unit of offsets")
    depth_unit: Literal["mm", "in", "um"] | None = _unstated("Unit of texture depths")
    diameter_unit: Literal["mm", "cm", "in"] | None = _unstated("Unit of patch sizes")
    volume_unit: Literal["ml", "mm3", "in3"] | None = _unstated("Unit of sand volumes")
    temperature_unit: Literal["c", "f"] | None = _unstated("Unit of temperatures")

    @field_validator("temperature_table")
    @classmethod
    def _one_correction_each(cls, table: list[tuple[float, float]]) -> list[tuple[float, float]]:
        if len(dict(table)) < len(table):
            raise ValueError("a temperature is listed twice")
        return sorted(table)

    @model_validator(mode="after")
    def _known_roles(self) -> Self:
        paths = ("", ":left", ":right", ":centre")
        known = {"", *ROLES, *(key + path for key in self.result_keys for path in paths)}
        if unknown := set((self.mapping or {}).values()) - known:
            choices = ", ".join(dict.fromkeys([*ROLES, *self.result_keys]))
            raise ValueError(f'mapping has the unknown role "{min(unknown)}"; use one of {choices}')
        return self

    @property
    def result_keys(self) -> list[str]:
        return [*RESULT_ROLES, *(quantity.key for quantity in self.quantities)]

    @property
    def own_quantities(self) -> list[dict[str, str]]:
        return [quantity.model_dump() for quantity in self.quantities]


def idle_settings(values: dict[str, Any]) -> set[str]:
    """A sand patch owes nothing to the pendulum's settings, nor a pendulum test to the sand's."""
    lacking = (names for keys, names in _PARTICULAR.items() if values.keys().isdisjoint(keys))
    return {name for names in lacking for name in names}


SPEC = MethodSpec(
    name="readings",
    label="Field test or survey",
    version="1",
    settings=ReadingsSettings,
    quantities=(MTD, BPN, BPN20, MPD),
    entry="workers.texture.readings.method:analyse",
    recogniser="workers.texture.readings.recognition:recognise",
)
