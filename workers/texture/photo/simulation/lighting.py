"""The colour of a surface, and the light that leaves it under sun and sky."""

import math

import cv2
import numpy as np

from workers.texture.photo.simulation.fields import PITCH_MM, blurred, log_uniform, mottle, ramp
from workers.texture.photo.simulation.surface import Surface

HORIZON_STEPS_PX = (1, 2, 4, 7, 12, 20, 32)
SHADOW_STEPS_PX = (1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 25, 31, 38)
SKY_DIRECTIONS = 8
BITUMEN_REFLECTANCE = 0.04
FRESH_SHARE = 0.3


def albedo_of(rng: np.random.Generator, surface: Surface) -> np.ndarray:
    """From fresh black, through stones worn bare on top, to grey with dust in the voids."""
    shape = surface.stones.shape
    is_fresh = rng.random() < FRESH_SHARE
    binder = log_uniform(rng, 0.015, 0.06) if is_fresh else log_uniform(rng, 0.025, 0.2)
    sand = mottle(rng, shape, rng.uniform(0.3, 1.1))
    grains = ramp(sand - rng.uniform(0.8, 2.5), 0.6) * (0 if is_fresh else rng.uniform(0, 0.25))
    mastic = binder * np.exp(rng.uniform(0.03, 0.35) * sand) + grains
    bare = _bare_share(rng, surface) * (rng.uniform(0, 0.3) ** 2 if is_fresh else 1)
    stains = np.exp(rng.uniform(0, 0.15) * mottle(rng, shape, rng.uniform(6, 50)))
    return np.minimum((bare * _rock(rng, surface) + (1 - bare) * mastic) * stains, 0.8)


def _rock(rng: np.random.Generator, surface: Surface) -> np.ndarray:
    shades = rng.normal(0, rng.uniform(0.05, 0.55), surface.stones.max() + 1).astype(np.float32)
    speckle = sum(
        log_uniform(rng, 0.03, 0.28) * mottle(rng, surface.stones.shape, grain_mm)
        for grain_mm in (rng.uniform(0.25, 0.7), rng.uniform(0.8, 3))
    )
    return log_uniform(rng, 0.05, 0.42) * np.exp(shades[surface.stones] + speckle)


def _bare_share(rng: np.random.Generator, surface: Surface) -> np.ndarray:
    clear = ramp(surface.above_mastic_mm - 0.05, log_uniform(rng, 0.1, 0.8))
    if rng.random() < 0.4:
        return clear
    heights_mm = surface.heights_mm
    spread_mm = float(heights_mm.std())
    worn_to_mm = float(np.quantile(heights_mm[::4, ::4], rng.uniform(0.15, 0.8)))
    ragged_mm = spread_mm * rng.uniform(0, 0.4) * mottle(rng, heights_mm.shape, rng.uniform(1, 4))
    return clear * ramp(heights_mm + ragged_mm - worn_to_mm, spread_mm * rng.uniform(0.2, 1.5))


def radiance_of(
    rng: np.random.Generator, heights_mm: np.ndarray, albedo: np.ndarray, is_sunny: bool
) -> np.ndarray:
    """Shade has a weak, broad light from one side too, since a wall or a body hides some sky."""
    normals = _normals(heights_mm)
    sky = _open_sky(rng, heights_mm)
    gloss = BITUMEN_REFLECTANCE * rng.uniform(0, 1.2)
    bounced = rng.uniform(0.3, 1) * blurred(albedo, 1.5) * (1 - sky) * np.sqrt(sky)
    from_sky = albedo * (sky + bounced) + gloss * sky * ramp(normals[2] - 0.72, 0.4)
    azimuth, elevation = rng.uniform(0, math.tau), math.radians(rng.uniform(22, 78))
    sun = _towards(azimuth, elevation)
    horizon = _horizon(heights_mm, azimuth, SHADOW_STEPS_PX)
    lit = ramp(elevation - np.arctan(horizon), 0.12 if is_sunny else 0.9)
    facing = np.maximum(np.tensordot(sun, normals, 1), 0)
    glints = gloss * _glints(rng, normals, sun, 0.15 if is_sunny else 0.45)
    from_sun = lit * (albedo * facing + glints) / float(sun[2]) + albedo * bounced
    sun_share = rng.uniform(0.6, 0.9) if is_sunny else rng.uniform(0, 0.6) ** 2
    return sun_share * from_sun + (1 - sun_share) * from_sky


def _normals(heights_mm: np.ndarray) -> np.ndarray:
    down, along = np.gradient(heights_mm, PITCH_MM)
    return np.stack([-along, -down, np.ones_like(down)]) / np.sqrt(1 + along**2 + down**2)


def _towards(azimuth: float, elevation: float) -> np.ndarray:
    level = math.cos(elevation)
    direction = level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)
    return np.array(direction, np.float32)


def _glints(
    rng: np.random.Generator, normals: np.ndarray, sun: np.ndarray, least_roughness: float
) -> np.ndarray:
    """The GGX lobe, for a camera held roughly overhead."""
    halfway = sun + _towards(rng.uniform(0, math.tau), math.radians(rng.uniform(75, 90)))
    aligned = np.maximum(np.tensordot(halfway / np.linalg.norm(halfway), normals, 1), 0)
    width = rng.uniform(least_roughness, 0.6) ** 2
    return width / (4 * (aligned**2 * (width - 1) + 1) ** 2)


def _open_sky(rng: np.random.Generator, heights_mm: np.ndarray) -> np.ndarray:
    """The cosine-weighted share of the sky that each point sees."""
    azimuths = (np.arange(SKY_DIRECTIONS) + rng.random()) * math.tau / SKY_DIRECTIONS
    horizons = (_horizon(heights_mm, azimuth, HORIZON_STEPS_PX) for azimuth in azimuths)
    return np.mean([1 / (1 + horizon**2) for horizon in horizons], axis=0)


def _horizon(heights_mm: np.ndarray, azimuth: float, steps_px: tuple[int, ...]) -> np.ndarray:
    """The steepest rise seen in one direction, as a tangent."""
    reach, (rows, columns) = steps_px[-1], heights_mm.shape
    padded = cv2.copyMakeBorder(heights_mm, reach, reach, reach, reach, cv2.BORDER_REFLECT)
    steepest = np.zeros_like(heights_mm)
    for step in steps_px:
        x, y = round(step * math.cos(azimuth)), round(step * math.sin(azimuth))
        rise = padded[reach + y : reach + y + rows, reach + x : reach + x + columns] - heights_mm
        rise *= 1 / (PITCH_MM * math.hypot(x, y))
        np.maximum(steepest, rise, out=steepest)
    return steepest
