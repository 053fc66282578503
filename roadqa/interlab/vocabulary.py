"""The procedures and scales that RoadQA knows, as the pool names them."""

import re
from collections.abc import Iterator

from roadqa.coating.procedures import HALVES, PERCENT, PROCEDURES, Scale, time_label
from workers.coating.pooling.entries import Conventions, spelling

# "Another procedure" says nothing of what was done, so its results compare with none.
STANDARD = {key: procedure for key, procedure in PROCEDURES.items() if key != "other"}
SCALES = {PERCENT.key: PERCENT} | {each.scale.key: each.scale for each in STANDARD.values()}
METHODS = {"visual": "by eye", "photo": "from photos"}
NO_ADDITIVE = "No additive"


def grades_of(scale: Scale) -> dict[str, float]:
    """Words are counted from 1, worst first."""
    return {
        rating: float(rating if rating[0].isdigit() else place)
        for place, rating in enumerate(scale.ratings, 1)
    }


def rating_of(scale_key: str, grade: float | None) -> str:
    if grade is None:
        return ""
    words = {number: rating for rating, number in grades_of(SCALES[scale_key]).items()}
    return words.get(grade, f"{grade:g}")


def is_read_as_grade(scale_key: str, has_coverage: bool, has_grade: bool) -> bool:
    """Other grades follow from the coverage, which says more. Those in halves judge the film."""
    return has_grade and (scale_key == HALVES.key or not has_coverage)


def protocol_label(
    procedure: str, hours: float | None, method: str, scale_key: str, is_grade: bool
) -> str:
    """Results are averaged together only where all of this agrees."""
    scale = SCALES[scale_key]
    measure = f"Coverage in % ({scale.label})" if scale.ratings and not is_grade else scale.label
    measure = "Coverage in % (100 − uncovered)" if scale_key == "is_6241" else measure
    parts = (procedure, time_label(hours) or "time not stated", METHODS[method], measure)
    return " · ".join(parts)


def treatment_label(additive: str, dose_pct: float | None) -> str:
    if not additive:
        return NO_ADDITIVE
    return f"{additive}, " + ("dose not stated" if dose_pct is None else f"{dose_pct:g} %")


def _names_of(key: str, label: str) -> Iterator[str]:
    """Its words alone are left out: two standards are both "static immersion"."""
    yield from (key, label)
    for standard in re.findall(r"\((.*)\)", label):
        yield from (standard, f"{label.partition(' (')[0]} {standard}", f"BS {standard}")


CONVENTIONS = Conventions(
    procedures={
        spelling(name): (procedure.label, procedure.scale.key)
        for key, procedure in STANDARD.items()
        for name in _names_of(key, procedure.label)
        if name != "boiling"
    },
    scales={spelling(name): key for key, scale in SCALES.items() for name in (key, scale.label)},
    grades={key: grades_of(scale) for key, scale in SCALES.items()},
)
