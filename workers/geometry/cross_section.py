"""Where lanes and wheel paths lie across the road. Offsets are right-positive, up-station."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

# Half the usual 1.75 m between wheel paths. In a narrow lane they sit at its quarter points.
WHEEL_PATH_OFFSET_M = 0.875
WHEEL_PATH_SIGNS = {"left": -1, "right": 1, "centre": 0, "": 0}


@dataclass(frozen=True)
class LaneShape:
    """`widths` pairs a distance with the width there. `gap_m` is empty space inside the lane."""

    id: int
    side: Literal["left", "right"]
    direction: Literal["increasing", "decreasing"]
    from_m: float
    to_m: float
    widths: tuple[tuple[float, float], ...]
    gap_m: float = 0

    def width_at(self, distance_m: ArrayLike) -> Any:
        distances, widths = zip(*sorted(self.widths, key=lambda pair: pair[0]), strict=True)
        return np.interp(np.asarray(distance_m, dtype=float), distances, widths)


class CrossSection:
    """Lanes on one side are given in order outward from the centreline."""

    def __init__(self, lanes: Iterable[LaneShape]):
        self.lanes = {lane.id: lane for lane in lanes}

    def edges(self, lane_id: int, distance_m: ArrayLike) -> tuple[Any, Any]:
        """The offsets of the left and right edges, looking up-station."""
        lane, distances = self.lanes[lane_id], np.asarray(distance_m, dtype=float)
        inner = lane.gap_m + sum(
            self._present(other, distances) * (other.gap_m + other.width_at(distances))
            for other in self._inside(lane)
        )
        inner, outer = inner + np.zeros_like(distances), inner + lane.width_at(distances)
        left, right = (inner, outer) if lane.side == "right" else (0 - outer, 0 - inner)
        return (left, right) if distances.ndim else (float(left), float(right))

    def path_offset(self, lane_id: int, wheel_path: str, distance_m: ArrayLike) -> Any:
        """`wheel_path` is left or right as the lane's own traffic sees it."""
        left, right = self.edges(lane_id, distance_m)
        travel = 1 if self.lanes[lane_id].direction == "increasing" else -1
        shift = np.minimum(WHEEL_PATH_OFFSET_M, (right - left) / 4)
        offsets = (left + right) / 2 + travel * WHEEL_PATH_SIGNS[wheel_path] * shift
        return offsets if np.ndim(offsets) else float(offsets)

    def lane_at(self, distance_m: float, offset_m: float, accuracy_m: float | None) -> int | None:
        """The lane that holds the fix, unless its error could put it in another."""
        if accuracy_m is None:
            return None
        within_reach = {}
        for lane in self.lanes.values():
            left, right = self.edges(lane.id, distance_m)
            outside_m = max(left - offset_m, offset_m - right)
            if self._present(lane, distance_m) and right > left and outside_m <= accuracy_m:
                within_reach[lane.id] = outside_m
        if len(within_reach) != 1:
            return None
        lane_id, outside_m = within_reach.popitem()
        return lane_id if outside_m <= 0 else None

    def _beside(self, lane: LaneShape) -> list[LaneShape]:
        return [other for other in self.lanes.values() if other.side == lane.side]

    def _inside(self, lane: LaneShape) -> list[LaneShape]:
        """Lanes nearer the centreline, less those that only come before or after this one."""
        beside = self._beside(lane)
        nearer = beside[: beside.index(lane)]
        return [other for other in nearer if other.from_m < lane.to_m and lane.from_m < other.to_m]

    def _present(self, lane: LaneShape, distance_m: Any) -> Any:
        """Where one lane takes over from another, only the new one counts."""
        if any(other.from_m == lane.to_m for other in self._beside(lane)):
            return (lane.from_m <= distance_m) & (distance_m < lane.to_m)
        return (lane.from_m <= distance_m) & (distance_m <= lane.to_m)
