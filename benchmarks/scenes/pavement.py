"""Pavement built stone by stone: faceted chips set in a gritty mortar."""

from dataclasses import dataclass

import cv2
import numpy as np

from benchmarks.scenes.catalogue import Scene
from workers.texture.mpd import segments_of_lines

PITCH_MM = 0.125
SIZE_MM = (160, 120)
SHAPE = round(SIZE_MM[1] / PITCH_MM), round(SIZE_MM[0] / PITCH_MM)
BITUMEN = np.array([0.035, 0.034, 0.034])
STONE_COLOURS = {
    "grey": [(0.2, 0.2, 0.19)],
    "dark": [(0.09, 0.09, 0.1)],
    "pale": [(0.42, 0.39, 0.33)],
    "red": [(0.27, 0.15, 0.12)],
    "mixed": [(0.35, 0.32, 0.27), (0.1, 0.1, 0.11), (0.24, 0.16, 0.12)],
    "fresh": [(0.03, 0.03, 0.031)],
}
# For each mix: the mortar's depth in MPDs; the tilt of the stones' tops; and for each fraction,
# its size as a share of the largest, the area it tries to cover and its depth in MPDs.
MIXES = {
    "dense": (1.3, 0.06, [(1, 0.3, 0.1), (0.5, 0.5, 0.3), (0.25, 0.7, 0.6)]),
    "sma": (2.2, 0.08, [(1, 1.5, 0.1), (0.6, 1, 0.4), (0.2, 0.3, 1.6)]),
    "open": (3.0, 0.1, [(1, 2, 0.1), (0.65, 1.2, 0.5), (0.45, 0.5, 1.6)]),
    "chipseal": (2.0, 0.3, [(1, 3, 0.1), (0.7, 1, 0.5), (0.2, 0.1, 1.6)]),
}


@dataclass(frozen=True)
class Pavement:
    """The highest point is at 0."""

    heights_mm: np.ndarray
    albedo: np.ndarray
    roughness: float


def pavement_of(scene: Scene, rng: np.random.Generator) -> Pavement:
    mortar_depth, tilt, fractions = MIXES[scene.mix]
    heights_mm = scene.mpd_mm * (0.2 * grain(rng, 2.5) - mortar_depth) + 0.1 * grain(rng, 0.35)
    numbers = np.zeros(SHAPE, np.int32)
    for share, cover, depth in fractions:
        size_mm = share * scene.stone_mm
        for row, column in _places(rng, size_mm, cover, numbers):
            top_mm = -scene.mpd_mm * (depth + 0.22 * rng.normal())
            stone_mm = STONES[scene.shape](rng, size_mm, tilt)
            _set_stone(heights_mm, numbers, row, column, top_mm + stone_mm)
    heights_mm = cv2.GaussianBlur(heights_mm, (0, 0), 1.5 if scene.colour == "fresh" else 0.8)
    heights_mm *= (
        scene.mpd_mm / segments_of_lines(heights_mm[::8].astype(float), PITCH_MM, 9).mpd_mm
    )
    heights_mm += 0.03 * grain(rng, 0.5) + 0.012 * grain(rng, 0.15)
    albedo = _albedo(scene, rng, numbers, heights_mm)
    return Pavement(heights_mm - heights_mm.max(), albedo, 0.3 if scene.colour == "fresh" else 0.65)


def grain(rng: np.random.Generator, size_mm: float) -> np.ndarray:
    noise = cv2.GaussianBlur(rng.standard_normal(SHAPE, np.float32), (0, 0), size_mm / PITCH_MM)
    return noise / noise.std()


def _places(rng, size_mm, cover, numbers):
    """Thrown at random, and kept where the stone would mostly fall on mortar."""
    reach = max(1, round(0.3 * size_mm / PITCH_MM))
    for row, column in rng.integers(
        SHAPE, size=(int(6 * cover * np.prod(SIZE_MM) / size_mm**2), 2)
    ):
        near = numbers[max(0, row - reach) : row + reach, max(0, column - reach) : column + reach]
        if np.count_nonzero(near) < 0.06 * near.size:
            yield row, column


def _angular(rng, size_mm, tilt, slopes=(0.9, 2.8)):
    """The lowest of a few gentle top faces and five to eight steep sides."""
    reach = round(0.9 * size_mm / PITCH_MM)
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    x, y = (x * PITCH_MM).astype(np.float32), (y * PITCH_MM).astype(np.float32)
    faces = [a * x + b * y + 0.3 * abs(c) * size_mm for a, b, c in rng.normal(0, tilt, (3, 3))]
    count, turn, size_mm = rng.integers(5, 9), rng.uniform(0, 7), size_mm * rng.uniform(0.7, 1.1)
    for angle in (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count:
        edge_mm = size_mm * rng.uniform(0.27, 0.4) * (1 + 0.25 * np.cos(2 * angle))
        outward_mm = x * np.cos(angle + turn) + y * np.sin(angle + turn)
        faces.append(rng.uniform(*slopes) * (edge_mm - outward_mm))
    return np.minimum.reduce(faces)


def _blocky(rng, size_mm, tilt):
    return _angular(rng, 1.25 * size_mm, tilt, (3, 8))


def _round(rng, size_mm, tilt):
    reach = round(0.9 * size_mm / PITCH_MM)
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    wide, long = rng.uniform(0.4, 0.65, 2) * size_mm / PITCH_MM
    room = 1 - (x / wide) ** 2 - (y / long + rng.normal(0, tilt) * x / wide) ** 2
    return 0.4 * size_mm * (np.sqrt(room.clip(0)) - 1 + 10 * room.clip(None, 0))


STONES = {"angular": _angular, "blocky": _blocky, "round": _round}


def _set_stone(heights_mm, numbers, row, column, stone_mm):
    reach = len(stone_mm) // 2
    patch = np.s_[
        max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1
    ]
    rows, columns = heights_mm[patch].shape
    stone_mm = stone_mm[max(0, reach - row) :, max(0, reach - column) :][:rows, :columns]
    above = stone_mm > heights_mm[patch]
    heights_mm[patch][above] = stone_mm[above]
    numbers[patch][above] = 1 + row * SHAPE[1] + column


def _albedo(scene, rng, numbers, heights_mm):
    """Traffic has worn the bitumen off the tops. Fresh asphalt is black all over."""
    palette = np.array(STONE_COLOURS[scene.colour])
    if scene.colour == "fresh":
        return (palette[0] * np.exp(0.08 * grain(rng, 0.2))[..., None]).astype(np.float32)
    shades = palette[rng.integers(len(palette), size=997)] * rng.lognormal(0, 0.25, (997, 1))
    speckle = np.exp(0.13 * grain(rng, 0.12) + 0.1 * grain(rng, 0.45))[..., None]
    worn = np.clip(1.3 + (heights_mm - np.median(heights_mm)) / scene.mpd_mm, 0, 1) * (numbers > 0)
    grit = 0.15 + 0.4 * (grain(rng, 0.2) > 1.2)
    bare = np.maximum(worn, grit)[..., None]
    colours = bare * shades[numbers % 997] + (1 - bare) * BITUMEN
    return (colours * speckle).clip(0.01, 0.8).astype(np.float32)
