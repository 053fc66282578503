"""What a model can say, and of which rigs. Light enough for the web process."""

import hashlib
import math
from dataclasses import dataclass

from pydantic import BaseModel, Field

from workers.acoustics.classifier.labels import MOST_CLASSES, UNKNOWN, Kind

VOCABULARY_NAME = "classes.json"
# Beyond this many times the speeds learnt, one simulated surface passes for another.
SPEED_REACH = 1.5
REASONS = {
    "unlike_training": "It sounds unlike anything that the model learnt. If it is a road surface, "
    "label it and train again.",
    "other_rig": "The model learnt from another rig. Label a drive of this rig and train again.",
    "other_speed": "The speed is far from any that the model learnt at. Label a drive at this "
    "speed and train again.",
    "silent": "There is no sound here.",
    "too_short": "There is under half a second of sound here.",
}


@dataclass(frozen=True)
class Verdict:
    surface: str = UNKNOWN
    tyre: str = ""
    # The class's mean probability over the windows. None where the surface is unknown.
    confidence: float | None = None
    # From the training sound. Over 1 is unknown.
    distance: float | None = None
    # Why it is unknown: a key of `REASONS`.
    reason: str = ""


class Vocabulary(BaseModel):
    # In the order of the network's outputs.
    kinds: list[Kind] = Field(min_length=2, max_length=MOST_CLASSES)
    # Their marks. A model travels, so it does not hold their names.
    rigs: list[str]
    # The slowest and fastest learnt, if every drive had speeds.
    speeds_kmh: tuple[float, float] | None = None

    def knows_speed(self, speed_kmh: float | None) -> bool:
        if self.speeds_kmh is None or speed_kmh is None or math.isnan(speed_kmh):
            return True
        return self.speeds_kmh[0] / SPEED_REACH <= speed_kmh <= self.speeds_kmh[1] * SPEED_REACH

    def knows_rig(self, rig: str) -> bool:
        """Where either side's rig is not stated, the sound alone decides."""
        return not rig or not {mark_of(""), mark_of(rig)}.isdisjoint(self.rigs)


def mark_of(rig: str) -> str:
    return hashlib.sha256(rig.encode()).hexdigest()[:16]
