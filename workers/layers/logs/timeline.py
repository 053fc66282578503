"""From a logger's times, with their ties, swaps and jumps, to one even time base."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workers.formats.instants import usual_step
from workers.formats.logger_times import past_midnight

Floats = NDArray[np.float64]
Rows = NDArray[np.intp] | slice

# A clock that goes back by less than this only wrote its rows out of order.
LONGEST_SWAP_S = 0.5
# A longer pause is taken for a clock that was set.
LONGEST_GAP_S = 3600.0
# A jump leaves a gap of this length, since nobody knows what happened during it.
JUMP_GAP_S = 0.5


@dataclass(frozen=True)
class Timeline:
    """`seconds` rise, and belong to `rows` of the table. They are the logger's until it jumps."""

    seconds: Floats
    rows: Rows
    step_s: float
    jumps_s: Floats
    # What the logger's clock is ahead by, before the first jump and after each.
    ahead_s: Floats

    def on_logger_clock(self, seconds: Floats) -> Floats:
        return seconds + self.ahead_s[np.searchsorted(self.jumps_s, seconds, "right")]


def mend(logged: Floats) -> Timeline:
    """For at least two finite times."""
    rows: Rows = slice(None)
    if (np.diff(logged) < 0).sum() > (np.diff(logged) > 0).sum():
        rows = slice(None, None, -1)
    seconds = past_midnight(logged[rows])
    if (stray := _strays(seconds)).any():
        rows, seconds = np.arange(len(logged))[rows][~stray], seconds[~stray]
    seconds, jumps_s, ahead_s = _without_jumps(seconds)
    if (np.diff(seconds) < 0).any():
        order = np.argsort(seconds, kind="stable")
        rows, seconds = np.arange(len(logged))[rows][order], seconds[order]
    step_s = usual_step(seconds)
    return Timeline(_without_bursts(seconds, step_s), rows, step_s, jumps_s, ahead_s)


def _strays(seconds: Floats) -> NDArray[np.bool_]:
    """Rows with no time, or with one far from those of both neighbours, which agree."""
    stray = ~np.isfinite(seconds)
    kept = np.flatnonzero(~stray) if stray.any() else slice(None)
    steps = np.diff(seconds[kept])
    far = np.abs(steps) > LONGEST_SWAP_S
    at = np.flatnonzero(far[:-1] & far[1:])
    at = at[np.abs(steps[at] + steps[at + 1]) < np.abs(steps[at]) / 2]
    stray[at + 1 if isinstance(kept, slice) else kept[at + 1]] = True
    return stray


def _without_jumps(seconds: Floats) -> tuple[Floats, Floats, Floats]:
    steps = np.diff(seconds)
    at = np.flatnonzero((steps < -LONGEST_SWAP_S) | (steps > LONGEST_GAP_S))
    ahead_s = np.r_[0.0, np.cumsum(steps[at] - JUMP_GAP_S)]
    if len(at):
        seconds = seconds - np.repeat(ahead_s, np.diff(np.r_[0, at + 1, len(seconds)]))
    return seconds, seconds[at + 1], ahead_s


def _without_bursts(seconds: Floats, step_s: float) -> Floats:
    """Rows stamped on arrival, or to the whole second, share a time that they were not taken at."""
    is_apart = np.diff(seconds) > step_s / 4
    if is_apart.mean() > 0.6:
        return seconds
    starts = np.flatnonzero(np.r_[True, is_apart])
    counts = np.diff(starts, append=len(seconds))
    spread = np.diff(seconds[starts], append=np.inf) / counts
    spread = np.where(spread > 1.5 * step_s, step_s, spread)
    rank = np.arange(len(seconds)) - np.repeat(starts, counts)
    return np.repeat(seconds[starts], counts) + rank * np.repeat(spread, counts)


def gaps_in(seconds: Floats, grid: Floats, longest_s: float) -> NDArray[np.bool_]:
    """Where `grid` lies outside `seconds`, or between two that are too far apart."""
    at = np.flatnonzero(np.diff(seconds) > longest_s)
    starts = np.searchsorted(grid, np.r_[-np.inf, seconds[at], seconds[-1] + longest_s], "right")
    stops = np.searchsorted(grid, np.r_[seconds[0] - longest_s, seconds[at + 1], np.inf])
    marks = np.zeros(len(grid) + 1, np.int8)
    np.add.at(marks, starts, 1)
    np.add.at(marks, stops, -1)
    return np.cumsum(marks[:-1], dtype=np.int8) > 0
