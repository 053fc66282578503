"""A laboratory's own confirmed results, and the stripped copy that is made of each."""

import hashlib
import hmac
from collections.abc import Iterable
from typing import Any

from roadqa.coating.confirmed import ConfirmedResult, confirmed_results
from roadqa.coating.procedures import HALVES
from roadqa.interlab.models import Contribution
from roadqa.interlab.vocabulary import CONVENTIONS, SCALES, STANDARD
from roadqa.projects.models import Project
from roadqa.results.models import Test
from workers.coating.pooling.entries import Entry, names_an_additive, tidy


def poolable_results(projects: Iterable[Project]) -> dict[str, ConfirmedResult]:
    """Without its materials and procedure, a result compares with nothing."""
    return {
        f"{result.test.pk}-{result.method}": result
        for result in confirmed_results(projects)
        if tidy(result.aggregate) and tidy(result.binder) and result.procedure in STANDARD
        if names_an_additive(result.additive) or not result.additive_pct
        if result.test.review_state != Test.ReviewState.RETURNED
    }


def entry_of(result: ConfirmedResult, contribution: Contribution) -> Entry:
    return Entry(**_copied(result), model_version=_model_version(result, contribution))


def standing_of(result: ConfirmedResult) -> dict[str, Any]:
    """The fields of a `Provenance` that show whether the result has changed since."""
    content = repr([_copied(result), result.model_hash, sorted(result.files.items())])
    return {
        "analysis_number": result.test.analysis_id,
        "series": result.series,
        "conditioning_h": -1 if result.conditioning_h is None else result.conditioning_h,
        "digest": hashlib.sha256(content.encode()).hexdigest(),
    }


def _copied(result: ConfirmedResult) -> dict[str, Any]:
    names = ("aggregate", "source", "binder")
    is_treated = names_an_additive(result.additive) and result.additive_pct != 0
    same = ("conditioning_h", "scale", "method", "basis")
    return {
        **{name: tidy(getattr(result, name)) for name in names},
        "additive": tidy(result.additive) if is_treated else "",
        **{name: getattr(result, name) for name in same},
        "additive_pct": result.additive_pct if is_treated else None,
        "procedure": STANDARD[result.procedure].label,
        "year": result.test.tested_on.year if result.test.tested_on else None,
        "coverage_pct": min(100, round(result.values["coverage_pct"], 2)),
        "grade": _grade(result),
    }


def _grade(result: ConfirmedResult) -> float | None:
    grades = CONVENTIONS.grades[result.scale]
    if result.scale == HALVES.key:
        grade = result.values.get("grade")
        return grade if grade in grades.values() else None
    return grades.get(
        SCALES[result.scale].read(result.values["coverage_pct"]).removeprefix("grade ")
    )


def _model_version(result: ConfirmedResult, contribution: Contribution) -> str:
    """A laboratory's own model is its fingerprint, so it has another name under the code."""
    if result.method != "photo":
        return ""
    model = f"built-in model {result.model_hash[:8]}" if result.model_hash else "thresholds"
    if result.model_version:
        key = f"{contribution.member.joined_at.isoformat()} {contribution.is_named}"
        tag = hmac.new(key.encode(), result.model_hash.encode(), "sha256").hexdigest()
        model = f"own model {tag[:8]}"
    return f"Method {result.method_version}, {model}"
