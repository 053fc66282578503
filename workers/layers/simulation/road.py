"""What lies along a simulated lane. Each feature starts at `at_m` and adds its own height."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workers.layers.motion import Signal

GRID_M = 0.005
# The profile runs this far past each end, for the wheels and the distance sensor.
RUN_OUT_M = 3.0
VERTICAL = 1000.0


@dataclass(frozen=True)
class Edge:
    """A layer's edge: up if `height_mm` is positive. `slope` is rise over run."""

    at_m: float
    height_mm: float
    slope: float = 1.0

    @property
    def length_m(self) -> float:
        return abs(self.height_mm) / 1000 / self.slope

    def heights_m(self, along_m: Signal) -> Signal:
        return self.height_mm / 1000 * np.clip(along_m / self.length_m, 0, 1)


@dataclass(frozen=True)
class Hump:
    """A pothole if `height_mm` is negative. Without a `slope` it is rounded, with one flat."""

    at_m: float
    height_mm: float
    length_m: float = 1.0
    slope: float | None = None

    def heights_m(self, along_m: Signal) -> Signal:
        inside_m = np.maximum(np.minimum(along_m, self.length_m - along_m), 0)
        if self.slope is None:
            return self.height_mm / 1000 * np.sin(np.pi * inside_m / self.length_m) ** 2
        return np.sign(self.height_mm) * np.minimum(
            inside_m * self.slope, abs(self.height_mm) / 1000
        )


@dataclass(frozen=True)
class Grade:
    """The grade changes by `change_pct` over a vertical curve."""

    at_m: float
    change_pct: float
    length_m: float = 0.5

    def heights_m(self, along_m: Signal) -> Signal:
        curved_m = np.clip(along_m, 0, self.length_m)
        run_m = curved_m**2 / (2 * self.length_m) + np.maximum(along_m - self.length_m, 0)
        return self.change_pct / 100 * run_m


Feature = Edge | Hump | Grade


def loose_stone(at_m: float, height_mm: float = 20) -> Hump:
    return Hump(at_m, height_mm, length_m=2 * height_mm / 1000, slope=2.0)


@dataclass(frozen=True)
class Road:
    length_m: float
    features: Sequence[Feature] = ()

    @property
    def edges(self) -> list[Edge]:
        return [feature for feature in self.features if isinstance(feature, Edge)]

    def profile(self) -> tuple[Signal, Signal]:
        """Distances and heights. A feature is worked out only where it bends."""
        along_m = np.arange(-RUN_OUT_M, self.length_m + RUN_OUT_M, GRID_M)
        bends = np.zeros(len(along_m))
        for feature in self.features:
            ends_m = feature.at_m - 2 * GRID_M, feature.at_m + feature.length_m + 3 * GRID_M
            part = slice(*np.searchsorted(along_m, ends_m))
            bends[part] += np.diff(
                feature.heights_m(along_m[part] - feature.at_m), 2, prepend=[0, 0]
            )
        return along_m, bends.cumsum().cumsum()
