"""Which pulses are steps, which are not, and which lie between."""

from itertools import pairwise

import numpy as np

from workers.layers.motion import RigGeometry
from workers.layers.steps.pulses import GRADE_RAD, STEEP_RAD, Pulse
from workers.layers.steps.scale import Sized
from workers.layers.steps.step import (
    GENTLEST_SLOPE,
    HIGHEST_MM,
    HOLD_M,
    LONGEST_HUMP_M,
    LOWEST_MM,
    STEEPEST_GRADE,
    Step,
)
from workers.layers.steps.trace import CELL_M, Trace

# Each limit of the definition is widened by what a measurement at that limit may be off by.
LOW_M, HIGH_M = 0.88 * LOWEST_MM / 1000, 1.14 * HIGHEST_MM / 1000
HUMP_M, HELD_M = 1.08 * LONGEST_HUMP_M, 0.9 * HOLD_M
UNEVENNESS_M = 0.02
LONGEST_WHEELBASE_M = 0.8
# In the trace's metres: 3 s and 12 s at the nominal speed.
BRIEF_M, LONGEST_WHEELBASE_PULSE_M = 1.5, 6.0
# Two pulses cancel if their areas differ by less than this share of the larger.
# Those that touch blur each other.
CANCELLING_SHARE, TOUCHING_SHARE = 0.45, 0.6
# The most that a nose dips under braking, for each g and in all.
DIVE_RAD_PER_G, DEEPEST_DIVE_RAD = 0.4, 0.09
SEEN_AFTER_M = 0.8
LOST_SHARE = 0.15
CLEAR_OF_ROUGHNESS = 6.0


def judge(trace: Trace, sized: list[Sized], geometry: RigGeometry) -> list[tuple[float, Step]]:
    """Each step with its cell. Distances count from the start of `trace`."""
    left, brief = _without_humps(sized, geometry)
    left = [each for each in left if _is_notable(each, geometry)]
    brief |= _crowded(left, geometry)
    return [
        (each.pulse.centre, _step(trace, each, _doubt(trace, each, geometry, each in brief)))
        for each in left
    ]


def worth_fitting(pulses: list[Pulse], geometry: RigGeometry) -> list[Pulse]:
    """Those with no good speed that may be steps: a hump's two halves lie too close for a fit."""
    halves = {
        pulse
        for one, other in pairwise(pulses)
        if cancel(one, other) and _are_close(one, other)
        for pulse in (one, other)
    }
    least_rad = 0.65 * least_peak_rad(geometry)
    return [
        pulse
        for pulse in pulses
        if pulse.peak_rad > least_rad
        and not (pulse.has_fine_speed or pulse.is_cut or pulse in halves)
    ]


def least_peak_rad(geometry: RigGeometry) -> float:
    """The tilt that the lowest and gentlest step gives this robot."""
    return min(LOWEST_MM / 1000 / (geometry.wheelbase_m or LONGEST_WHEELBASE_M), GENTLEST_SLOPE)


def cancel(one: Pulse, other: Pulse) -> bool:
    larger_m = max(one.area_m, other.area_m)
    lower_rad, higher_rad = sorted((one.peak_rad, other.peak_rad))
    is_grade = lower_rad < min(GRADE_RAD, 0.55 * higher_rad)
    share = TOUCHING_SHARE if other.outline.start <= one.outline.stop else CANCELLING_SHARE
    is_equal = abs(one.area_m - other.area_m) < share * larger_m
    return one.sign != other.sign and is_equal and not is_grade


def _are_close(one: Pulse, other: Pulse) -> bool:
    """At any speed, the level between two steps is longer than either's ramp."""
    return other.outline.rise - one.outline.fall < min(one.outline.width, other.outline.width)


def _is_braking(pulse: Pulse) -> bool:
    return pulse.peak_rad < min(DIVE_RAD_PER_G * pulse.surge_g, DEEPEST_DIVE_RAD)


def _without_humps(sized: list[Sized], geometry: RigGeometry) -> tuple[list[Sized], set[Sized]]:
    """Pairs off pulses that cancel, the closest first. Also gives pairs too long for a hump."""
    pairs = [
        (_apart_m(one, other), one, other)
        for place, one in enumerate(sized)
        for other in sized[place + 1 : place + 4]
        if cancel(one.pulse, other.pulse) and not _holds(one, other, geometry)
    ]
    humps: set[Sized] = set()
    brief: set[Sized] = set()
    for apart_m, *pair in sorted(pairs, key=lambda each: each[0]):
        if humps.isdisjoint(pair) and brief.isdisjoint(pair):
            (humps if apart_m <= HUMP_M else brief).update(pair)
    return [each for each in sized if each not in humps], brief


def _apart_m(one: Sized, other: Sized) -> float:
    apart_m = (other.pulse.centre - one.pulse.centre) * CELL_M * (one.scale + other.scale) / 2
    is_guess = not (one.pulse.has_speed and other.pulse.has_speed)
    return min(apart_m, HUMP_M) if is_guess and _are_close(one.pulse, other.pulse) else apart_m


