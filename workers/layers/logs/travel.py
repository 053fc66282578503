"""Where the robot was and how fast it went, from its wheels, a given speed or its track."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from workers.formats.tracks import Positions, Track
from workers.geometry.centreline import WGS84
from workers.layers.logs.series import Singles
from workers.layers.logs.timeline import Floats
from workers.layers.motion import Motion

# Legs shorter than this may be the receiver's own wander.
LEG_M = 4.0
# A shorter way back is no pass of its own.
PASS_LEG_M = 12.0
# The track doubles back while the gyroscope shows no such turn: the robot is reversing.
DOUBLING_BACK_DEG, NO_TURN_DEG = 135.0, 60.0


@dataclass(frozen=True)
class Whereabouts:
    track: Track
    # From seconds since the start of the log to the track's clock.
    instants: Callable[[Floats], Floats]

    def at(self, time_s: ArrayLike) -> Positions:
        return self.track.at(self.instants(np.asarray(time_s, dtype=float)))

    def speeds(self, motion: Motion) -> Singles:
        every_s = np.arange(0, motion.duration_s + 0.25, 0.25)
        return np.interp(motion.time_s, every_s, self.at(every_s).speed_m_s).astype(np.float32)


def reversals_s(where: Whereabouts, motion: Motion) -> list[float]:
    """When it changed between driving forwards and backwards, which GPS speed does not show."""
    bias = np.median(motion.yaw_rate_rad_s[::10])
    found = []
    for before_s, turn_s, after_s in _doublings_back(where, motion.duration_s, LEG_M):
        span = slice(round(before_s * motion.rate_hz), round(after_s * motion.rate_hz))
        yaw_deg = np.degrees((motion.yaw_rate_rad_s[span] - bias).sum() / motion.rate_hz)
        is_logged = motion.gap is None or not motion.gap[span].any()
        if is_logged and abs(yaw_deg) < NO_TURN_DEG:
            found.append(turn_s)
    return found


def passes_s(where: Whereabouts | None, motion: Motion) -> list[tuple[float, float]]:
    """A run is cut where the robot turned round, since it may have come back in another lane."""
    cuts_s = [0.0]
    for times_s in _doublings_back(where, motion.duration_s, PASS_LEG_M) if where else []:
        before, turn, after = (round(time_s * motion.rate_hz) for time_s in times_s)
        speed = np.ones(len(motion), np.float32) if motion.speed_m_s is None else motion.speed_m_s
        if np.nansum(speed[before:turn]) * np.nansum(speed[turn:after]) > 0:
            cuts_s.append(times_s[1])
    return list(pairwise([*cuts_s, motion.duration_s]))


def _doublings_back(
    where: Whereabouts, duration_s: float, leg_m: float
) -> Iterator[tuple[float, float, float]]:
    """The time of each, between times about a leg before and after."""
    seconds = np.arange(0, duration_s)
    fixes = where.at(seconds)
    if (known := np.isfinite(fixes.lon)).sum() < 3:
        return
    seconds, points = seconds[known], _on_plane(fixes.lon[known], fixes.lat[known])
    corners = _corners(points, leg_m)
    legs, leg = np.diff(points[corners]), 0
    while leg < len(legs) - 1:
        # The way back may start with a leg that crosses to the other lane.
        turns_deg = np.abs(np.angle(legs[leg + 1 : leg + 3] / legs[leg], deg=True))
        is_last_leg_out = turns_deg[0] > DOUBLING_BACK_DEG / 4
        if is_last_leg_out and turns_deg.max() > DOUBLING_BACK_DEG:
            first, leg_back = corners[leg], leg + 1 + int((turns_deg > DOUBLING_BACK_DEG).argmax())
            last = corners[leg_back + 1]
            furthest = first + (points[first:last] / legs[leg]).real.argmax()
            yield float(seconds[first]), float(seconds[furthest]), float(seconds[last])
            leg = leg_back - 1
        leg += 1


def _on_plane(lon: Floats, lat: Floats) -> np.ndarray:
    azimuth, _, distance_m = WGS84.inv(
        np.full_like(lon, lon[0]), np.full_like(lat, lat[0]), lon, lat
    )
    return np.asarray(distance_m) * np.exp(1j * np.radians(azimuth))


def _corners(points: np.ndarray, leg_m: float) -> list[int]:
    corners, last = [0], complex(points[0])
    for index, point in enumerate(points.tolist()):
        if abs(point - last) >= leg_m:
            corners.append(index)
            last = point
    return corners


def signed(speed: Singles, reversals: list[float], rate_hz: float) -> Singles:
    """The way in which most of the distance is driven is forwards."""
    edges = np.r_[0, np.round(np.array(reversals) * rate_hz), len(speed)].astype(int)
    speed = speed * np.repeat(np.resize(np.array([1, -1], np.int8), len(edges) - 1), np.diff(edges))
    return speed if np.nansum(speed) >= 0 else -speed
