"""Repeat drives of one lane, compared where they overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# Two runs that differ by more are usually repeated. Not confirmed against ISO 11819-2.
AGREE_DB = 0.5
LEAST_COVER, FEWEST_FOR_CORRELATION, MOST_LENGTHS = 0.5, 5, 1_000_000


@dataclass(frozen=True)
class Difference:
    """A drive less the first, over the lengths where both have a level."""

    length_m: float
    mean_db: float
    sd_db: float | None
    correlation: float | None

    @property
    def agrees(self) -> bool:
        return abs(self.mean_db) <= AGREE_DB


@dataclass(frozen=True)
class Comparison:
    """`levels_db` has a row for each drive and a column for each start, with NaN for none."""

    starts_m: np.ndarray
    levels_db: np.ndarray
    # For each drive after the first. None where it shares nothing with the first.
    differences: list[Difference | None]
    # The pooled standard deviation of one length's level from drive to drive.
    repeatability_db: float | None


def compare_drives(drives: Sequence[ArrayLike], length_m: float = 20) -> Comparison:
    """Each drive is rows of from, to and level, along one centreline and in one quantity.

    Drives never start at the same spot, so all are first averaged onto common lengths.
    """
    tables = [_tidy(drive) for drive in drives]
    ends_m = np.concatenate([table[:, :2].ravel() for table in tables])
    first, last = (ends_m.min() // length_m, ends_m.max() / length_m) if len(ends_m) else (0, 0)
    edges_m = length_m * np.arange(first, min(last, first + MOST_LENGTHS) + 1)
    levels_db = np.array([_on_lengths(table, edges_m) for table in tables])
    differences = [_difference(levels_db[0], other, length_m) for other in levels_db[1:]]
    return Comparison(edges_m[:-1], levels_db, differences, _repeatability_db(levels_db))


def _tidy(drive: ArrayLike) -> np.ndarray:
    rows = np.asarray(drive, float).reshape(-1, 3)
    rows = rows[np.isfinite(rows).all(axis=1)]
    return np.column_stack([np.sort(rows[:, :2], axis=1), rows[:, 2]])


def _on_lengths(table: np.ndarray, edges_m: np.ndarray) -> np.ndarray:
    """Segments may overlap, as on a second lap."""
    if not len(table):
        return np.full(len(edges_m) - 1, np.nan)
    order = np.argsort(table[:, :2].T.ravel(), kind="stable")
    turns_m = table[:, :2].T.ravel()[order]

    def within(values: np.ndarray) -> np.ndarray:
        running = np.cumsum(np.r_[values, -values][order])[:-1]
        return np.diff(np.interp(edges_m, turns_m, np.r_[0, np.cumsum(running * np.diff(turns_m))]))

    covered_m = within(np.ones(len(table)))
    return within(table[:, 2]) / np.where(
        covered_m >= LEAST_COVER * np.diff(edges_m), covered_m, np.nan
    )


def _difference(first: np.ndarray, other: np.ndarray, length_m: float) -> Difference | None:
    both = np.isfinite(first) & np.isfinite(other)
    if not both.any():
        return None
    first, other = first[both], other[both]
    varies = len(first) >= FEWEST_FOR_CORRELATION and min(first.std(), other.std()) > 1e-6
    return Difference(
        length_m=length_m * len(first),
        mean_db=float(np.mean(other - first)),
        sd_db=float(np.std(other - first, ddof=1)) if len(first) > 1 else None,
        correlation=float(np.corrcoef(first, other)[0, 1]) if varies else None,
    )


def _repeatability_db(levels_db: np.ndarray) -> float | None:
    counts = np.isfinite(levels_db).sum(axis=0)
    if not (repeated := counts > 1).any():
        return None
    squares = np.nanvar(levels_db[:, repeated], axis=0) * counts[repeated]
    return float(np.sqrt(squares.sum() / (counts[repeated] - 1).sum()))
