"""A limit in words, for pages and reports."""

from roadqa.acceptance.models import Limit
from roadqa.acceptance.models.specification import UNSTATED
from roadqa.acceptance.specifications.methods import method_label
from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project
from roadqa.results.models import Test
from roadqa.wording import counted

PURPOSES = {**dict(Test.Purpose.choices), UNSTATED: "No purpose stated"}
_HALVES = {"half_up": "a half goes up", "half_even": "a half goes to the even digit"}
_NEAR = {
    "simple": "still decides, and is marked as close (simple acceptance)",
    "guarded": "neither passes nor fails, and the lot needs another test (guard band)",
    "tolerant": "passes, so a lot fails only when it is out by more than that",
}


def bounds_text(limit: Limit, lower: float | None, upper: float | None) -> str:
    if lower is not None and upper is not None:
        return f"{limit.number_text(lower)} to {limit.text(upper)}"
    return f"at least {limit.text(lower)}" if upper is None else f"at most {limit.text(upper)}"


def scope(limit: Limit) -> str:
    return f"{limit.layer or 'Any layer'}, {limit.mix or 'any mix'}"


def requirements(limit: Limit, project: Project) -> list[str]:
    pairs = {
        "Each value": (limit.least, limit.greatest),
        "Lot mean": (limit.mean_least, limit.mean_greatest),
        f"{limit.pwl_pct or 0:g} % or more of the lot": (limit.pwl_lower, limit.pwl_upper),
    }
    said = [f"{name} {bounds_text(limit, *it)}" for name, it in pairs.items() if it != (None, None)]
    if limit.averaging_m is None:
        return [*said, f"{counted(limit.tests_required or 1, 'test')} in a lot"]
    length = shown(project, LENGTH).text(limit.averaging_m)
    return [*said, f"Averaged over {length}, with {limit.valid_share_pct:g} % of the length valid"]


def what_counts(limit: Limit) -> list[str]:
    converted = f", with MTD = {limit.line.conversion_note()}" if limit.conversion else ""
    purposes = ", ".join(str(PURPOSES[each]).lower() for each in limit.purposes)
    return [
        f"Decided by: {method_label(limit.method)}{converted}",
        f"Purposes: {purposes}",
        f"Surface age: {_ages(limit)}",
        limit.get_retests_display(),
    ]


def _ages(limit: Limit) -> str:
    if limit.oldest_days is not None:
        return f"{limit.youngest_days or 0} to {counted(limit.oldest_days, 'day')}"
    return f"{counted(limit.youngest_days, 'day')} or more" if limit.youngest_days else "any"


def decision_rule(limit: Limit) -> str:
    rounding = "Nothing is rounded before it is compared."
    if limit.rounding in _HALVES:
        step = f"{10.0**-limit.decimals:.{limit.decimals}f} {limit.unit}".strip()
        whole = ", and percent within limits to a whole number" * (limit.pwl_pct is not None)
        rounding = (
            f"Values and their mean are rounded once, to {step}{whole}; {_HALVES[limit.rounding]}."
        )
    band = "its own stated uncertainty"
    if limit.uncertainty is not None:
        band = f"the method's uncertainty (±{limit.fine_text(limit.uncertainty)})"
    near = f"A value or mean within {band} of a limit {_NEAR[limit.near_limit]}."
    return f"{rounding} A value exactly at a limit is within it. {near}"
