"""Simulated specimens, singly or as a data set. A seed fixes each."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from workers.formats.photos import Pixels
from workers.learning.dataset import Dataset, Example, Manifest
from workers.texture.photo.simulation.camera import photograph
from workers.texture.photo.simulation.fields import PITCH_MM
from workers.texture.photo.simulation.lighting import albedo_of, radiance_of
from workers.texture.photo.simulation.surface import MIXES, lay_surface

SIZES_MM = (5, 6, 8, 10, 12, 14, 16)
# Drawn and then cut off, since stones pack and shadows fall differently at an edge.
MARGIN_PX = 16


class Specimen(NamedTuple):
    """The photo is RGB, and shares its grid with the heights."""

    photo: Pixels
    heights_mm: np.ndarray
    mm_per_px: float
    tags: dict[str, str]


def simulated_specimen(
    seed: int,
    width_mm: float = 132,
    height_mm: float = 92,
    mix: str | None = None,
    stone_mm: float | None = None,
    is_rough: bool = False,
) -> Specimen:
    """`mix` is one of `MIXES`. Unless `is_rough`, the photo is sharp and well exposed."""
    rng = np.random.default_rng(seed)
    mix = mix or str(rng.choice(list(MIXES)))
    stone_mm = stone_mm or int(rng.choice(SIZES_MM))
    rows, columns = (round(side / PITCH_MM) + 2 * MARGIN_PX for side in (height_mm, width_mm))
    surface = lay_surface(rng, (rows, columns), MIXES[mix], stone_mm * rng.uniform(0.88, 1.12))
    is_sunny = rng.random() < 0.5
    radiance = radiance_of(rng, surface.heights_mm, albedo_of(rng, surface), is_sunny)
    kept = (slice(MARGIN_PX, -MARGIN_PX),) * 2
    heights_mm = surface.heights_mm[kept] - surface.heights_mm[kept].mean()
    light = "sun" if is_sunny else "shade"
    tags = {"mix type": mix, "mix size": f"{stone_mm:g} mm", "light": light}
    return Specimen(photograph(rng, radiance[kept], is_rough), heights_mm, PITCH_MM, tags)


def simulated_example(folder: Path, seed: int) -> Example:
    """Writes a small pair, as a photoset would, at half the resolution it was drawn at."""
    photo, heights_mm, mm_per_px, tags = simulated_specimen(seed, 100, 60, is_rough=True)
    small_photo, small_mm = (
        cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        for each in (photo, heights_mm)
    )
    name = f"specimen-{seed}"
    np.savez(
        folder / f"{name}.npz",
        photo=small_photo,
        heights_mm=small_mm.astype(np.float16),
        spacing_mm=2 * mm_per_px,
    )
    return Example(name=name, group=name, files={"pair": f"{name}.npz"}, tags=tags)


def simulated_dataset(folder: Path, seeds: Iterable[int]) -> Dataset:
    folder.mkdir(parents=True, exist_ok=True)
    examples = [simulated_example(folder, seed) for seed in seeds]
    manifest = Manifest(method="photo", name="Simulated asphalt", simulated=True, examples=examples)
    dataset = Dataset(folder, manifest)
    dataset.save_manifest()
    return dataset
