"""What is known of the work in one lane. Days are ordinals, and level 0 is the lowest layer."""

from enum import StrEnum
from typing import NamedTuple

# The level of the ground under the stack.
FORMATION = -1


class Work(StrEnum):
    LAID = "laid"
    # Taken up and laid again.
    REWORK = "rework"
    REMOVED = "removed"


class Record(NamedTuple):
    """A row of the paving record. A width or tonnage of 0 was not given."""

    day: int
    level: int
    work: str
    from_m: float
    to_m: float
    width_m: float = 0.0
    tonnes: float = 0.0
    mix_id: int = 0
    id: int = 0


class Sighting(NamedTuple):
    """A confirmed survey found this layer on top."""

    day: int
    level: int
    from_m: float
    to_m: float


class Doubt(StrEnum):
    OVERLAP = "overlap"
    DISAGREEMENT = "disagreement"
    UNRECORDED_REMOVAL = "unrecorded_removal"
    NOTHING_BENEATH = "nothing_beneath"
    ALREADY_COVERED = "already_covered"
    OUTSIDE_DESIGN = "outside_design"
    TOO_HEAVY = "too_heavy"
    TOO_LIGHT = "too_light"


class Flag(NamedTuple):
    """`level` is what the newer evidence says, and `other_level` what it conflicts with."""

    doubt: Doubt
    day: int
    from_m: float
    to_m: float
    level: int
    other_level: int
    record_ids: tuple[int, ...] = ()
