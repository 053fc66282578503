"""Straights, arcs and transitions as points. A point is easting + i·northing, in metres."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# How far a chord between neighbouring points may lie from the true curve.
CHORD_ERROR_M = 0.002
MOST_STEPS = 20_000
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)

# Each gives the integral, from 0 to t, of the share of the change in curvature made so far.
TurnLaw = Callable[[np.ndarray], np.ndarray]
TRANSITIONS: dict[str, TurnLaw] = {
    "clothoid": lambda t: t**2 / 2,
    "bloss": lambda t: t**3 - t**4 / 2,
    "cosine": lambda t: t / 2 - np.sin(np.pi * t) / (2 * np.pi),
    "sinusoid": lambda t: t**2 / 2 + (np.cos(2 * np.pi * t) - 1) / (4 * np.pi**2),
    "biquadratic": lambda t: np.where(t < 0.5, t**3 / 1.5, t - 0.5 + (1 - t) ** 3 / 1.5),
}


@dataclass(frozen=True)
class Element:
    points: np.ndarray
    distance_m: np.ndarray

    @property
    def start(self) -> complex:
        return complex(self.points[0])

    @property
    def end(self) -> complex:
        return complex(self.points[-1])

    @property
    def length_m(self) -> float:
        return float(self.distance_m[-1])

    def placed(self, start: complex, rotation: complex) -> "Element":
        return Element(start + (self.points - self.start) * rotation, self.distance_m)


def polyline(points: ArrayLike) -> Element:
    corners = np.asarray(points, dtype=complex)
    return Element(corners, np.concatenate([[0.0], np.cumsum(np.abs(np.diff(corners)))]))


def arc(start: complex, centre: complex, sweep_rad: float) -> Element:
    """A positive sweep turns left."""
    radius_m = abs(start - centre)
    length_m = radius_m * abs(sweep_rad)
    shares = _shares(length_m, 1 / radius_m)
    return Element(centre + (start - centre) * np.exp(1j * sweep_rad * shares), length_m * shares)


def transition(
    length_m: float, start_curvature: float, end_curvature: float, law: TurnLaw
) -> Element:
    """Starts at the origin, heading east. A positive curvature, in 1/m, turns left."""
    shares = _shares(length_m, max(abs(start_curvature), abs(end_curvature)))
    t = shares[:-1, None] + (_NODES + 1) / 2 * shares[1]
    heading = length_m * (start_curvature * t + (end_curvature - start_curvature) * law(t))
    steps = np.exp(1j * heading) @ _WEIGHTS * (length_m * shares[1] / 2)
    return Element(np.concatenate([[0], np.cumsum(steps)]), length_m * shares)


def direction(start: complex, towards: complex) -> complex:
    return cmath.exp(1j * cmath.phase(towards - start))


def _shares(length_m: float, curvature: float) -> np.ndarray:
    steps = length_m * math.sqrt(curvature / (8 * CHORD_ERROR_M))
    if not steps <= MOST_STEPS:
        raise ValueError("it is far too long for its radius")
    return np.linspace(0, 1, max(math.ceil(steps), 4) + 1)
