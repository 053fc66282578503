"""Short simulated drives of the test road, whose surface changes at a known chainage."""

import datetime as dt
from functools import cache

from tests.fixtures.roads import north_of_start
from workers.acoustics.simulation import SURFACES, Drive, Speeds, gpx_of, wav_of

FROM_M, JOINT_M, TO_M = 100, 600, 1100
NAMES = ("Dense asphalt", "Snow")
SPEEDS = Speeds([0, 6, 14, 24, 32], [70, 70, 100, 100, 75])
DAY = dt.date(2025, 6, 2)


@cache
def driven(seed=0, names=NAMES, length_m=JOINT_M - FROM_M):
    start = dt.datetime.combine(DAY, dt.time(9, 10 * seed), dt.UTC)
    return Drive([(length_m, SURFACES[name]) for name in names], SPEEDS, start=start, seed=seed)


@cache
def sound(*which):
    return wav_of(driven(*which))


def track(seed=0, through_m=(FROM_M, TO_M + 100), offset_m=1.75):
    return gpx_of(driven(seed), [north_of_start(at_m, offset_m) for at_m in through_m], wander_m=1)


def pair(seed=0, **where):
    return {f"drive {seed}.wav": sound(seed), f"drive {seed}.gpx": track(seed, **where)}
