"""Pulses of pitch.

While one axle is on a higher level than the other, the robot is tilted. So a step is one pulse,
whose area along the way is its height; a hump is two that cancel; and a change of grade is no
pulse, but a new level. A running median follows levels and ignores pulses.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from workers.layers.motion import Signal
from workers.layers.signals import marked_runs
from workers.layers.steps.step import GENTLEST_SLOPE, STEEPEST_GRADE
from workers.layers.steps.trace import CELL_M, Trace

# Each median's window, as cells to a bin. A window suits pulses of a certain share of its length.
BIN_CELLS, WINDOW_BINS = (4, 12, 36, 108, 216), 27
NARROWEST_SHARE, WIDEST_SHARE = 1 / 13, 1 / 3
FAINTEST_RAD = 0.022
# One change of grade, with vibration on top, stays under the first. Any ramp reaches the second,
# if the wheelbase lets it.
GRADE_RAD, STEEP_RAD = 1.3 * STEEPEST_GRADE, 0.84 * GENTLEST_SLOPE
# No step's pulse is wider: the longest ramp is 2 m.
WIDEST_M = 2.6
# Nor is a gentle one, which the wheelbase or half a hump sets. Without a speed, 12 s.
WIDEST_GENTLE_M, WIDEST_GENTLE_NOMINAL_M = 1.4, 6.0
FOOT_SHARE = 0.2
# A third of normal deviates are smaller than this.
LOWEST_THIRD = 0.43
FLANK_SHARE, SHORTEST_FLANK, LONGEST_FLANK = 1.0, 20, 100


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
    # The scatter of its flanks, and how much the pitch varies further out at its own scale.
    roughness_rad: float
    restlessness_rad: float
    # Forward acceleration that the tilt does not explain, in the direction that would cause it.
    surge_g: float
    has_speed: bool
    has_fine_speed: bool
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
    # How wide a pulse must be for each cell to be barred from its flanks.
    barred = np.full(len(trace), np.inf)
    taken = np.zeros(len(trace), bool)
    kept = []
    for outline in sorted(outlines, key=lambda each: _precedence(each, trace), reverse=True):
        top = slice(int(outline.rise + 0.5), int(outline.fall + 0.5) + 1)
        if taken[top].mean() < 0.02 + 1 / (outline.width + 1):
            taken[top] = True
            span = barred[outline.start : outline.stop]
            # A gentle pulse may be a stretch of grade, and so the base of a narrower one.
            np.minimum(span, 0 if outline.level_rad > STEEP_RAD else outline.width / 2, out=span)
            kept.append(outline)
    kept.sort(key=lambda outline: outline.rise)
    pulses = [_measured(trace, outline, barred) for outline in kept]
    return _without_bounces([pulse for pulse in pulses if _is_real(pulse)])


def _is_real(pulse: Pulse) -> bool:
    """Against its own flanks, it must keep most of the height that it had over the median."""
    least_rad = GRADE_RAD if pulse.is_cut else min(0.6 * pulse.outline.level_rad, GRADE_RAD)
    return pulse.area_m > 0 and pulse.peak_rad > least_rad


def _without_bounces(pulses: list[Pulse]) -> list[Pulse]:
    """A body that rings after a knock swings past level, and gives back what it overshot."""
    kept = pulses[:1]
    for pulse in pulses[1:]:
        knock = kept[-1]
        is_brief = pulse.outline.width < knock.outline.width and pulse.area_m < knock.area_m / 5
        if is_brief and pulse.sign != knock.sign and pulse.outline.start <= knock.outline.stop:
            kept[-1] = replace(knock, area_m=knock.area_m - pulse.area_m)
        else:
            kept.append(pulse)
    return kept


def _precedence(outline: Outline, trace: Trace) -> tuple[int, float]:
    """A steep pulse includes what rides on it. A gentle one is a grade, which steps may ride on."""
    if outline.width * CELL_M > WIDEST_M and trace.has_speed[int(outline.rise)]:
        return 0, outline.level_rad
    if outline.level_rad > STEEP_RAD:
        return 2, outline.level_rad * outline.width**0.5
    return 1, outline.level_rad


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
        runs = marked_runs(lifted > FAINTEST_RAD / 2)
        peaks = np.maximum.reduceat(lifted, runs[:, 0]) if len(runs) else np.empty(0)
        for start, stop in runs[
            (peaks > FAINTEST_RAD) & (np.diff(runs)[:, 0] > narrowest)
        ].tolist():
            outlines += _parted(lifted, start, stop, sign)
    return [
        outline
        for outline in outlines
        if narrowest <= outline.width <= WIDEST_SHARE * window and _stands_out(outline, trace)
    ]


def _stands_out(outline: Outline, trace: Trace) -> bool:
    """A median cuts corners where a grade changes, which leaves gentle pulses that are none."""
    if outline.level_rad > 1.5 * STEEP_RAD:
        return True
    middle, width = int((outline.rise + outline.fall) / 2), int(outline.width)
    widest_m = WIDEST_GENTLE_M if trace.has_speed[middle] else WIDEST_GENTLE_NOMINAL_M
    if outline.level_rad < GRADE_RAD and (width * CELL_M > widest_m or _is_cut(outline, trace)):
        return False
    top = _midmean(trace.pitch_rad[max(middle - width // 4, 0) : middle + width // 4 + 1])
    sides = (
        trace.pitch_rad[max(outline.start - width, 0) : outline.start],
        trace.pitch_rad[outline.stop : outline.stop + width],
    )
    drops = [top - np.sort(side)[len(side) // 2] for side in sides if len(side)]
    lift = outline.sign * trace.heading[middle]
    return all(lift * drop > 0.42 * outline.level_rad for drop in drops)


def _is_cut(outline: Outline, trace: Trace) -> bool:
    return outline.start == 0 or outline.stop == len(trace)


def _running_median(pitch: Signal, cells: int) -> Signal:
    bins = pitch[: len(pitch) // cells * cells].reshape(-1, cells).mean(axis=1)
    reach = WINDOW_BINS // 2
    medians = median_filter(np.pad(bins, reach, "symmetric"), WINDOW_BINS)[reach:-reach]
    # Straight lines between the bins' middles, several times as fast as np.interp.
    medians = np.pad(medians, (1, 2), "edge")
    lines = medians[:-1, None] + np.diff(medians)[:, None] * ((np.arange(cells) + 0.5) / cells)
    return lines.ravel()[cells // 2 :][: len(pitch)]


def _parted(lifted: Signal, start: int, stop: int, sign: int) -> list[Outline]:
    """A slight grade may join two pulses into one run."""
    run = lifted[start:stop]
    # A wheel's knock overshoots, so the level is the mean of the upper part and not the peak.
    level = float(run[run >= run.max() / 2].mean())
    level = float(run[run >= 0.7 * level].mean())
    high = start + np.flatnonzero(run >= level / 2)
    pieces = np.split(high, np.flatnonzero(np.diff(high) > 2 + len(high) / 3) + 1)
    if len(pieces) == 1:
        return [_outline(lifted, int(high[0]), int(high[-1]), sign, level)]
    borders = [start, *((one[-1] + other[0]) // 2 for one, other in pairwise(pieces)), stop]
    return [each for part in pairwise(borders) for each in _parted(lifted, *part, sign)]


def _outline(lifted: Signal, first: int, last: int, sign: int, level: float) -> Outline:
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


def _measured(trace: Trace, outline: Outline, barred: Signal) -> Pulse:
    span = slice(outline.start, outline.stop)
    places = np.arange(outline.start, outline.stop)
    has_speed = bool(trace.has_speed[span].mean() > 0.9)
    flanks = _flanks(outline, barred, has_speed)
    seen = [flank for flank in flanks if len(flank)] or [places[[0, -1]]]
    middles = [flank.sum() / len(flank) for flank in seen]
    levels = [_midmean(trace.pitch_rad[flank]) for flank in seen]
    base = np.interp(places, middles, levels)
    tilt = trace.pitch_rad[span] - base
    # The angle lies between its sine and its tangent, as a logged speed lies between that along
    # the ground and that on the plan.
    lifted = outline.sign * tilt * trace.heading[span]
    # A gentle pulse's feet may reach into a tall neighbour.
    lifted = np.where(abs(lifted) < 2.2 * outline.level_rad, lifted, 0)
    weights = np.maximum(lifted, 1e-9)
    top = lifted[(places > outline.rise - 1) & (places < outline.fall)]
    peak = float(np.sort(top)[-max(1, int(outline.width / 3)) :].mean())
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
        restlessness_rad=_restlessness_rad(trace.pitch_rad, outline),
        surge_g=float((surge * np.sign(tilt)) @ weights / weights.sum()),
        has_speed=has_speed,
        has_fine_speed=has_speed and not trace.is_speed_rough[outline.start],
        gap_share=float(trace.gap[span].mean()),
        is_cut=_is_cut(outline, trace),
    )


def _flanks(outline: Outline, barred: Signal, has_speed: bool) -> list[np.ndarray]:
    """The nearest cells on each side that belong to no pulse."""
    length = max(int(FLANK_SHARE * (outline.stop - outline.start)), SHORTEST_FLANK)
    length = min(length, LONGEST_FLANK) if has_speed else length
    reach = 5 * length + 10 * SHORTEST_FLANK
    before = np.arange(outline.start - 1, max(outline.start - reach, 0) - 1, -1)
    after = np.arange(outline.stop, min(outline.stop + reach, len(barred)))
    return [side[barred[side] > outline.width][:length] for side in (before, after)]


def _restlessness_rad(pitch: Signal, outline: Outline) -> float:
    """A standard deviation, from the calmest third of the ground so that other steps add little."""
    lag, reach = int(outline.width / 3) + 1, int(8 * outline.width) + 1
    around = pitch[max(outline.start - reach, 0) : outline.stop + reach]
    changes = np.sort(abs(around[lag:] - around[:-lag]))
    return float(changes[len(changes) // 3] / LOWEST_THIRD) if len(changes) else 0.0


def _midmean(values: Signal) -> float:
    trim = len(values) // 5
    return float(np.sort(values)[trim : len(values) - trim].mean())
