"""Stops, from the motion sensor alone: it then shows little but its own noise."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from workers.layers.motion import Motion, Signal

STILL_M_S2, STILL_RAD_S = 0.07, 0.01
# A robot must shake this much more while driving, or its stops cannot be told.
CONTRAST, LEAST_DRIVING_M_S2 = 3.0, 0.1
SPAN_S, SHORTEST_STOP_S = 0.4, 1.5
# A knock at a step does not last this long.
SUSTAINED_S = 3.0


def standing(
    motion: Motion, pitch_rate_rad_s: Signal, driving_m_s2: float
) -> tuple[NDArray[np.bool_], float]:
    """Also gives the most sustained shaking so far, to pass in with the log's next stretch."""
    span, shortest, sustained = (
        max(5, round(seconds * motion.rate_hz) | 1)
        for seconds in (SPAN_S, SHORTEST_STOP_S, SUSTAINED_S)
    )
    up_m_s2 = np.nan_to_num(motion.up_m_s2.astype(float))
    shaking = uniform_filter1d(np.diff(up_m_s2, prepend=up_m_s2[0]) ** 2 / 2, span)
    driving_m_s2 = max(driving_m_s2, abs(minimum_filter1d(shaking, sustained).max()) ** 0.5)
    is_still = (shaking < min(STILL_M_S2, driving_m_s2 / CONTRAST) ** 2) & (
        uniform_filter1d(pitch_rate_rad_s**2, span) < STILL_RAD_S**2
    )
    is_still &= driving_m_s2 > LEAST_DRIVING_M_S2
    if motion.gap is not None:
        is_still &= ~motion.gap
    # Averaging has eaten into both ends of each stop.
    return maximum_filter1d(minimum_filter1d(is_still, shortest), shortest + span + 1), driving_m_s2
