"""Quantities that are worked out from stored ones on request, and never stored themselves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from roadqa.projects.models import Project
from workers.contract import Quantity

Estimate = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Derived:
    """One value for each measurement of `base`, at its place. Its basis is `indicative`."""

    quantity: Quantity
    base: str
    # Only measurements by these methods are used.
    methods: tuple[str, ...]
    # Outside this range of the base, ends included, there is no value.
    valid: tuple[float, float]
    # Takes the base values, then those of `second` if named. Gives value, low and high.
    estimate: Callable[..., Estimate]
    # Changes whenever `estimate` would give other numbers.
    version: str
    # Shown beside every value, as a conversion is.
    note: str = ""
    # A quantity that the same test must have at the same place.
    second: str = ""
    second_valid: tuple[float, float] = (-np.inf, np.inf)
    # The ids of the mixes that it holds for. Empty means any.
    mixes: tuple[int, ...] = ()
    # The bases of the measurements that it holds for. Empty means any.
    bases: tuple[str, ...] = ()
    # The ids of tests that it does not hold for, although their method is right.
    without_tests: tuple[int, ...] = ()


Provider = Callable[[Project], Derived | None]
PROVIDERS: dict[str, Provider] = {}


def register_derived(key: str, provider: Provider) -> None:
    """`provider` runs for every tile of the layer, so it must be quick."""
    PROVIDERS[key] = provider


def derived_of(project: Project, key: str) -> Derived | None:
    return PROVIDERS[key](project) if key in PROVIDERS else None
