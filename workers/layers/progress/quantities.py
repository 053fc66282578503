"""Length, area, volume and tonnes of each layer of a lane. Sums over lanes are plain sums."""

import numpy as np

from workers.layers.progress.design import Grid
from workers.layers.progress.evidence import Work
from workers.layers.progress.history import History
from workers.layers.progress.replay import ABSENT
from workers.layers.progress.widths import or_design_m, share_laid

# What is in place, counted once. `design_tonnes` is its volume at the design density.
IN_PLACE = ("length_m", "area_m2", "volume_m3", "design_tonnes")
# What the paving record reports. `weighed` is of the rows that give tonnes.
REPORTED = (
    *("tonnes", "rework_tonnes", "rework_m", "removed_m"),
    *("weighed_area_m2", "weighed_design_tonnes"),
)
NAMES = (*IN_PLACE, *REPORTED)


def designed(grid: Grid) -> np.ndarray:
    """A row for each layer, with the columns IN_PLACE."""
    return np.column_stack([amounts.sum(axis=1) for amounts in grid.amounts.values()])


def to_date(history: History, day: int) -> np.ndarray:
    """A row for each layer, with the columns NAMES."""
    return np.column_stack([*_in_place(history, day), *_reported(history, day)])


def built(history: History, day: int, weighting: str) -> float:
    """The design quantity of all that is in place."""
    grid = history.grid
    amounts = grid.amounts[weighting] * share_laid(history.widths_on(day), grid.width_m)
    return float(amounts[history.sources_on(day) != ABSENT].sum())


def spread_rates_kg_m2(totals: dict[str, float]) -> tuple[float | None, float | None]:
    """As laid and as designed, both over the rows that give tonnes."""
    area_m2 = totals["weighed_area_m2"]
    if area_m2 < 1e-6:
        return None, None
    return 1000 * totals["tonnes"] / area_m2, 1000 * totals["weighed_design_tonnes"] / area_m2


def _in_place(history: History, day: int) -> list[np.ndarray]:
    grid, sources = history.grid, history.sources_on(day)
    length_m = (sources != ABSENT) * grid.length_m
    area_m2 = length_m * or_design_m(history.widths_on(day), grid.width_m)
    volume_m3 = area_m2 * grid.thickness_mm / 1000
    amounts = length_m, area_m2, volume_m3, volume_m3 * grid.density_t_m3
    return [each.sum(axis=1) for each in amounts]


def _reported(history: History, day: int) -> list[np.ndarray]:
    grid, records, under = history.grid, history.records, history.under_records
    rows = [(each.day, each.level, each.width_m, each.tonnes) for each in records]
    days, levels, width_m, tonnes = np.array(rows).reshape(-1, 4).T
    works = np.array([each.work for each in records], dtype=str)
    is_rework, is_removal = works == Work.REWORK, works == Work.REMOVED
    length_m, tonnes = under(grid.amounts["length"]), tonnes * ~is_removal
    area_m2 = np.where(width_m > 0, width_m * length_m, under(grid.amounts["area"]))
    columns = (
        *(tonnes, tonnes * is_rework, length_m * is_rework, length_m * is_removal),
        *(area_m2 * (tonnes > 0), history.tonnes_due * (tonnes > 0)),
    )
    count = len(grid.exists)
    return [np.bincount(levels.astype(int), each * (days <= day), count) for each in columns]
