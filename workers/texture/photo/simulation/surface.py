"""Graded stones, packed largest first, standing out of a bed of mastic."""

import math
from dataclasses import dataclass

import numpy as np

from workers.texture.photo.simulation.fields import PITCH_MM, blurred, log_uniform, mottle

Span = tuple[float, float]
CELL_MM = 0.75
SMALLEST_STONE_MM = 1.8
FAR_BELOW_MM = -100.0


@dataclass(frozen=True)
class Mix:
    """Each is drawn from its span. Lengths are in nominal stone sizes."""

    # Sieve sizes, each with the share of the area that it covers.
    grading: tuple[tuple[float, Span], ...]
    mastic_depth: Span
    mastic_swell: Span
    top_spread: Span
    top_tilt: Span
    layers: int
    # How much of what stands proud is left after the roller and traffic.
    left_proud: Span


MIXES = {
    "dense": Mix(
        ((1, (0.08, 0.4)), (0.6, (0.15, 0.3)), (0.35, (0.1, 0.25)), (0.22, (0.03, 0.1))),
        (0.02, 0.15), (0.005, 0.035), (0.005, 0.03), (0.02, 0.12), 1, (0.15, 0.8),
    ),
    "sma": Mix(
        ((1, (0.4, 0.8)), (0.65, (0.1, 0.3)), (0.35, (0.02, 0.12))),
        (0.1, 0.33), (0.015, 0.07), (0.01, 0.04), (0.03, 0.15), 1, (0.15, 0.8),
    ),
    "open-graded": Mix(
        ((1, (0.45, 0.85)), (0.65, (0.05, 0.3)), (0.4, (0.0, 0.05))),
        (0.3, 0.9), (0.03, 0.12), (0.01, 0.06), (0.03, 0.18), 2, (0.15, 0.8),
    ),
    "chipseal": Mix(
        ((1, (0.55, 0.95)), (0.7, (0.03, 0.25))),
        (0.25, 0.6), (0.005, 0.04), (0.03, 0.1), (0.08, 0.3), 1, (0.6, 1),
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Surface:
    heights_mm: np.ndarray
    # Which stone is on top, counted from 1, or 0 for mastic.
    stones: np.ndarray
    above_mastic_mm: np.ndarray


@dataclass(frozen=True)
class Aggregate:
    """What one quarry and one roller make of every stone."""

    size_mm: float
    spread_mm: float
    tilt: float
    roundness: float
    flank: float
    elongation: float
    # The share of its radius that a stone keeps to itself.
    elbow_room: float


def lay_surface(
    rng: np.random.Generator, shape: tuple[int, int], mix: Mix, size_mm: float
) -> Surface:
    aggregate = _aggregate(rng, mix, size_mm)
    tops_mm, stones = np.full(shape, FAR_BELOW_MM, np.float32), np.zeros(shape, np.int32)
    number = 0
    for layer in range(mix.layers):
        for place_mm, radius_mm in _packed(rng, shape, mix, aggregate):
            number += 1
            sunk_mm = 0.45 * layer * size_mm + (size_mm / 2 - radius_mm) * rng.uniform(0, 0.3)
            top_mm = rng.normal(-sunk_mm, aggregate.spread_mm)
            window, x_mm, y_mm = _around(place_mm, 1.9 * radius_mm, shape, PITCH_MM)
            stone_mm = top_mm + _stone(rng, x_mm, y_mm, radius_mm, aggregate)
            stones[window][stone_mm > tops_mm[window]] = number
            np.maximum(tops_mm[window], stone_mm, out=tops_mm[window])
    tops_mm -= (1 - rng.uniform(*mix.left_proud)) * np.maximum(tops_mm, 0)
    return _bedded(rng, tops_mm, stones, _mastic(rng, shape, mix, size_mm))


def _aggregate(rng: np.random.Generator, mix: Mix, size_mm: float) -> Aggregate:
    return Aggregate(
        size_mm,
        spread_mm=size_mm * rng.uniform(*mix.top_spread),
        tilt=rng.uniform(*mix.top_tilt),
        roundness=rng.uniform(0, 0.45) * rng.uniform(0.1, 1),
        flank=log_uniform(rng, 0.8, 2.6),
        elongation=rng.uniform(0.08, 0.3),
        elbow_room=rng.uniform(0.55, 0.95),
    )


def _packed(
    rng: np.random.Generator, shape: tuple[int, int], mix: Mix, aggregate: Aggregate
) -> list[tuple[np.ndarray, float]]:
    """Each stone goes to a random place that still has room for it, often against another."""
    cells = [math.ceil(side * PITCH_MM / CELL_MM) for side in shape]
    room_mm = np.full(cells, aggregate.size_mm, np.float32)
    placed = []
    for radius_mm in _radii_mm(rng, room_mm.size * CELL_MM**2, mix, aggregate.size_mm):
        needed_mm = aggregate.elbow_room * radius_mm
        free = np.flatnonzero(room_mm > needed_mm)
        if not free.size:
            continue
        tried = free[rng.integers(free.size, size=3)]
        cell = divmod(int(tried[room_mm.flat[tried].argmin()]), cells[1])
        place_mm = (np.array(cell) + rng.random(2)) * CELL_MM
        window, x_mm, y_mm = _around(place_mm, radius_mm + aggregate.size_mm, cells, CELL_MM)
        np.minimum(room_mm[window], np.hypot(x_mm, y_mm) - 0.9 * radius_mm, out=room_mm[window])
        placed.append((place_mm, radius_mm))
    return placed


def _radii_mm(rng: np.random.Generator, area_mm2: float, mix: Mix, size_mm: float) -> list[float]:
    radii_mm: list[float] = []
    for sieve, cover in mix.grading:
        if sieve * size_mm >= SMALLEST_STONE_MM:
            radius_mm = 0.45 * sieve * size_mm
            count = round(rng.uniform(*cover) * area_mm2 / (math.pi * radius_mm**2))
            radii_mm += (radius_mm * rng.uniform(0.75, 1.2, count)).tolist()
    return sorted(radii_mm, reverse=True)


def _around(
    place_mm: np.ndarray, reach_mm: float, shape: tuple[int, int] | list[int], pitch_mm: float
) -> tuple[tuple[slice, slice], np.ndarray, np.ndarray]:
    """The part of a grid near a place, and its offsets along a row and down a column."""
    rows, columns = (
        slice(max(0, int((at - reach_mm) / pitch_mm)), min(side, int((at + reach_mm) / pitch_mm)))
        for at, side in zip(place_mm.tolist(), shape, strict=True)
    )
    y_mm = np.arange(rows.start, rows.stop, dtype=np.float32) * pitch_mm - float(place_mm[0])
    x_mm = np.arange(columns.start, columns.stop, dtype=np.float32) * pitch_mm - float(place_mm[1])
    return (rows, columns), x_mm[None], y_mm[:, None]


def _stone(
    rng: np.random.Generator, x_mm: np.ndarray, y_mm: np.ndarray, radius_mm: float, kind: Aggregate
) -> np.ndarray:
    """A tilted, domed top, cut by broken faces that end in a sheer drop."""
    faces = int(rng.integers(5, 9))
    turn, reach, slope = rng.uniform(-1, 1, (3, faces, 1, 1)).astype(np.float32)
    angles = (np.arange(faces, dtype=np.float32)[:, None, None] + 0.35 * turn) * (6.283 / faces)
    heading, stretch = rng.uniform(0, 6.283), math.exp(kind.elongation * rng.uniform(0, 1.3))
    along = (x_mm * math.cos(heading) + y_mm * math.sin(heading)) / stretch
    across = (y_mm * math.cos(heading) - x_mm * math.sin(heading)) * stretch
    inside_mm = radius_mm * (0.97 + 0.17 * reach) - np.cos(angles) * along - np.sin(angles) * across
    flanks_mm = (inside_mm * (kind.flank * np.exp(0.55 * slope))).min(axis=0) - 0.5 * radius_mm
    tilt_along, tilt_across = rng.normal(0, kind.tilt, 2).tolist()
    dome_mm = kind.roundness / radius_mm * (along * along + across * across)
    top_mm = tilt_along * along + tilt_across * across - dome_mm
    return np.minimum(top_mm, flanks_mm) + 8 * np.minimum(inside_mm.min(axis=0), 0)


def _mastic(
    rng: np.random.Generator, shape: tuple[int, int], mix: Mix, size_mm: float
) -> np.ndarray:
    """Sandy, uneven, and pitted here and there by air voids."""
    swell = rng.uniform(*mix.mastic_swell) * mottle(rng, shape, size_mm * rng.uniform(0.4, 1.5))
    sand_mm = log_uniform(rng, 0.03, 0.22) * mottle(rng, shape, rng.uniform(0.6, 1.6))
    pits = np.maximum(mottle(rng, shape, rng.uniform(1.5, 4)) - rng.uniform(0.8, 3), 0)
    level = swell - rng.uniform(*mix.mastic_depth) - rng.uniform(0.05, 0.25) * pits
    return size_mm * level + sand_mm


def _bedded(
    rng: np.random.Generator, tops_mm: np.ndarray, stones: np.ndarray, mastic_mm: np.ndarray
) -> Surface:
    shape = tops_mm.shape
    tops_mm += log_uniform(rng, 0.02, 0.16) * mottle(rng, shape, rng.uniform(1.5, 4))
    heights_mm = np.maximum(tops_mm, mastic_mm)
    # Binder climbs the foot of each stone.
    heights_mm = np.maximum(heights_mm, blurred(heights_mm, log_uniform(rng, 0.1, 0.6)) - 0.05)
    heights_mm = blurred(heights_mm, rng.uniform(0.08, 0.25))
    heights_mm += log_uniform(rng, 0.008, 0.06) * mottle(rng, shape, rng.uniform(0.35, 0.9))
    heights_mm += rng.uniform(0, 0.12) * mottle(rng, shape, rng.uniform(15, 50))
    return Surface(heights_mm, np.where(tops_mm > mastic_mm, stones, 0), tops_mm - mastic_mm)
