"""Stratified random places, which anyone can draw again from the seed."""

import random


def random_shares(seed: int, count: int) -> list[tuple[float, float]]:
    """How far along and how far across, from 0 to 1. One lies in each equal part of the length."""
    # Python promises the same `random()` for a seed in every version, which NumPy does not.
    source = random.Random(seed)
    return [((part + source.random()) / count, source.random()) for part in range(count)]
