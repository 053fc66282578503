"""Fixes in time order, and where the receiver was between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workers.formats.instants import Clock
from workers.geometry.centreline import WGS84

Floats = NDArray[np.float64]

MOST_FIXES = 2_000_000
# The year 3000, with room to spare before a date cannot be written.
LATEST_S = 3.3e10
# Longer than this between fixes, or than three of the usual intervals, and the way is unknown.
LONGEST_BRIDGED_S = 10.0
# At a walk, a receiver wanders as far in a second as it moves, so speed needs a longer base.
WALKING_M_S, SHORT_BASE_S, LONG_BASE_S = 2.5, 1.0, 5.0
SMALLEST_SPIKE_M = 25.0
# A consumer receiver's range error, by which HDOP becomes metres.
METRES_PER_HDOP = 4.0


@dataclass(frozen=True)
class Positions:
    """NaN before the track, after it and across its gaps."""

    lon: Floats
    lat: Floats
    speed_m_s: Floats
    distance_m: Floats


@dataclass(frozen=True)
class Track:
    """`instants` are seconds since 1970 where `clock` is UTC, as it is for GPX and NMEA.

    `speed_m_s` and `accuracy_m` are the receiver's own, and NaN where it gave none.
    """

    instants: Floats
    lon: Floats
    lat: Floats
    speed_m_s: Floats
    accuracy_m: Floats
    clock: Clock = Clock.UTC
    name: str = ""

    @classmethod
    def of_fixes(cls, fixes: ArrayLike, clock: Clock = Clock.UTC, name: str = "") -> "Track":
        """From rows of instant, lon, lat, speed and accuracy, in any order and with lost fixes."""
        rows = np.asarray(fixes, dtype=float).reshape(-1, 5)
        instants, lon, lat = rows.T[:3]
        is_fix = (np.abs(lon) <= 180) & (np.abs(lat) <= 90) & ((lon != 0) | (lat != 0))
        rows = rows[is_fix & (np.abs(instants) < LATEST_S)]
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
        rows = rows[~_spikes(rows[:, 1], rows[:, 2])]
        rows[:, 3:][~(rows[:, 3:] >= 0)] = np.nan
        instants, lon, lat, speed_m_s, accuracy_m = np.ascontiguousarray(rows.T)
        return cls(instants, lon, lat, speed_m_s, accuracy_m, clock, name)

    def __len__(self) -> int:
        return len(self.instants)

    @property
    def usual_accuracy_m(self) -> float | None:
        known = self.accuracy_m[np.isfinite(self.accuracy_m)]
        return float(np.median(known)) if len(known) else None

    def at(self, instants: ArrayLike) -> Positions:
        """Distance is driven from the first fix, and counts a gap as a straight line."""
        when = np.asarray(instants, dtype=float)
        blank = np.where(self.covers(when), 0.0, np.nan)
        series = (np.unwrap(self.lon, period=360), self.lat, self._speeds, self._distances)
        lon, lat, speed, distance = (
            np.interp(when, self.instants, each) + blank for each in series
        )
        return Positions(lon - 360 * np.round(lon / 360), lat, speed, distance)

    def covers(self, instants: Floats) -> NDArray[np.bool_]:
        """Each stretch reaches half an interval past its first and last fix."""
        starts, ends = self._stretches
        reach_s = min(self._interval_s / 2, 1.0)
        stretch = np.searchsorted(starts - reach_s, instants, "right") - 1
        return (stretch >= 0) & (instants <= ends[stretch] + reach_s)

    @cached_property
    def speeds_from_positions(self) -> Floats:
        slow, fast = self._speeds_over(LONG_BASE_S), self._speeds_over(SHORT_BASE_S)
        return np.where(slow < WALKING_M_S, slow, fast)

    @cached_property
    def _interval_s(self) -> float:
        return float(np.median(np.diff(self.instants))) if len(self) > 1 else 1.0

    @cached_property
    def _gaps(self) -> NDArray[np.bool_]:
        return np.diff(self.instants) > max(LONGEST_BRIDGED_S, min(3 * self._interval_s, 90))

    @cached_property
    def _stretches(self) -> tuple[Floats, Floats]:
        return self.instants[np.r_[True, self._gaps]], self.instants[np.r_[self._gaps, True]]

    @cached_property
    def _speeds(self) -> Floats:
        known = np.isfinite(self.speed_m_s)
        if known.all():
            return self.speed_m_s
        return np.where(known, self.speed_m_s, self.speeds_from_positions)

    @cached_property
    def _distances(self) -> Floats:
        driven = np.diff(self.instants) * (self._speeds[1:] + self._speeds[:-1]) / 2
        # Speed is the better guide between close fixes, since positions wander at every stop.
        is_far = np.diff(self.instants) > 2 * SHORT_BASE_S
        straight = WGS84.inv(self.lon[:-1], self.lat[:-1], self.lon[1:], self.lat[1:])[2]
        return np.r_[0.0, np.cumsum(np.where(is_far, straight, driven))]

    def _speeds_over(self, reach_s: float) -> Floats:
        starts, ends = self._stretches
        stretch = np.r_[0, np.cumsum(self._gaps)]
        before = np.maximum(self.instants - reach_s, starts[stretch])
        after = np.minimum(self.instants + reach_s, ends[stretch])
        axes = (np.unwrap(self.lon, period=360), self.lat)
        lons, lats = (np.interp([before, after], self.instants, axis) for axis in axes)
        moved_m = WGS84.inv(lons[0], lats[0], lons[1], lats[1])[2]
        return moved_m / np.maximum(after - before, 1e-9)


def _spikes(lon: Floats, lat: Floats) -> NDArray[np.bool_]:
    """Single fixes far out and straight back, as a reflected signal gives."""
    if len(lon) < 5:
        return np.zeros(len(lon), bool)
    legs = np.asarray(WGS84.line_lengths(lon, lat))
    least_m = max(SMALLEST_SPIKE_M, 5 * float(np.median(legs)))
    at = np.flatnonzero((legs[1:] > least_m) & (legs[:-1] > least_m))
    across = np.asarray(WGS84.inv(lon[at], lat[at], lon[at + 2], lat[at + 2])[2])
    spikes = np.zeros(len(lon), bool)
    spikes[at + 1] = across < 0.3 * np.minimum(legs[at], legs[at + 1])
    return spikes
