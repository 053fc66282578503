"""What a method hands over to be recorded."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from roadqa.results.details import Details
from roadqa.results.models import Test
from roadqa.training.models import Validation
from workers.contract import MethodSpec, Notice, Outcome

# A key in the `raw` of a run that a start would not place, so that nobody is asked for one.
NEEDS_NO_START = "needs_no_start"


class Value(NamedTuple):
    """`from_m` and `to_m` are odometer distances on a run, and stations on sections."""

    quantity: str
    value: float
    uncertainty: float | None = None
    from_m: float | None = None
    to_m: float | None = None
    wheel_path: str = ""


@dataclass
class Finding:
    """One test's share of an outcome."""

    key: str
    name: str
    shape: Test.Shape
    details: Details
    # The headline figures.
    values: dict[str, float]
    measurements: list[Value]
    raw: dict[str, Any] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)


@dataclass
class Analysed:
    """An outcome, and all that it takes to repeat it."""

    spec: MethodSpec
    outcome: Outcome
    settings: dict[str, Any]
    input_hashes: list[str] = field(default_factory=list)
    artefacts: dict[str, str] = field(default_factory=dict)
    model_hash: str = ""
    validation: Validation | None = None
    # What the method's `before_storing` made.
    prepared: Any = None

    def provenance(self) -> dict[str, Any]:
        """The fields that every stored result has, whatever its table."""
        return {
            "method_version": self.spec.version,
            "input_hashes": self.input_hashes,
            "model_hash": self.model_hash,
            "validation": self.validation,
            "settings": self.settings,
            "inferred": self.outcome.inferred,
            "artefacts": self.artefacts,
        }
