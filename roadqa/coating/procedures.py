"""The test procedures that a laboratory may follow, and what each asks for."""

from dataclasses import dataclass

from workers.coating.conditioning import meant_h
from workers.coating.scales import GRADES, SCALES

HALF_GRADES = tuple(f"{grade:g}" for grade in GRADES)


@dataclass(frozen=True)
class Scale:
    key: str
    label: str
    # Worst first. Empty where the result is a percentage.
    ratings: tuple[str, ...] = ()

    def read(self, coverage_pct: float) -> str:
        """Empty where the scale is the coverage itself, or does not follow from it."""
        return next((each.read(coverage_pct) for each in SCALES if each.key == self.key), "")


PERCENT = Scale("percent", "Coverage in %")
FIVE_PERCENT = Scale("en_12697_11", "Coverage to 5 %")
UNCOVERED = Scale("is_6241", "Uncovered area in %")
HALVES = Scale("halves", "Grade 2 to 5 in halves", HALF_GRADES)
JTG = Scale("jtg_t0616", "Grade 1 to 5 by stripped area", ("1", "2", "3", "4", "5"))
CSN = Scale("csn_73_6161", "Adhesion", ("unsatisfactory", "satisfactory", "good", "excellent"))
AASHTO = Scale("aashto_t182", "Above or below 95 %", ("below 95 %", "above 95 %"))


@dataclass(frozen=True)
class Procedure:
    label: str
    scale: Scale = PERCENT
    caveat: str = ""
    # How many operators judge each tray, and how many replicates make a result.
    operators: int = 1
    replicates: int = 1


PROCEDURES = {
    "rolling_bottle": Procedure(
        "Rolling bottle (EN 12697-11)",
        FIVE_PERCENT,
        "Two operators read three bottles at 6 h and 24 h. Rounding to 5 % is unconfirmed: check "
        "your copy of the standard. The unrounded figure is always given too.",
        operators=2,
        replicates=3,
    ),
    "boiling": Procedure(
        "Boiling, graded stone by stone",
        HALVES,
        "The default cut-offs between grades are RoadQA's own. Fit a grade tree to use yours. This "
        "is not the boiling method of EN 12697-11, which is chemical and cannot be photographed.",
    ),
    "jtg_t0616": Procedure("Boiling or immersion (JTG E20 T0616)", JTG),
    "astm_d3625": Procedure(
        "Boiling water (ASTM D3625)", caveat="ASTM D3625 is not a test for acceptance."
    ),
    "csn_73_6161": Procedure("Static immersion (ČSN 73 6161)", CSN),
    "aashto_t182": Procedure(
        "Static immersion (AASHTO T 182)", AASHTO, "It reports only above or below 95 %."
    ),
    "is_6241": Procedure(
        "Stripping value (IS 6241)",
        UNCOVERED,
        "It reports the uncovered area, as the mean of three.",
        replicates=3,
    ),
    "other": Procedure("Another procedure"),
}
UNSTATED = Procedure("Procedure not stated")


def procedure_choices() -> list[tuple[str, str]]:
    return [(key, procedure.label) for key, procedure in PROCEDURES.items()]


def time_label(hours: float | None) -> str:
    if hours is None:
        return ""
    hours = meant_h(hours)
    return f"{hours * 60:.3g} min" if 0 < hours < 1 else f"{hours:g} h"
