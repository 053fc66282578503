"""The coarsest cells: a few for each test, with all that a filter compares except the place.

They tell how many measurements a filter passes, and which tests hold them, without reading any.
"""

import polars as pl

from roadqa.results.derived import PROVIDERS
from roadqa.results.queries.reading import cells_at
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup.cells import COARSEST
from roadqa.results.stretches import STRETCHES


def totals_of(selection: Selection) -> pl.DataFrame:
    """Right only for a selection that `has_totals`."""
    return cells_at(selection, COARSEST)


def has_totals(selection: Selection) -> bool:
    is_anywhere = selection.range_m is None and selection.values("lon") is None
    return is_anywhere and is_stored(selection)


def is_stored(selection: Selection) -> bool:
    return not set(selection.quantities) & {*PROVIDERS, *STRETCHES}
