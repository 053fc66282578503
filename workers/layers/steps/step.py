"""A layer change, and what counts as one."""

from dataclasses import dataclass
from typing import Literal

LOWEST_MM, HIGHEST_MM = 40.0, 200.0
GENTLEST_SLOPE = 0.1
HOLD_M = 3.0
LONGEST_HUMP_M = 2.0
STEEPEST_GRADE = 0.04

Direction = Literal["up", "down"]


@dataclass(frozen=True)
class Step:
    # When the robot's middle passed the ramp's middle.
    time_s: float
    # From the first wheel's touch until the last is clear.
    start_s: float
    end_s: float
    # By the robot's travel: reversing onto a layer is up.
    direction: Direction
    # Never negative. None with neither speed nor a distance sensor that saw the step.
    step_mm: float | None
    # From 0 to 1. It ranks steps and is not a probability; a doubtful one has under 0.5.
    confidence: float
    # Travelled since the log began, reversing included. None where the speed is not known.
    distance_m: float | None = None
    # Why it may not be a step, as a sentence. Empty for a sure one.
    doubt: str = ""
    # Who found it: "physics", "model" or "both".
    found_by: str = "physics"

    @property
    def doubtful(self) -> bool:
        return bool(self.doubt)
