"""Pulses of pitch.

While one axle is on a higher level than the other, the robot is tilted. So a step is one pulse,
whose area along the way is its height; a hump is two that cancel; and a change of grade is no
pulse, but a new level. A running median follows levels and ignores pulses.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from workers.layers.motion import Signal
from workers.layers.steps.trace import CELL_M, Trace

# Each median's window, as cells to a bin. A window suits pulses of a certain share of its length.
BIN_CELLS, WINDOW_BINS = (4, 12, 36, 108, 216), 27
NARROWEST_SHARE, WIDEST_SHARE = 1 / 13, 1 / 3
FAINTEST_RAD = 0.022
# No change of grade, with vibration on top, stands this high.
STEEP_RAD = 0.065
# No step's pulse is wider: the longest ramp is 2 m.
WIDEST_M = 2.6
FOOT_SHARE = 0.2
FLANK_SHARE, SHORTEST_FLANK = 1.0, 20


@dataclass(frozen=True)
class Outline:
    """In cells: the feet, and the crossings of half the height."""

    start: int
    rise: float
    fall: float
    stop: int
    sign: int
    level_rad: float

    @property
    def width(self) -> float:
        return self.fall - self.rise


@dataclass(frozen=True)
class Pulse:
    """Lengths are true only with `has_speed`. Without it they are at the nominal speed."""

    outline: Outline
    centre: float
    area_m: float
    peak_rad: float
    # Of the edges, from foot to top.
    edge_m: float
    # The pitch without the pulse, at its two feet.
    base_rad: tuple[float, float]
    roughness_rad: float
    # Forward acceleration that the tilt does not explain, in the direction that would cause it.
    surge_g: float
    has_speed: bool
    gap_share: float
    is_cut: bool

    @property
    def sign(self) -> int:
        return self.outline.sign

    @property
    def width_m(self) -> float:
        return self.outline.width * CELL_M


def find_pulses(trace: Trace) -> list[Pulse]:
    outlines = [each for cells in BIN_CELLS for each in _outlines(trace, cells)]
    busy = np.zeros(len(trace), bool)
    taken = np.zeros(len(trace), bool)
    kept = []
    for outline in sorted(outlines, key=lambda each: _precedence(each, trace), reverse=True):
        top = slice(int(outline.rise + 0.5), int(outline.fall + 0.5) + 1)
        if taken[top].mean() < 0.02 + 1 / (outline.width + 1):
            taken[top] = busy[outline.start : outline.stop] = True
            kept.append(outline)
    kept.sort(key=lambda outline: outline.rise)
    return [_measured(trace, outline, busy) for outline in kept]


def _precedence(outline: Outline, trace: Trace) -> tuple[int, float]:
    """A steep pulse includes what rides on it. A gentle one is a grade, which steps may ride on."""
    if outline.width * CELL_M > WIDEST_M and trace.has_speed[int(outline.rise)]:
        return 0, outline.level_rad
    if outline.level_rad > STEEP_RAD:
        return 2, outline.level_rad * outline.width**0.5
    return 1, outline.level_rad * outline.width**0.1


def _outlines(trace: Trace, cells: int) -> list[Outline]:
    if len(trace) < 3 * cells:
        return []
    window = cells * WINDOW_BINS
    tilt = uniform_filter1d(trace.pitch_rad - _running_median(trace.pitch_rad, cells), cells // 4)
    tilt *= trace.heading
    narrowest = 0 if cells == BIN_CELLS[0] else NARROWEST_SHARE * window
    outlines = []
    for sign in (1, -1):
        lifted = sign * tilt
        borders = np.flatnonzero(np.diff(lifted > FAINTEST_RAD / 2, prepend=False, append=False))
        runs = borders.reshape(-1, 2)
        peaks = np.maximum.reduceat(lifted, runs[:, 0]) if len(runs) else np.empty(0)
        for start, stop in runs[
            (peaks > FAINTEST_RAD) & (np.diff(runs)[:, 0] > narrowest)
        ].tolist():
            outline = _outline(lifted, start, stop, sign)
            if narrowest <= outline.width <= WIDEST_SHARE * window:
                outlines.append(outline)
    return outlines


def _running_median(pitch: Signal, cells: int) -> Signal:
    bins = pitch[: len(pitch) // cells * cells].reshape(-1, cells).mean(axis=1)
    reach = WINDOW_BINS // 2
    medians = median_filter(np.pad(bins, reach, "symmetric"), WINDOW_BINS)[reach:-reach]
    return np.interp(np.arange(len(pitch)), (np.arange(len(bins)) + 0.5) * cells - 0.5, medians)


def _outline(lifted: Signal, start: int, stop: int, sign: int) -> Outline:
    run = lifted[start:stop]
    # A wheel's knock overshoots, so the level is the mean of the upper half and not the peak.
    level = float(run[run >= run.max() / 2].mean())
    level = float(run[run >= 0.7 * level].mean())
    high = np.flatnonzero(run >= level / 2)
    first, last = start + int(high[0]), start + int(high[-1])
    reach = int(0.6 * (last - first)) + 2
    before, after = lifted[max(first - reach, 0) : first][::-1], lifted[last + 1 : last + 1 + reach]
    margin = 1 + (last - first) // 25
    return Outline(
        start=max(first - _foot(before, level) - margin, 0),
        rise=max(first - 0.5, 0),
        fall=last + 0.5,
        stop=min(last + 1 + _foot(after, level) + margin, len(lifted)),
        sign=sign,
        level_rad=level,
    )


def _foot(outward: Signal, level: float) -> int:
    """How far out the edge, carried on in a line, meets the base."""
    is_low = outward < FOOT_SHARE * level
    low = int(is_low.argmax()) if is_low.any() else len(outward)
    return min(round((low + 0.5) * 0.5 / (0.5 - FOOT_SHARE)), len(outward))


def _measured(trace: Trace, outline: Outline, busy: NDArray[np.bool_]) -> Pulse:
    span = slice(outline.start, outline.stop)
    places = np.arange(outline.start, outline.stop)
    flanks = _flanks(outline, busy)
    seen = [flank for flank in flanks if len(flank)] or [places[[0, -1]]]
    middles = [flank.sum() / len(flank) for flank in seen]
    levels = [_midmean(trace.pitch_rad[flank]) for flank in seen]
    base = np.interp(places, middles, levels)
    tilt = trace.pitch_rad[span] - base
    # The angle lies between its sine and its tangent, as a logged speed lies between that along
    # the ground and that on the plan.
    lifted = outline.sign * tilt * trace.heading[span]
    weights = np.maximum(lifted, 1e-9)
    peak = float(np.sort(lifted)[-max(1, int(outline.width / 4)) :].mean())
    around = np.concatenate(seen)
    surge = trace.forward_g[span] - trace.forward_g[around].mean() - tilt
    scatter = trace.pitch_rad[around] - np.repeat(levels, [len(flank) for flank in seen])
    return Pulse(
        outline=outline,
        centre=float(places @ weights / weights.sum()),
        area_m=float(lifted.sum() * CELL_M),
        peak_rad=peak,
        edge_m=float(((lifted > 0.2 * peak) & (lifted < 0.8 * peak)).sum() / 1.2 * CELL_M),
        base_rad=(float(base[0]), float(base[-1])),
        roughness_rad=float(np.sqrt(scatter @ scatter / len(scatter))),
        surge_g=float((surge * np.sign(tilt)) @ weights / weights.sum()),
        has_speed=bool(trace.has_speed[span].mean() > 0.9),
        gap_share=float(trace.gap[span].mean()),
        is_cut=len(seen) < 2,
    )


def _flanks(outline: Outline, busy: NDArray[np.bool_]) -> tuple[np.ndarray, np.ndarray]:
    """The nearest cells on each side that belong to no pulse."""
    length = max(int(FLANK_SHARE * (outline.stop - outline.start)), SHORTEST_FLANK)
    earliest = max(outline.start - 8 * length, 0)
    before = earliest + np.flatnonzero(~busy[earliest : outline.start])[-length:]
    after = outline.stop + np.flatnonzero(~busy[outline.stop : outline.stop + 8 * length])[:length]
    return before, after


def _midmean(values: Signal) -> float:
    trim = len(values) // 5
    return float(np.sort(values)[trim : len(values) - trim].mean())
