"""Stations (chainage) as people write them, and how they map to distance along a centreline."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from workers.geometry.units import METRES_PER_UNIT

END_TOLERANCE_M = 0.005

_STATION = re.compile(
    r"(?P<early_sign>-)?\s*"
    r"(?:(?P<prefix>chainage|station|sta|stn|ch|km|[a-z]?k)[.:]?\s*)?(?P<sign>[-+])?\s*"
    r"(?:(?P<whole>\d{1,6})\s*\+\s*)?(?P<number>\d[\d\s.,]{0,30}?)\s*(?P<suffix>km|m|ft|')?"
)


def parse_station(text: str | float, unit: str = "m") -> float:
    """Metres from `1+234.5`, `K1+234`, `CH 1234`, `km 1.234` or, in feet, `12+34.56`."""
    if not isinstance(text, str) and math.isfinite(text):
        return text * METRES_PER_UNIT[unit]
    tidy = " ".join(
        str(text).lower().replace("−", "-").replace("–", "-").replace("＋", "+").split()
    )
    try:
        return _station_m(_STATION.fullmatch(tidy[:80]), unit)
    except ValueError as error:
        example = "1+234.5 or 1234.5" if unit == "m" else "12+34.56 or 1234.56"
        raise ValueError(
            f"The chainage “{str(text)[:40]}” {error}. Write it as {example}."
        ) from None


def _station_m(match: re.Match[str] | None, unit: str) -> float:
    if match is None:
        raise ValueError("cannot be read")
    sign = -1 if "-" in (match["early_sign"], match["sign"]) else 1
    unit = _written_unit(match, unit)
    if match["whole"]:
        return sign * _plus_form(match["whole"], match["number"], unit) * METRES_PER_UNIT[unit]
    if (match["prefix"] or "").endswith(("k", "km")) or match["suffix"] == "km":
        return sign * _number(match["number"].replace(",", ".")) * 1000
    return sign * _number(match["number"]) * METRES_PER_UNIT[unit]


def _written_unit(match: re.Match[str], unit: str) -> str:
    if match["suffix"] in ("ft", "'"):
        return "ft" if unit == "m" else unit
    return "m" if match["suffix"] else unit


def _plus_form(whole: str, rest: str, unit: str) -> float:
    rest = rest.replace(",", ".")
    digits, expected = len(rest.partition(".")[0]), _digits_after_plus(unit)
    if digits == expected:
        return int(whole) * 10**expected + _number(rest)
    if digits in (2, 3):
        form, used = ("feet", "metres") if digits == 2 else ("metres", "feet")
        raise ValueError(f"has {digits} digits after the +, as in {form}, but {used} are in use")
    raise ValueError(f"needs {expected} digits after the +")


def _digits_after_plus(unit: str) -> int:
    return 3 if unit == "m" else 2


def _number(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError("has a comma that could mark thousands or decimals")
    if grouped := re.fullmatch(r"(\d{1,3}([ ,.])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d*)?", text):
        is_decimal = grouped[2] != " " and not grouped[3] and text.count(grouped[2]) == 1
        text = text if is_decimal else grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    if not re.fullmatch(r"\d+([.,]\d*)?", text):
        raise ValueError("cannot be read")
    return float(text.replace(",", "."))


def format_station(station_m: float, unit: str = "m", decimals: int = 1) -> str:
    digits = _digits_after_plus(unit)
    number = f"{abs(station_m) / METRES_PER_UNIT[unit]:.{decimals}f}"
    whole, point, fraction = number.partition(".")
    whole = whole.zfill(digits + 1)
    sign = "-" if station_m < 0 and float(number) else ""
    return f"{sign}{whole[:-digits]}+{whole[-digits:]}{point}{fraction}"


@dataclass(frozen=True)
class Equation:
    """At `distance_m` along the line the stations restart from `ahead_m`."""

    distance_m: float
    ahead_m: float
    increasing: bool = True


@dataclass(frozen=True)
class Stationing:
    length_m: float
    start_station_m: float = 0
    equations: tuple[Equation, ...] = ()

    @classmethod
    def from_json(
        cls, length_m: float, start_station_m: float, equations: Iterable[Mapping[str, Any]] | None
    ) -> "Stationing":
        return cls(length_m, start_station_m, tuple(Equation(**each) for each in equations or ()))

    def equations_as_json(self) -> list[dict[str, Any]]:
        return [asdict(equation) for equation in self.equations]

    @cached_property
    def ranges(self) -> np.ndarray:
        """A row for each unbroken range: first distance, last distance, first station, sign."""
        ranges = {0.0: (self.start_station_m, 1)}
        for equation in sorted(self.equations, key=lambda each: each.distance_m):
            if 0 <= equation.distance_m <= self.length_m:
                ranges[equation.distance_m] = (equation.ahead_m, 1 if equation.increasing else -1)
        firsts = list(ranges)
        return np.column_stack([firsts, [*firsts[1:], self.length_m], list(ranges.values())])

    @overload
    def station_at(self, distance_m: float) -> float: ...
    @overload
    def station_at(self, distance_m: np.ndarray) -> np.ndarray: ...
    def station_at(self, distance_m: Any) -> Any:
        """At an equation itself, the station ahead."""
        distances = np.asarray(distance_m, dtype=float)
        first, _, station, sign = self.ranges.T
        index = np.maximum(np.searchsorted(first, distances, side="right") - 1, 0)
        stations = station[index] + sign[index] * (distances - first[index])
        return stations if distances.ndim else float(stations)

    def _candidates(self, stations_m: np.ndarray) -> Iterable[np.ndarray]:
        """For each range, the distance at which it holds each station, or NaN."""
        for first, last, station, sign in self.ranges:
            distances = first + sign * (stations_m - station)
            held = np.clip(distances, first, last)
            yield np.where(np.abs(held - distances) <= END_TOLERANCE_M, held, np.nan)

    def distances_at(self, station_m: float) -> list[float]:
        """None in a gap or off the ends, and more than one in an overlap."""
        found: list[float] = []
        for distance in map(float, self._candidates(np.asarray(station_m, dtype=float))):
            if not math.isnan(distance) and not (found and _same_place(distance, found[-1])):
                found.append(distance)
        return found

    def unique_distances(
        self, stations_m: ArrayLike, near_m: ArrayLike | None = None
    ) -> np.ndarray:
        """NaN where a station occurs nowhere, or twice with no `near_m` to choose by."""
        stations = np.asarray(stations_m, dtype=float)
        near = np.asarray(np.nan if near_m is None else near_m, dtype=float)
        best = np.full(stations.shape, np.nan)
        several = np.zeros(stations.shape, dtype=bool)
        for distances in self._candidates(stations):
            several |= ~np.isnan(distances + best) & ~_same_place(distances, best)
            nearer = np.abs(distances - near) < np.abs(best - near)
            best = np.where(np.isnan(best) | nearer, distances, best)
        return np.where(several & np.isnan(near), np.nan, best)

    def ticks(self, interval_m: float) -> tuple[np.ndarray, np.ndarray]:
        """Distances and stations of every round station, in order along the line."""
        rows = np.concatenate([_ticks_in(each, interval_m) for each in self.ranges.tolist()])
        # Where both sides of an equation are round, the station ahead wins.
        rows = rows[np.diff(rows[:, 0], append=np.inf) > 1e-6]
        return rows[:, 0], rows[:, 1]


def _same_place(one_m: Any, other_m: Any) -> Any:
    return np.abs(one_m - other_m) <= 2 * END_TOLERANCE_M


def _ticks_in(unbroken: list[float], step: float) -> np.ndarray:
    first, last, station, sign = unbroken
    low, high = sign * station, sign * station + last - first
    rising = np.arange(math.ceil((low - 1e-6) / step), math.floor((high + 1e-6) / step) + 1) * step
    return np.column_stack([np.clip(first + rising - low, first, last), sign * rising + 0.0])
