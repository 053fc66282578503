"""Where the robot was and how fast it went, from its wheels, a given speed or its track."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workers.formats.tracks import Positions, Track
from workers.geometry.centreline import WGS84
from workers.layers.logs.series import Singles
from workers.layers.logs.timeline import Floats
from workers.layers.motion import Motion

# Legs shorter than this may be the receiver's own wander.
LEG_M = 4.0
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
    seconds = np.arange(0, motion.duration_s)
    fixes = where.at(seconds)
    known = np.isfinite(fixes.lon)
    if known.sum() < 3:
        return []
    seconds, points = seconds[known], _on_plane(fixes.lon[known], fixes.lat[known])
    corners = np.array(_corners(points))
    legs = np.diff(points[corners])
    turned = np.flatnonzero(np.abs(np.angle(legs[1:] / legs[:-1], deg=True)) > DOUBLING_BACK_DEG)
    bias = np.median(motion.yaw_rate_rad_s[::10])
    found = []
    for leg in turned:
        first, last = corners[leg], corners[leg + 2]
        span = slice(*(round(seconds[at] * motion.rate_hz) for at in (first, last)))
        yaw_deg = np.degrees((motion.yaw_rate_rad_s[span] - bias).sum() / motion.rate_hz)
        is_logged = motion.gap is None or not motion.gap[span].any()
        if (
            abs(yaw_deg) < NO_TURN_DEG
            and is_logged
            and seconds[last] - seconds[first] == last - first
        ):
            furthest = (points[first:last] / legs[leg]).real.argmax()
            found.append(float(seconds[first + furthest]))
    return found


def _on_plane(lon: Floats, lat: Floats) -> np.ndarray:
    azimuth, _, distance_m = WGS84.inv(
        np.full_like(lon, lon[0]), np.full_like(lat, lat[0]), lon, lat
    )
    return np.asarray(distance_m) * np.exp(1j * np.radians(azimuth))


def _corners(points: np.ndarray) -> list[int]:
    corners, last = [0], complex(points[0])
    for index, point in enumerate(points.tolist()):
        if abs(point - last) >= LEG_M:
            corners.append(index)
            last = point
    return corners


def signed(speed: Singles, reversals: list[float], rate_hz: float) -> Singles:
    """The way in which most of the distance is driven is forwards."""
    edges = np.r_[0, np.round(np.array(reversals) * rate_hz), len(speed)].astype(int)
    speed = speed * np.repeat(np.resize(np.int8([1, -1]), len(edges) - 1), np.diff(edges))
    return speed if np.nansum(speed) >= 0 else -speed
