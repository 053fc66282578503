"""Critical values for `p` laboratories with `n` replicates, at the significance level `alpha`."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

SIMULATED_VALUES = 4_000_000


def mandel_h(p: int, alpha: float) -> float:
    t = float(special.stdtrit(p - 2, 1 - alpha / 2))
    return (p - 1) * t / math.sqrt(p * (t**2 + p - 2))


def mandel_k(p: int, n: int, alpha: float) -> float:
    ratio = float(special.fdtri(n - 1, (p - 1) * (n - 1), 1 - alpha))
    return math.sqrt(p / (1 + (p - 1) / ratio))


def cochran(p: int, n: int, alpha: float) -> float:
    """Cochran's statistic is the largest of the p values of k²/p."""
    return mandel_k(p, n, alpha / p) ** 2 / p


def grubbs(p: int, alpha: float) -> float:
    """Grubbs' statistic is the largest of the p values of h."""
    return mandel_h(p, alpha / p)


def double_grubbs(p: int, alpha: float) -> float:
    """It has no closed form, so it is simulated, from a fixed seed, to about 0.001."""
    return float(np.interp(alpha / 2, *_double_grubbs_tail(p)))


def share_without_lowest_pair(ordered: np.ndarray) -> np.ndarray:
    """Of the sum of squares, along the last axis."""
    p = ordered.shape[-1]
    return (p - 2) * ordered[..., 2:].var(axis=-1) / (p * ordered.var(axis=-1))


@lru_cache(maxsize=256)
def _double_grubbs_tail(p: int) -> tuple[np.ndarray, np.ndarray]:
    rounds = np.random.default_rng(p).standard_normal((SIMULATED_VALUES // p, p), np.float32)
    rounds.sort()
    both_ends = [share_without_lowest_pair(each) for each in (rounds, rounds[:, ::-1])]
    chances = np.linspace(0, 0.05, 21)
    return chances, np.quantile(np.concatenate(both_ends), chances)
