"""Which column of a laboratory's table holds what."""

import re
from dataclasses import dataclass

from workers.coating.pooling.entries import spelling
from workers.contract import InputFile
from workers.formats.cells import plain_text
from workers.refusals import CannotRead

_HEADINGS = {
    "aggregate": "aggregate aggregatetype rock rocktype stone stonetype",
    "source": "source aggregatesource quarry origin",
    "binder": "binder bindertype bindergrade bitumen bitumengrade bitumentype asphaltbinder",
    "additive": "additive adhesionagent adhesionpromoter antistrip antistrippingagent",
    "additive_pct": "dose dosage additivedose additivecontent additivepct",
    "procedure": "procedure standard testmethod testprocedure",
    "conditioning_h": "time conditioning conditioningtime duration rollingtime hours minutes",
    "scale": "scale",
    "method": "method assessment readby",
    "basis": "basis",
    "model_version": "model modelversion",
    "year": "year",
    "date": "date testdate tested testedon",
    "coverage_pct": "coverage coating coated coatedarea bitumencoverage degreeofcoverage",
    "stripped_pct": "stripped stripping strippedarea strippingvalue uncovered uncoveredarea",
    "grade": "grade rating adhesion adhesiongrade class",
    "sample": "sample sampleid sampleno samplereference reference specimen",
    "bottle": "bottle replicate",
    "record": "record",
    "laboratory": "laboratory lab",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_UNIT = re.compile(r"[(\[](.*?)[)\]]|[ _,](?:in )?(h|hrs?|hours?|mins?|minutes?|days?|pct|%)$")
_HOURS = {"h": 1, "hr": 1, "hour": 1, "min": 1 / 60, "minute": 1 / 60, "d": 24, "day": 24}
_LOOSELY = {
    "additive": r"additive|anti.?strip|adhesion.(agent|promot|improv)|\bdope",
    "additive_pct": r"\bdos(e|age)\b",
    "conditioning_h": r"^(?!.*(date|start|end\b|stamp|of.day)).*(?<![a-z])(time|duration)(?![a-z])",
}
_STATED_TIME = re.compile(r"\b(\d{1,3}(?:[.,]\d+)?) ?(h|hrs?|hours?|mins?|minutes?|days?)\b")
PRIVATE = ("sample", "bottle", "laboratory")
RESULTS = ("coverage_pct", "stripped_pct", "grade")


@dataclass(frozen=True)
class Columns:
    indexes: dict[str, int]
    headings: list[str]
    # What the time column's unit is in hours. None where its heading gives none.
    hours: float | None

    @property
    def stated_h(self) -> float | None:
        """The time in a heading such as "Coverage (24 h)"."""
        results = " ".join(self.heading(role) for role in RESULTS if role in self.indexes)
        stated = _STATED_TIME.search(plain_text(results).lower())
        return float(stated[1].replace(",", ".")) * (hours_in(stated[2]) or 0) if stated else None

    def heading(self, role: str) -> str:
        return self.headings[self.indexes[role]] if role in self.indexes else role.capitalize()

    @property
    def unused(self) -> list[str]:
        used = set(self.indexes.values())
        return [name for index, name in enumerate(self.headings) if name and index not in used]


def role_of(heading: str) -> str | None:
    """To overlook a time or an additive would average unlike tests, so any wording will do."""
    text = plain_text(heading[:100]).lower()
    role = _ROLES.get(spelling(_UNIT.sub("", text)))
    untimed = re.sub(r"\b(after|at)\b", "", _STATED_TIME.sub("", text))
    if not role and (result := _ROLES.get(spelling(_UNIT.sub("", untimed)))) in RESULTS:
        return result
    if not role and any(hours_in(it[1] or it[2] or "") for it in _UNIT.finditer(text)):
        return "conditioning_h"
    role = role or next((it for it, words in _LOOSELY.items() if re.search(words, text)), None)
    is_dose = role == "additive" and re.search("%|pct|dos|amount", text)
    return "additive_pct" if is_dose else role


def hours_in(unit: str) -> float | None:
    return _HOURS.get(spelling(unit).removesuffix("s"))


def find_columns(file: InputFile, headings: list[str]) -> Columns:
    indexes: dict[str, int] = {}
    for index, heading in enumerate(headings):
        if (role := role_of(heading)) and indexes.setdefault(role, index) != index:
            if role in PRIVATE:
                continue
            raise CannotRead(
                "two_columns",
                f"{file.name} has both {headings[indexes[role]]} and {heading}. Keep one such "
                "column, with one result in each row.",
            )
    missing = [name.capitalize() for name in ("aggregate", "binder") if name not in indexes]
    if missing := missing + ["Coverage (%) or Grade"] * indexes.keys().isdisjoint(RESULTS):
        raise CannotRead(
            "missing_column",
            f"{file.name} has no column headed {', nor '.join(missing)}. Name the columns as in "
            "the sample file.",
        )
    time = headings[indexes["conditioning_h"]] if "conditioning_h" in indexes else ""
    units = map(hours_in, re.findall("[a-z]+", plain_text(time).lower()))
    return Columns(indexes, headings, next(filter(None, units), None))
