"""Batches of patches cut from pairs, with the paper's augmentation."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import torch

from workers.learning.loop import Batch
from workers.texture.photo.grid import LOG_BRIGHTEST, PATCH_PX, even_starts
from workers.texture.photo.pairs import Pair

MOST_VALIDATION_PATCHES = 600
# The light, the relief with NaN where it is unknown, and the log of the depth.
Patch = tuple[np.ndarray, np.ndarray, float]


def random_batch(pairs: Sequence[Pair], size: int, rng: np.random.Generator) -> Batch:
    chosen = (pairs[index] for index in rng.integers(len(pairs), size=size))
    return _batch([_augmented(_anywhere(pair, rng), rng) for pair in chosen])


def fixed_batches(pairs: Sequence[Pair], size: int) -> Iterator[Batch]:
    places = [
        (pair, *corner)
        for pair in pairs
        for corner in product(*(even_starts(side, PATCH_PX, PATCH_PX) for side in pair.light.shape))
    ]
    count = min(len(places), MOST_VALIDATION_PATCHES)
    chosen = np.sort(np.random.default_rng(0).choice(len(places), count, replace=False))
    for first in range(0, count, size):
        yield _batch([_cut(*places[index]) for index in chosen[first : first + size]])


def _anywhere(pair: Pair, rng: np.random.Generator) -> Patch:
    top, left = (int(rng.integers(side - PATCH_PX + 1)) for side in pair.light.shape)
    return _cut(pair, top, left)


def _cut(pair: Pair, top: int, left: int) -> Patch:
    window = np.s_[top : top + PATCH_PX, left : left + PATCH_PX]
    light, heights_mm = (each[window].astype(np.float32) for each in (pair.light, pair.heights_mm))
    return light, heights_mm / pair.depth_mm, math.log(pair.depth_mm)


def _augmented(patch: Patch, rng: np.random.Generator) -> Patch:
    """Mirror, flips, brightness and noise. In relative light, brightness burns out highlights."""
    light, relief, log_depth = patch
    both = np.rot90(np.stack([light, relief]), int(rng.integers(4)), axes=(1, 2))
    light, relief = both[:, ::-1] if rng.random() < 0.5 else both
    light = light * rng.uniform(0.88, 1.12) + rng.uniform(-0.05, 0.05)
    light += rng.uniform(0, 0.25) ** 2 * rng.standard_normal(light.shape, dtype=np.float32)
    return np.minimum(light, min(LOG_BRIGHTEST, rng.uniform(0.3, 3.5))), relief, log_depth


def _batch(patches: Sequence[Patch]) -> Batch:
    light, relief, log_depth = (
        torch.from_numpy(np.array(part, np.float32)) for part in zip(*patches, strict=True)
    )
    return light, relief.nan_to_num(), relief.isfinite().float(), log_depth
