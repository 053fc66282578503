"""What goes into every method and what comes out. Light enough for the web process."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from workers.refusals import CannotRead, Refusal

if TYPE_CHECKING:
    from workers.learning.learner import LearnerSpec
    from workers.learning.model import Model

# Takes the share done, from 0 to 1. It raises to cancel, so methods call it between blocks.
Progress = Callable[[float], None]
Row = dict[str, Any]


def ignore_progress(share: float) -> None:
    """For callers with nobody to tell."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """For one part of the work, which reports its own share from 0 to 1."""
    return lambda share: progress(start + (end - start) * float(share))


class Basis(StrEnum):
    MEASURED = "measured"
    VALIDATED = "validated"
    INDICATIVE = "indicative"


@dataclass(frozen=True)
class Quantity:
    """Values are stored in `unit`. US display multiplies them by `us_factor`."""

    key: str
    label: str
    short_label: str
    unit: str
    decimals: int
    us_unit: str = ""
    us_factor: float = 1.0
    # Quantities of one family share a track of the strip chart.
    family: str = ""
    # Its value is the id of a class, which the app names.
    is_class: bool = False


@dataclass(frozen=True)
class InputFile:
    """Stored files are named by their hash, so the user's `name` travels beside the path."""

    path: Path
    name: str

    @classmethod
    def at(cls, path: str | Path) -> "InputFile":
        return cls(Path(path), Path(path).name)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def head(self, most_bytes: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(most_bytes)

    def sha256(self) -> str:
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class Notice:
    code: str
    message: str
    # Settings that are worth a rerun.
    suggestion: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass
class Outcome:
    """`values` and `rows` hold plain JSON, with None where there is no number, never NaN."""

    values: dict[str, float]
    rows: list[Row] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    basis: Basis = Basis.MEASURED
    # Values whose basis is not the outcome's own.
    other_bases: dict[str, Basis] = field(default_factory=dict)
    # How a quantity was derived, shown beside it: {"mtd_mm": "0.2 mm + 0.8·MPD (ASTM E1845)"}.
    notes: dict[str, str] = field(default_factory=dict)
    # Settings that were left open and then read from the file or inferred.
    inferred: dict[str, Any] = field(default_factory=dict)
    # Files by name, made only when someone asks for them.
    artefacts: dict[str, Callable[[], bytes]] = field(default_factory=dict)

    def basis_of(self, name: str) -> Basis:
        return self.other_bases.get(name, self.basis)


@dataclass
class Inspection:
    """A quick look at files: what they seem to be, and what they say of themselves."""

    method: str
    kind: str
    confidence: float
    columns: list[str] = field(default_factory=list)
    preview: list[list[str]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)


class Settings(BaseModel):
    """A method's form, its API schema and `--set` all come from its subclass of this."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Parsed = TypeVar("Parsed", bound=BaseModel)


def parse_settings(settings: type[Parsed], given: Mapping[str, Any], taker: str) -> Parsed:
    try:
        return settings.model_validate(given)
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, fault['loc'])) or 'settings'}: {fault['msg']}"
            for fault in error.errors()
        )
        known = ", ".join(settings.model_fields)
        raise Refusal("bad_setting", f"{faults}. {taker} takes: {known}.") from error


@dataclass(frozen=True)
class MethodSpec:
    """`entry` and `recogniser` are dotted names, so that reading a spec imports no science."""

    name: str
    label: str
    version: str
    settings: type[Settings]
    quantities: tuple[Quantity, ...]
    entry: str
    # Blank for a calculator, whose tables are not tests.
    recogniser: str = ""
    # Where there is one, `entry` also takes a `model`.
    learner: "LearnerSpec | None" = None

    def parse_settings(self, given: Mapping[str, Any]) -> Settings:
        return parse_settings(self.settings, given, self.name)

    def load(self) -> Callable[..., Outcome]:
        return resolve_name(self.entry)

    def run(
        self,
        files: Sequence[InputFile],
        settings: Mapping[str, Any] | None = None,
        progress: Progress = ignore_progress,
        model: "Model | None" = None,
    ) -> Outcome:
        """Get a learning method's `model` from `workers.learning.training.load_model`."""
        parsed = self.parse_settings(settings or {})
        refuse_empty(files)
        return self.load()(files, parsed, progress, *([model] if self.learner else []))

    def recognise(self, files: Sequence[InputFile]) -> Inspection | None:
        return resolve_name(self.recogniser)(files)


def refuse_empty(files: Sequence[InputFile]) -> None:
    for file in files:
        if file.path.stat().st_size == 0:
            raise CannotRead(
                "empty_file", f"{file.name} is empty. Export or copy it again, then send it anew."
            )


def only_file(files: Sequence[InputFile]) -> InputFile:
    if len(files) != 1:
        raise CannotRead(
            "one_file_only", f"This method takes one file and got {len(files)}. Send each alone."
        )
    return files[0]
