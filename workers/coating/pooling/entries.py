"""One result as it is pooled, and the names that laboratories agree on."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from workers.coating.conditioning import meant_h
from workers.formats.cells import has_no_value

MOST_RECORDS = 500_000
FAULTS_KEPT = 200
LONGEST_NAME = 100
LONGEST_H = 8760
RECORD_ID = "[0-9a-f]{32}"
NO_ADDITIVE = {"no", "nil", "without", "noadditive", "untreated", "control", "0"}

Name = Annotated[str, Field(max_length=LONGEST_NAME, pattern=r"^[^\x00-\x1f]*$")]
Percentage = Annotated[float, Field(ge=0, le=100)]
Hours = Annotated[float, Field(ge=0, le=LONGEST_H), AfterValidator(meant_h)]


class Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)

    # These two are set only on what has been in a pool before.
    record: str = Field(default="", pattern=f"^({RECORD_ID})?$")
    laboratory: str = Field(default="", max_length=500, pattern=r"^[^\x00-\x1f]*$")
    aggregate: Name = Field(min_length=1)
    source: Name = ""
    binder: Name = Field(min_length=1)
    additive: Name = ""
    additive_pct: Percentage | None = None
    procedure: Name = Field(min_length=1)
    conditioning_h: Hours | None = None
    scale: Name
    method: Literal["photo", "visual"]
    basis: Literal["measured", "validated"]
    model_version: Name = ""
    year: int | None = Field(default=None, ge=1900, le=2100)
    coverage_pct: Percentage | None = None
    grade: float | None = None


@dataclass(frozen=True)
class Conventions:
    """Procedures and scales are found under the `spelling` of each of their names."""

    # To the procedure's own name and its usual scale.
    procedures: Mapping[str, tuple[str, str]]
    scales: Mapping[str, str]
    # Each scale's ratings and their numbers. A percentage has none.
    grades: Mapping[str, Mapping[str, float]]


@dataclass
class Findings:
    """What a file held. A key is the same whenever the same result is read again."""

    entries: dict[str, Entry] = field(default_factory=dict)
    faults: list[dict[str, int | str]] = field(default_factory=list)
    fault_count: int = 0
    notes: list[str] = field(default_factory=list)

    def add_fault(self, row: int, message: str) -> None:
        self.fault_count += 1
        if len(self.faults) < FAULTS_KEPT:
            self.faults.append({"row": row, "message": message})


def spelling(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def tidy(name: str) -> str:
    return " ".join("".join(it if it.isprintable() else " " for it in name).split())


def names_an_additive(name: str) -> bool:
    return not has_no_value(name) and spelling(name) not in NO_ADDITIVE
