"""Sections that sound alike, once each pair has been brought to one speed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy

from workers.acoustics.sections.steps import USUAL_DB_PER_DECADE

USUAL_SHIFT = 0.4
# How much a section's own range of speeds must show before it outweighs the drive's.
OWN_FIRMNESS, DRIVE_FIRMNESS = 0.3, 1.0
# No speed law is exact, so sections driven at unlike speeds may differ by this much more.
DOUBT_DB_PER_DECADE = 4.0


@dataclass(frozen=True)
class Signature:
    """Bands at the mean of log10 speed, and the sums that give their slopes against it."""

    levels_db: np.ndarray
    decade: float
    spread: float
    moments: np.ndarray

    @classmethod
    def of(cls, timbre_db: np.ndarray, speeds_m_s: np.ndarray) -> "Signature":
        known = np.isfinite(speeds_m_s)
        if known.mean() < 0.5:
            return cls(np.median(timbre_db, axis=0), np.nan, 0, np.zeros(timbre_db.shape[1]))
        timbre_db, decades = timbre_db[known], np.log10(speeds_m_s[known])
        apart = decades - decades.mean()
        levels_db = np.median(timbre_db - USUAL_DB_PER_DECADE * apart[:, None], axis=0)
        return cls(levels_db, decades.mean(), apart @ apart, apart @ timbre_db)


def groups_of(
    signatures: Sequence[Signature], centres_hz: np.ndarray, alike_db: float
) -> list[int]:
    """Numbered from 1, in the order first driven."""
    if len(signatures) < 2:
        return [1] * len(signatures)
    tree = hierarchy.linkage(_distances_db(signatures, centres_hz), "average")
    clusters = hierarchy.fcluster(tree, alike_db, "distance").tolist()
    numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters), 1)}
    return [numbers[cluster] for cluster in clusters]


def _distances_db(signatures: Sequence[Signature], centres_hz: np.ndarray) -> np.ndarray:
    levels_db = np.array([signature.levels_db for signature in signatures], float)
    decades = np.array([signature.decade for signature in signatures])
    slopes = _slopes(signatures, np.gradient(levels_db, np.log10(centres_hz), axis=1))
    distances = []
    for one in range(len(signatures) - 1):
        rest = slice(one + 1, None)
        is_unknown = np.isnan(decades[rest] - decades[one])
        apart = np.nan_to_num(decades[rest] - decades[one])
        gaps_db = (
            levels_db[rest] - levels_db[one] - apart[:, None] * (slopes[rest] + slopes[one]) / 2
        )
        # With no speed, loudness says nothing of the surface.
        gaps_db[is_unknown] -= gaps_db[is_unknown].mean(axis=1, keepdims=True)
        squares = np.mean(gaps_db**2, axis=1) - (DOUBT_DB_PER_DECADE * apart) ** 2
        distances.append(np.sqrt(np.maximum(squares, 0)))
    return np.concatenate(distances)


def _slopes(signatures: Sequence[Signature], gradients: np.ndarray) -> np.ndarray:
    """With speed a spectrum grows and moves up, each by an amount fitted to the whole drive."""
    spreads = np.array([signature.spread for signature in signatures])[:, None]
    moments = np.array([signature.moments for signature in signatures])
    design = np.stack([np.ones_like(gradients), -gradients], axis=-1)
    prior = DRIVE_FIRMNESS * np.diag([1.0, 400.0])
    normal = np.einsum("sbi,sbj->ij", design * spreads[..., None], design) + prior
    seen = np.einsum("sbi,sb->i", design, moments) + prior @ [USUAL_DB_PER_DECADE, USUAL_SHIFT]
    shared = design @ np.linalg.solve(normal, seen)
    return (moments + OWN_FIRMNESS * shared) / (spreads + OWN_FIRMNESS)
