"""How far a sound lies from what a model learnt. A CNN is confident about anything, so this, and
not its confidence, decides what is unknown.

The distance is Mahalanobis's, from a sound's print to the nearest training prints of its class.
The limit comes from the training sound alone: from how far each second lies from other drives'.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from workers.acoustics.classifier.features import OCTAVES, PRINT_SIZE, ROWS

NEIGHBOURS = 3
MOST_PRINTS_PER_CLASS = 600
# What is allowed for even if training did not show it: any one band's drift from day to day, and
# the tilt that another speed gives the spectrum.
DRIFT_DB, TILT_DB_PER_OCTAVE = 1.0, 0.5
# The limit is this many times the distance within which this share of the training sound lies.
MARGIN, TYPICAL_SHARE = 2.0, 0.9
LEAST_LIMIT = 1.0


@dataclass(frozen=True)
class Familiarity:
    # Scaled so that the limit is a distance of 1.
    whitening: np.ndarray
    points: np.ndarray
    classes: np.ndarray

    def distances(self, prints: np.ndarray, class_number: int) -> np.ndarray:
        known = self.points[self.classes == class_number]
        return _nearest(cdist(prints @ self.whitening, known))


def fit_familiarity(prints: np.ndarray, classes: np.ndarray, places: np.ndarray) -> Familiarity:
    """Prints with the same number in `places` were heard together, and do not vouch for each other."""
    members = [_thinned(np.flatnonzero(classes == each)) for each in np.unique(classes)]
    whitening = _whitening([prints[some] for some in members])
    points = prints @ whitening
    apart = [_apart(points[some], places[some]) for some in members]
    typical = float(np.quantile(np.concatenate(apart), TYPICAL_SHARE))
    limit = max(MARGIN * typical, LEAST_LIMIT)
    # A bang or a word in the training sound must not make bangs and words familiar.
    usual = [far <= max(limit, np.median(far)) for far in apart]
    kept = np.concatenate([some[mask] for some, mask in zip(members, usual, strict=True)])
    return Familiarity(whitening / limit, points[kept] / limit, classes[kept])


def _thinned(members: np.ndarray) -> np.ndarray:
    if len(members) <= MOST_PRINTS_PER_CLASS:
        return members
    # At random, since an even stride could fall on one microphone alone.
    return np.random.default_rng(0).choice(members, MOST_PRINTS_PER_CLASS, replace=False)


def _whitening(by_class: list[np.ndarray]) -> np.ndarray:
    """Distances come out as root mean squares over the print."""
    residuals = np.vstack([prints - np.median(prints, axis=0) for prints in by_class])
    sizes = np.linalg.norm(residuals, axis=1)
    residuals = residuals[sizes <= np.quantile(sizes, 0.97)]
    tilt = TILT_DB_PER_OCTAVE * np.pad(OCTAVES, (0, PRINT_SIZE - ROWS))
    allowance = DRIFT_DB**2 * np.eye(PRINT_SIZE) + np.outer(tilt, tilt)
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals) + allowance)
    return axes / np.sqrt(variances * PRINT_SIZE)


def _apart(points: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each point's distance to those of other places, or to its own place's if there is no other."""
    together = places[:, None] == places
    if together.all():
        together = np.eye(len(points), dtype=bool) & (len(points) > 1)
    return _nearest(np.where(together, np.inf, cdist(points, points)))


def _nearest(distances: np.ndarray) -> np.ndarray:
    nearest = np.sort(distances, axis=1)[:, :NEIGHBOURS]
    return np.mean(nearest, axis=1, where=np.isfinite(nearest))
