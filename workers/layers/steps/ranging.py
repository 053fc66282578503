"""Heights without a speed, from the distance sensor and the rig's geometry.

The sensor rides on the robot, so it shows a step only in passing: it meets the ramp before or
after the front wheel does. That transient is in true metres, and so sets the scale that pitch
lacks. A crossing is fitted to both signals. What is not known of the rig is fitted too, and a
height is given only if the signals leave little doubt of it.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from workers.layers.motion import RigGeometry, Signal
from workers.layers.signals import means_between
from workers.layers.steps.belief import Belief
from workers.layers.steps.crossing import Crossing, signals
from workers.layers.steps.least_squares import minimise
from workers.layers.steps.pulses import Pulse
from workers.layers.steps.scale import NEIGHBOURHOOD_CELLS, Sized
from workers.layers.steps.step import HIGHEST_MM
from workers.layers.steps.trace import Trace

POINTS = 72
# Pulses fitted at once, which bounds memory on rough ground.
LOT = 24
# Vibration and the model's own faults last over several points, which so count as fewer.
POINTS_ALIKE = 3.0
TOF_NOISE_M, PITCH_FAULT, TOF_FAULT = 0.0015, 0.04, 0.1
LEAST_READ_SHARE = 0.5
# The most that a height's logarithm may be in doubt, and the most that a fit may miss by.
WIDEST_SPREAD, WORST_COST = 0.09, 150.0
# With the wheelbase fitted too, a height in more doubt than this is often over 8 % off.
WIDEST_OPEN_SPREAD = 0.06
# A second fit with another height leaves the matter open unless it is this much worse.
CLEAR_LEAD, OTHER_HEIGHT = 2.0, 0.12
# A height past any layer's needs this much more evidence.
TOO_HIGH_COST = 15.0
# How far the speed's logarithm is taken to differ between neighbouring steps.
STEADINESS = 0.2
NUDGES = np.array([0.004, 0.02, 0.01, 0.01, 0.03, 0.05, 0.01, 0.05, 0.05])


@dataclass(frozen=True)
class Evidence:
    """One row for each pulse. Places are in widths of the pulse, from its centre."""

    places: Signal
    pitch_rad: Signal
    range_m: Signal
    pitch_weight: Signal
    range_weight: Signal
    sign: Signal
    mount_m: Signal


def fit_pulses(trace: Trace, pulses: list[Pulse], geometry: RigGeometry) -> dict[Pulse, Sized]:
    seen = {pulse: row for pulse in pulses if (row := _evidence(trace, pulse))}
    if not seen:
        return {}
    belief = Belief.of(geometry)
    clear, fits, spreads = _fitted(seen, belief)
    if belief.is_open and len(clear) > 1:
        clear, fits, spreads = _fitted(seen, belief.pooled(fits, spreads))
    doubts = np.hypot(spreads.log_height, spreads.log_wheelbase_m)
    sizes = np.transpose([fits.unit_m, fits.height_m, doubts]).tolist()
    widest = WIDEST_SPREAD if geometry.wheelbase_m else WIDEST_OPEN_SPREAD
    return {
        pulse: Sized(pulse, unit_m / pulse.width_m, height_m, spread, is_rough=spread > widest)
        for pulse, (unit_m, height_m, spread) in zip(clear, sizes, strict=True)
        if spread < WIDEST_SPREAD
    }


def _fitted(
    seen: dict[Pulse, tuple[Signal, ...]], belief: Belief
) -> tuple[list[Pulse], Crossing, Crossing]:
    """The pulses whose best fit is good and has no rival, those fits, and their standard errors."""
    rows = list(seen.items())
    lots = [_solved(dict(rows[start : start + LOT]), belief) for start in range(0, len(rows), LOT)]
    fits, costs, spreads = map(np.concatenate, zip(*lots, strict=True))
    tried = Crossing(*np.moveaxis(fits, -1, 0))
    scales = np.log(tried.unit_m / [[pulse.width_m] for pulse in seen])
    costs += TOO_HIGH_COST * (tried.height_m > 1.2 * HIGHEST_MM / 1000)
    costs += _unsteadiness(scales, costs, list(seen))
    best = np.arange(len(seen)), costs.argmin(axis=1)
    is_other = abs(np.log(tried.height_m / tried.height_m[best][:, None])) > OTHER_HEIGHT
    has_rival = (is_other & (costs < costs[best][:, None] + CLEAR_LEAD)).any(axis=1)
    is_clear = ~has_rival & (costs[best] < WORST_COST)
    clear = list(compress(seen, is_clear))
    return clear, Crossing(*fits[best][is_clear].T), Crossing(*spreads[best][is_clear].T)


def _solved(seen: dict[Pulse, tuple[Signal, ...]], belief: Belief) -> tuple[Signal, Signal, Signal]:
    parts = zip(*seen.values(), strict=True)
    evidence = Evidence(*(np.array(part, np.float32)[:, None, None] for part in parts))
    starts = np.array([belief.starts(pulse) for pulse in seen])
    return minimise(lambda tried: _misses(tried, evidence, belief), starts, NUDGES)


def _evidence(trace: Trace, pulse: Pulse) -> tuple[Signal, ...] | None:
    outline = pulse.outline
    reach = (outline.stop - outline.start) / 2 + outline.width
    start, stop = max(int(pulse.centre - reach), 0), min(int(pulse.centre + reach) + 1, len(trace))
    cells = np.arange(start, stop)
    ranges_m = trace.tof_m[start:stop]
    is_read = np.isfinite(ranges_m)
    around_m = trace.tof_m[max(start - len(cells), 0) : stop + len(cells)]
    if is_read.mean() < LEAST_READ_SHARE or np.nanmax(ranges_m) == np.nanmin(ranges_m):
        return None
    mount_m = np.median(around_m[np.isfinite(around_m)])
    base = np.interp(cells, (outline.start, outline.stop), pulse.base_rad)
    change_m = _binned(np.interp(cells, cells[is_read], ranges_m[is_read]) - mount_m)
    pitch_fault = np.hypot(pulse.roughness_rad, PITCH_FAULT * pulse.peak_rad)
    range_fault = np.hypot(TOF_NOISE_M, TOF_FAULT * abs(change_m).max())
    return (
        (_binned(cells) - pulse.centre) / outline.width,
        _binned(trace.pitch_rad[start:stop] - base),
        change_m,
        np.array([1 / pitch_fault / POINTS_ALIKE**0.5]),
        _binned(is_read) / range_fault / POINTS_ALIKE**0.5,
        np.array([float(pulse.sign)]),
        np.array([mount_m]),
    )


def _binned(values: np.ndarray) -> Signal:
    return means_between(values, np.linspace(0, len(values), POINTS + 1))


def _misses(tried: Signal, evidence: Evidence, belief: Belief) -> Signal:
    crossing = Crossing(*np.moveaxis(tried, -1, 0).astype(np.float32, order="C")[..., None])
    pitch_rad, range_m = signals(crossing, evidence.places, evidence.sign, evidence.mount_m)
    misses = [
        (pitch_rad - evidence.pitch_rad) * evidence.pitch_weight,
        (range_m - evidence.range_m) * evidence.range_weight,
    ]
    # A knock or a stray reading weighs less than its square.
    softened = [miss / np.sqrt(np.sqrt(1 + miss**2)) for miss in misses]
    return np.concatenate([*softened, *belief.surprises(crossing)], axis=-1, dtype=np.float32)


def _unsteadiness(scales: Signal, costs: Signal, pulses: list[Pulse]) -> Signal:
    """Favours the fit whose speed is the receiver's, or that of the steps around, never by much."""
    best = scales[np.arange(len(pulses)), costs.argmin(axis=1)]
    centres = np.array([pulse.centre for pulse in pulses])
    extra = np.zeros_like(costs)
    for row, pulse in enumerate(pulses):
        near = (abs(centres - pulse.centre) < NEIGHBOURHOOD_CELLS) & (centres != pulse.centre)
        if pulse.has_speed or near.any():
            expected = 0 if pulse.has_speed else np.median(best[near])
            extra[row] = 2 * np.log1p(((scales[row] - expected) / STEADINESS) ** 2)
    return extra
