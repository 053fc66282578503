"""Refuses a limit that could not be judged as it is written."""

import math
from collections.abc import Iterator

from django.core.exceptions import ValidationError

from roadqa.acceptance.models import Limit
from roadqa.acceptance.specifications import methods
from roadqa.acceptance.specifications.layers import settle_layer
from roadqa.acceptance.specifications.wording import PURPOSES
from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.results.registry import built_in_quantities, quantities_of
from workers.contract import Quantity
from workers.statistics.lots.pwl import FEWEST_VALUES
from workers.statistics.lots.rounding import margin, rounded
from workers.texture.quantities import MTD

PAIRS = (("least", "greatest"), ("mean_least", "mean_greatest"), ("pwl_lower", "pwl_upper"))
BOUNDS = tuple(name for pair in PAIRS for name in pair)
RANGES = {
    **dict.fromkeys(BOUNDS, (-1e6, 1e6)),
    **dict.fromkeys(("pwl_pct", "valid_share_pct"), (1, 100)),
    **dict.fromkeys(("youngest_days", "oldest_days"), (0, 36_500)),
    "uncertainty": (0, 1e6),
    "averaging_m": (0.1, 100_000),
    "tests_required": (1, 10_000),
    "decimals": (0, 6),
    "intercept_mm": (-2, 2),
    "slope": (0.01, 5),
}
Faults = Iterator[tuple[str, str]]


def numeric_quantities(project: Project) -> dict[str, Quantity]:
    return {key: each for key, each in quantities_of(project).items() if not each.is_class}


def settle_limit(limit: Limit, project: Project) -> None:
    """Gives it its quantity's name and the project's unit for it. Raises ValidationError."""
    quantity = numeric_quantities(project).get(limit.quantity)
    if quantity is None:
        raise ValidationError({"quantity": "Choose one of the project's numeric quantities."})
    display = shown(project, quantity)
    limit.label, limit.unit, limit.factor = quantity.short_label, display.unit, display.factor
    limit.clean_fields(exclude=["specification", "number"])
    faults = dict(_out_of_range(limit))
    if not faults:
        faults = dict([*_bounds(limit), *_amount(limit), *_method(limit), *_scope(limit, project)])
    if faults:
        raise ValidationError(faults)
    settle_layer(limit, project)


def _out_of_range(limit: Limit) -> Faults:
    for name, (low, high) in RANGES.items():
        value = getattr(limit, name)
        if value is not None and not (math.isfinite(value) and low <= value <= high):
            yield name, f"Give a number from {low:,.10g} to {high:,.10g}."


def _bounds(limit: Limit) -> Faults:
    given = {name: value for name in BOUNDS if (value := getattr(limit, name)) is not None}
    if not given:
        yield "least", "Set a single value, a lot mean or a percent within limits."
    for lower, upper in PAIRS:
        if given.get(lower, -math.inf) > given.get(upper, math.inf):
            yield upper, "This is below the lower limit. Swap the two."
    for name, value in given.items():
        written = value * limit.factor
        if margin(rounded(written, limit.decimals, limit.rounding), written):
            finer = f"{written:g} {limit.unit}".strip()
            yield name, f"{finer} has more decimal places than results are rounded to."
    if bool(given.keys() & {"pwl_lower", "pwl_upper"}) != (limit.pwl_pct is not None):
        yield "pwl_pct", "Percent within limits needs this and a lower or an upper limit."


def _amount(limit: Limit) -> Faults:
    if (limit.averaging_m is None) != (limit.valid_share_pct is None):
        yield "averaging_m", "Give both an averaging length and a valid share, or neither."
    elif (limit.averaging_m is None) == (limit.tests_required is None):
        yield "tests_required", "Give either a number of tests, or a length and a valid share."
    elif limit.averaging_m and limit.method not in methods.RUN_METHODS:
        yield "averaging_m", "This method tests spots, so give a number of tests instead."
    elif limit.pwl_pct and (limit.tests_required or FEWEST_VALUES) < FEWEST_VALUES:
        yield "tests_required", f"Percent within limits needs {FEWEST_VALUES} tests or more."


def _method(limit: Limit) -> Faults:
    is_own = limit.quantity not in built_in_quantities()
    if limit.method not in methods.deciding_methods():
        yield "method", f"Choose from {', '.join(methods.deciding_methods())}."
    elif not methods.gives(limit.method, limit.stored_quantity, is_own):
        yield "method", f"This method does not give {limit.label}."
    if limit.method == methods.PHOTOSET and not limit.accepts_photosets:
        yield (
            "accepts_photosets",
            "Photosets have met no real reference yet. Tick this to use them.",
        )
    if limit.conversion and limit.quantity != MTD.key:
        yield "conversion", "Only a limit on MTD has a conversion."
    elif not limit.conversion and limit.quantity == MTD.key and limit.method in methods.MPD_METHODS:
        yield "conversion", "This method measures MPD. Choose how that becomes MTD."
    if limit.conversion == Limit.Conversion.OWN and None in (limit.intercept_mm, limit.slope):
        yield "slope", "Your own fit needs an intercept and a slope."


def _scope(limit: Limit, project: Project) -> Faults:
    if limit.mix and limit.mix.project_id != project.pk:
        yield "mix", "Choose one of this project's mixes."
    if not limit.purposes or any(each not in list(PURPOSES) for each in limit.purposes):
        yield "purposes", f"Choose one or more of {', '.join(PURPOSES)}."
    if limit.oldest_days is not None and (limit.youngest_days or 0) > limit.oldest_days:
        yield "oldest_days", "This is below the least age. Swap the two."
