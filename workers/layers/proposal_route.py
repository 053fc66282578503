"""From a run's own record of itself to steps and blind spots by distance along the road."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workers.layers.proposal import Crossing, Floats, Span

# A step that is driven over again comes within this of where it was the first time.
SAME_STEP_M = 3.0
SHORTEST_BLIND_M = 0.3


@dataclass(frozen=True)
class Course:
    """One pass of a run. `driven_m` counts reversing off, and `along_m` is NaN off the road."""

    time_s: Floats
    driven_m: Floats
    along_m: Floats

    @cached_property
    def span_m(self) -> Span:
        return float(np.nanmin(self.along_m)), float(np.nanmax(self.along_m))

    @cached_property
    def facing(self) -> int:
        """1 if the robot's nose points up-station."""
        on_road = np.isfinite(self.along_m)
        driven_m, along_m = self.driven_m[on_road], self.along_m[on_road]
        return 1 if (driven_m - driven_m.mean()) @ (along_m - along_m.mean()) >= 0 else -1

    def distance_at(self, time_s: float) -> float | None:
        at_m = float(np.interp(time_s, self.time_s, self.along_m, np.nan, np.nan))
        return None if np.isnan(at_m) else at_m

    def crossings(self, steps: Sequence[Mapping[str, Any]]) -> list[Crossing]:
        """A step that was crossed several times, by reversing over it, is one."""
        found: list[tuple[Crossing, float]] = []
        for step in steps:
            if (at_m := self.distance_at(step["time_s"])) is None:
                continue
            before, after = np.interp([step["start_s"], step["end_s"]], self.time_s, self.driven_m)
            way = self.facing * (-1 if after < before else 1)
            rise = way * (1 if step["direction"] == "up" else -1)
            crossing = Crossing(at_m, rise, step["step_mm"], bool(step["doubt"]))
            _add_once(found, crossing, (before + after) / 2)
        return sorted((crossing for crossing, _ in found), key=lambda crossing: crossing.at_m)

    def blind_m(self, gaps_s: Sequence[Sequence[float]]) -> list[Span]:
        ends = (np.interp(gap_s, self.time_s, self.along_m) for gap_s in gaps_s)
        spans = ((float(ends_m.min()), float(ends_m.max())) for ends_m in ends)
        return [span for span in spans if span[1] - span[0] > SHORTEST_BLIND_M]


def _add_once(found: list[tuple[Crossing, float]], crossing: Crossing, driven_m: float) -> None:
    for index, (other, other_driven_m) in enumerate(found):
        apart_m = min(abs(crossing.at_m - other.at_m), 2 * abs(driven_m - other_driven_m))
        if other.rise == crossing.rise and apart_m < SAME_STEP_M:
            if other.is_doubtful and not crossing.is_doubtful:
                found[index] = crossing, driven_m
            return
    found.append((crossing, driven_m))


def through_lost_fixes(along_m: Floats, driven_m: Floats, is_lost: np.ndarray) -> Floats:
    """Between two fixes on the road, the distance driven tells where the robot was."""
    way_m = np.r_[0, np.cumsum(np.abs(np.diff(driven_m)))] + 1e-9 * np.arange(len(driven_m))
    if is_lost.all():
        return along_m
    bridged_m = np.interp(way_m, way_m[~is_lost], along_m[~is_lost], np.nan, np.nan)
    return np.where(is_lost, bridged_m, along_m)


def between_chainages(driven_m: Floats, start_m: float, end_m: float) -> Floats:
    """`end_m` is where the robot was furthest from its start."""
    gained_m = driven_m - driven_m[0]
    return start_m + (end_m - start_m) * gained_m / (gained_m[np.abs(gained_m).argmax()] or np.nan)
