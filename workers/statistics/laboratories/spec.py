from pydantic import Field

from workers.contract import MethodSpec, Settings
from workers.statistics.laboratories.standards import Standard

_ENTRIES = "workers.statistics.laboratories.methods"


class SheetSettings(Settings):
    model_config = Settings.model_config | {"coerce_numbers_to_str": True}

    value_column: str | None = Field(
        default=None, title="Column of results", description="Where several hold numbers."
    )


class PrecisionSettings(SheetSettings):
    standard: Standard = Field(
        default="iso5725",
        title="Standard",
        description="ISO 5725-2 flags at 5 % and 1 %. ASTM E691 flags h and k at 0.5 %.",
    )


class HomogeneitySettings(SheetSettings):
    sd: float | None = Field(default=None, gt=0, title="σ for proficiency assessment")


class ProficiencySettings(HomogeneitySettings):
    level: str | None = Field(default=None, title="Level", description="Where there are several.")
    assigned: float | None = Field(default=None, title="Assigned value")
    assigned_uncertainty: float | None = Field(
        default=None, ge=0, title="Standard uncertainty of the assigned value"
    )
    step: float | None = Field(
        default=None, gt=0, title="Reading step", description="Matters where most results tie."
    )


def _spec(name: str, label: str, settings: type[Settings]) -> MethodSpec:
    return MethodSpec(name, label, "1", settings, quantities=(), entry=f"{_ENTRIES}:{name}")


PRECISION = _spec("precision", "Repeatability and reproducibility", PrecisionSettings)
PROFICIENCY = _spec("proficiency", "Proficiency scores", ProficiencySettings)
HOMOGENEITY = _spec("homogeneity", "Homogeneity of a round's items", HomogeneitySettings)