def _holds(one: Sized, other: Sized, geometry: RigGeometry) -> bool:
    ramps_m = _ramp_m(one, geometry) + _ramp_m(other, geometry) if one.is_measured else 0
    return _apart_m(one, other) - ramps_m / 2 >= HELD_M


def _ramp_m(sized: Sized, geometry: RigGeometry) -> float:
    """The shortest that the pulse allows. Round wheels lengthen its edges."""
    width_m = sized.pulse.width_m * sized.scale
    is_long = width_m > 1.2 * (geometry.wheelbase_m or LONGEST_WHEELBASE_M)
    return width_m if is_long else 0.6 * sized.pulse.edge_m * sized.scale


def _crowded(sized: list[Sized], geometry: RigGeometry) -> set[Sized]:
    """Those whose level another one ends too soon, and those that take back part of a rise."""
    crowded = set()
    for one, other in pairwise(sized):
        if one.is_measured and other.is_measured and not _holds(one, other, geometry):
            if other.pulse.area_m > one.pulse.area_m / 3 and _height_m(other) >= LOW_M:
                crowded.add(one)
            if one.pulse.sign != other.pulse.sign and _height_m(one) >= LOW_M:
                crowded.add(other)
    return crowded


def _height_m(sized: Sized) -> float:
    return sized.pulse.area_m * sized.scale if sized.height_m is None else sized.height_m


def _is_notable(sized: Sized, geometry: RigGeometry) -> bool:
    """Whether it is more than braking, a change of grade, a stone or the road's unevenness."""
    pulse = sized.pulse
    if _is_braking(pulse):
        return False
    if pulse.peak_rad < 0.65 * least_peak_rad(geometry) and pulse.peak_rad < GRADE_RAD:
        return False
    if pulse.peak_rad < GRADE_RAD and (pulse.is_cut or not _is_steep(sized, geometry)):
        return False
    return _height_m(sized) >= UNEVENNESS_M * (1 if sized.is_measured else 0.5)


def _is_steep(sized: Sized, geometry: RigGeometry) -> bool:
    """A gentler tilt will do only where the wheelbase, and not the ramp, has limited it."""
    pulse = sized.pulse
    if pulse.peak_rad >= STEEP_RAD:
        return True
    if sized.is_measured:
        longest_m = max(
            geometry.wheelbase_m or LONGEST_WHEELBASE_M, _height_m(sized) / GENTLEST_SLOPE
        )
        return pulse.width_m * sized.scale <= (1.2 + sized.spread) * longest_m + 0.05
    wheelbases = pulse.width_m * sized.scale / (geometry.wheelbase_m or LONGEST_WHEELBASE_M)
    most = 3.0 if pulse.peak_rad > GRADE_RAD else 1.6
    if pulse.peak_rad > 1.15 * STEEPEST_GRADE and wheelbases < most:
        return pulse.width_m <= LONGEST_WHEELBASE_PULSE_M
    return pulse.width_m <= BRIEF_M


def _doubt(trace: Trace, sized: Sized, geometry: RigGeometry, is_brief: bool) -> str:
    pulse, height_m = sized.pulse, sized.height_m
    seen_after_m = (len(trace) - pulse.outline.fall) * CELL_M * sized.scale
    leeway = 1 + 2.5 * sized.spread
    is_low = (
        height_m * leeway < LOW_M if height_m else pulse.peak_rad < 0.82 * least_peak_rad(geometry)
    )
    doubts = {
        "Part of the log is missing here.": pulse.gap_share > LOST_SHARE,
        "The log starts or ends on it.": pulse.is_cut,
        "The new level holds for less than 3 m.": is_brief,
        "It is lower than 40 mm.": is_low,
        "It is higher than 200 mm.": (height_m or 0) > HIGH_M * leeway,
        "Its ramp is gentler than 1:10.": not _is_steep(sized, geometry),
        "The log ends too soon after it to tell it from a hump.": seen_after_m < SEEN_AFTER_M,
        "The ground around it is nearly as rough.": _clearance(pulse) < CLEAR_OF_ROUGHNESS,
    }
    return next((doubt for doubt, applies in doubts.items() if applies), "")


def _clearance(pulse: Pulse) -> float:
    return pulse.peak_rad / max(pulse.restlessness_rad, 1e-6)


def _step(trace: Trace, sized: Sized, doubt: str) -> Step:
    pulse, outline = sized.pulse, sized.pulse.outline
    clearness = 1 - np.exp(-_clearance(pulse) / 10)
    held = min((len(trace) - outline.fall) * CELL_M * sized.scale / HOLD_M, 1)
    sureness = clearness * held * (1 if sized.is_measured else 0.8)
    return Step(
        time_s=float(trace.time_s[round(pulse.centre)]),
        start_s=float(trace.time_s[outline.start]),
        end_s=float(trace.time_s[outline.stop - 1]),
        direction="up" if pulse.sign > 0 else "down",
        step_mm=None if sized.height_m is None or sized.is_rough else 1000 * sized.height_m,
        confidence=round(float(0.45 * sureness if doubt else 0.5 + 0.5 * sureness), 2),
        distance_m=(pulse.centre + 0.5) * CELL_M if pulse.has_speed else None,
        doubt=doubt,
    )
