"""What height the design gives a step that a survey measured."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from workers.layers.progress.design import Grid
from workers.layers.progress.evidence import Sighting

# A surveyor may have dragged the joint this far from where the robot placed the step.
REACH_M = 15.0
# A little over what the step detector can tell.
TOLERANCE_MM, TOLERANCE_SHARE = 10.0, 0.10
# Its place, and the levels before and after it.
Joint = tuple[float, int, int]


def differs(height_mm: float, design_mm: float) -> bool:
    return abs(height_mm - design_mm) > max(TOLERANCE_MM, TOLERANCE_SHARE * design_mm)


def design_steps_mm(
    grid: Grid, sightings: Sequence[Sighting], steps: Sequence[tuple[int, float]]
) -> list[tuple[int, float] | None]:
    """For each day and distance, the upper level and the height. None where no layer ends there."""
    joints: dict[int, list[Joint]] = defaultdict(list)
    for one, other in pairwise(sorted(sightings, key=lambda each: (each.day, each.from_m))):
        if one.day == other.day and one.level != other.level and abs(other.from_m - one.to_m) < 1:
            joints[one.day].append((one.to_m, one.level, other.level))
    nearest = (_nearest(joints[day], distance_m) for day, distance_m in steps)
    return [_height(grid, *joint) if joint else None for joint in nearest]


def _nearest(joints: list[Joint], distance_m: float) -> Joint | None:
    at = bisect(joints, (distance_m,))
    near = [
        each for each in joints[max(at - 1, 0) : at + 1] if abs(each[0] - distance_m) <= REACH_M
    ]
    return min(near, key=lambda each: abs(each[0] - distance_m), default=None)


def _height(grid: Grid, at_m: float, before: int, after: int) -> tuple[int, float]:
    cell = grid.cell_at(at_m + (0.01 if after > before else -0.01))
    layers = slice(min(before, after) + 1, max(before, after) + 1)
    return max(before, after), float(grid.thickness_mm[layers, cell] @ grid.exists[layers, cell])
