"""Whether up and down are the right way round.

Pitch cannot tell a sensor that faces backwards. A distance sensor ahead of the wheels can: before
the robot tilts, it sees the ground come nearer at a step up, and fall away at a step down.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import median_filter

from workers.layers.motion import Motion
from workers.layers.steps.step import Step

SEEN_M = 0.012
SMOOTHED_S = 0.06
CLEAR_MAJORITY = 4


def is_reversed(motion: Motion, steps: Sequence[Step]) -> bool:
    votes = [_vote(motion, step) for step in steps if not step.doubtful]
    return votes.count(-1) > CLEAR_MAJORITY * votes.count(1)


def _vote(motion: Motion, step: Step) -> int:
    """1 if the ground ahead bears the step's direction out, -1 if it does the opposite, or 0."""
    if motion.tof_m is None:
        return 0
    last = round((step.start_s - motion.start_s) * motion.rate_hz)
    count = round((step.end_s - step.start_s) * motion.rate_hz)
    ranges_m = motion.tof_m[max(last - 3 * count, 0) : max(last, 0)]
    ranges_m = ranges_m[np.isfinite(ranges_m)]
    if len(ranges_m) <= 2 * count:
        return 0
    smoothed_m = median_filter(ranges_m, max(round(SMOOTHED_S * motion.rate_hz), 3), mode="nearest")
    nearer_m = np.median(ranges_m) - smoothed_m
    # Ground that was as uneven further back says nothing.
    if abs(nearer_m[-1]) < max(SEEN_M, 2 * abs(nearer_m[:-count]).max(initial=0)):
        return 0
    return 1 if (nearer_m[-1] > 0) == (step.direction == "up") else -1
