"""What is known of a rig before a fit: what was typed in, or else what robots are like."""

from dataclasses import dataclass, replace

import numpy as np

from workers.layers.motion import RigGeometry, Signal
from workers.layers.steps.crossing import Crossing
from workers.layers.steps.pulses import Pulse
from workers.layers.steps.step import GENTLEST_SLOPE, HIGHEST_MM

USUAL_WHEELBASE_M, USUAL_LOG_SPOT = 0.45, np.log(0.08)
# In wheelbases.
USUAL_WHEEL, SHORTEST_RAMP = 0.25, 0.04
# In wheelbases from the front axle: ahead, at it, under the body and behind.
SENSOR_PLACES = np.array([0.5, 0.1, -0.5, -1.2])
# Spreads of the wheelbase's logarithm and of the sensor's place, when typed in and when not.
TYPED_SPREADS, OPEN_SPREADS = (0.005, 0.015), (0.8, 0.4)


@dataclass(frozen=True)
class Belief:
    log_wheelbase: float
    wheelbase_spread: float
    ahead_m: float
    ahead_spread_m: float
    wheel_m: float | None

    @classmethod
    def of(cls, geometry: RigGeometry) -> "Belief":
        return cls(
            np.log(geometry.wheelbase_m or USUAL_WHEELBASE_M),
            (TYPED_SPREADS if geometry.wheelbase_m else OPEN_SPREADS)[0],
            geometry.tof_ahead_m or 0.0,
            (OPEN_SPREADS if geometry.tof_ahead_m is None else TYPED_SPREADS)[1],
            geometry.wheel_radius_m,
        )

    @property
    def is_open(self) -> bool:
        return self.wheelbase_spread == OPEN_SPREADS[0] or self.ahead_spread_m == OPEN_SPREADS[1]

    def pooled(self, fits: Crossing, spreads: Crossing) -> "Belief":
        """Every step was crossed by the same rig."""
        log_wheelbase, wheelbase_spread = _pooled(fits.log_wheelbase_m, spreads.log_wheelbase_m)
        ahead_m, ahead_spread_m = _pooled(fits.ahead_m, spreads.ahead * np.exp(log_wheelbase))
        return replace(
            self,
            log_wheelbase=log_wheelbase,
            wheelbase_spread=max(wheelbase_spread, TYPED_SPREADS[0]),
            ahead_m=ahead_m,
            ahead_spread_m=max(ahead_spread_m, TYPED_SPREADS[1]),
        )

    def starts(self, pulse: Pulse) -> list[Crossing]:
        """A ramp shorter than the wheelbase and one longer, for each place the sensor may be."""
        wheelbase_m = np.exp(self.log_wheelbase)
        share = np.clip(pulse.edge_m / pulse.width_m, 0.08, 0.8)
        is_placed = self.ahead_spread_m < OPEN_SPREADS[1]
        wheel = self.wheel_m / wheelbase_m if self.wheel_m else USUAL_WHEEL
        tilt = pulse.area_m / pulse.width_m
        return [
            Crossing._make(
                [
                    0,
                    *np.log([wheelbase_m, unit, unit * tilt, ramp, wheel]),
                    ahead,
                    USUAL_LOG_SPOT,
                    0,
                ]
            )
            for unit, ramp in ((1, 0.7 * share), (1 / share, 1 / share))
            for ahead in ([self.ahead_m / wheelbase_m] if is_placed else SENSOR_PLACES)
        ]

    def surprises(self, crossing: Crossing) -> list[Signal]:
        """Departures from what is known of the rig and of steps, each over its own spread."""
        wheel = (crossing.log_wheel - np.log(USUAL_WHEEL)) / 0.7
        if self.wheel_m:
            wheel = (crossing.log_wheel + crossing.log_wheelbase_m - np.log(self.wheel_m)) / 0.05
        gentleness = np.log(0.9 * GENTLEST_SLOPE) + crossing.log_ramp - crossing.log_height
        return [
            (crossing.log_wheelbase_m - self.log_wheelbase) / self.wheelbase_spread,
            (crossing.ahead_m - self.ahead_m) / self.ahead_spread_m,
            wheel,
            crossing.log_spot_m - USUAL_LOG_SPOT,
            crossing.give / 0.5,
            np.minimum(crossing.log_ramp - np.log(SHORTEST_RAMP), 0),
            np.maximum(gentleness, 0) / 0.15,
            np.maximum(np.log(crossing.height_m / (1.1 * HIGHEST_MM / 1000)), 0) / 0.15,
        ]


def _pooled(values: Signal, spreads: Signal) -> tuple[float, float]:
    """A weighted mean that gives little to strays. Its spread grows where the fits disagree."""
    weights = spreads**-2
    middle = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    weights = weights / (1 + ((values - middle) / spreads) ** 2 / 4)
    mean = np.average(values, weights=weights)
    scatter = np.average((values - mean) ** 2, weights=weights) / len(values)
    return float(mean), float(np.sqrt(1 / weights.sum() + scatter))
