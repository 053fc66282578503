"""How far a sound lies from what a model learnt. A CNN is confident about anything, so this, and
not its confidence, decides what is unknown.

The distance is Mahalanobis's, from a sound's print to the nearest training prints of its class.
The limit comes from the training sound alone: from how far each second lies from other drives'.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from workers.acoustics.classifier.allowances import ROW_DB, SHIFT_ROWS, TILT_DB
from workers.acoustics.classifier.features import PRINT_SIZE, ROWS, ROWS_PER_GROUP

NEIGHBOURS = 3
MOST_PRINTS_PER_CLASS = 600
# Of the prints, which set a class's spread. The farthest are bangs and mistakes.
SPREAD_SHARE = 0.97
# The limit is this many times the distance within which this share of the training sound lies.
MARGIN, TYPICAL_SHARE = 2.0, 0.9
# For very uniform training sound. On simulated drives, a third more or less speed stays within
# this, and another tyre does not.
LEAST_LIMIT = 0.7


@dataclass(frozen=True)
class Familiarity:
    # One for each class, scaled so that the limit is a distance of 1.
    whitenings: np.ndarray
    # The training prints, each after its class's whitening.
    points: np.ndarray
    classes: np.ndarray

    def distances(self, prints: np.ndarray, class_number: int) -> np.ndarray:
        known = self.points[self.classes == class_number]
        return _nearest(cdist(prints @ self.whitenings[class_number], known))


def fit_familiarity(prints: np.ndarray, classes: np.ndarray, places: np.ndarray) -> Familiarity:
    """Prints of one number in `places` were heard together, so cannot vouch for each other."""
    members = [_thinned(np.flatnonzero(classes == each)) for each in np.unique(classes)]
    whitenings = np.stack([_whitening(prints[some]) for some in members])
    points = np.zeros(prints.shape)
    for some, whitening in zip(members, whitenings, strict=True):
        points[some] = prints[some] @ whitening
    apart = [_apart(points[some], places[some]) for some in members]
    typical = float(np.quantile(np.concatenate(apart), TYPICAL_SHARE))
    limit = max(MARGIN * typical, LEAST_LIMIT)
    # A bang or a word in the training sound must not make bangs and words familiar.
    usual = [far <= max(limit, np.median(far)) for far in apart]
    kept = np.concatenate([some[mask] for some, mask in zip(members, usual, strict=True)])
    return Familiarity(whitenings / limit, points[kept] / limit, classes[kept])


def _thinned(members: np.ndarray) -> np.ndarray:
    if len(members) <= MOST_PRINTS_PER_CLASS:
        return members
    # At random, since an even stride could fall on one microphone alone.
    return np.random.default_rng(0).choice(members, MOST_PRINTS_PER_CLASS, replace=False)


def _whitening(prints: np.ndarray) -> np.ndarray:
    """Distances come out as root mean squares over the print."""
    centre = np.median(prints, axis=0)
    sizes = np.linalg.norm(prints - centre, axis=1)
    residuals = prints[sizes <= np.quantile(sizes, SPREAD_SHARE)] - centre
    seen = residuals.T @ residuals / len(residuals)
    variances, axes = np.linalg.eigh(seen + _allowance(centre[:ROWS]))
    return axes / np.sqrt(variances * PRINT_SIZE)


def _allowance(spectrum: np.ndarray) -> np.ndarray:
    """The covariance that is granted even where training did not show it."""
    groups_db = ROW_DB.reshape(-1, ROWS_PER_GROUP).mean(axis=1)
    allowance = np.diag(np.concatenate([ROW_DB, groups_db / 2, ROW_DB[-1:] / 2]) ** 2)
    shift_db = SHIFT_ROWS * np.gradient(spectrum)
    allowance[:ROWS, :ROWS] += np.outer(TILT_DB, TILT_DB) + np.outer(shift_db, shift_db)
    return allowance


def _apart(points: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each point's distance to those of other places, or of its own if there is no other."""
    together = places[:, None] == places
    if together.all():
        together = np.eye(len(points), dtype=bool) & (len(points) > 1)
    return _nearest(np.where(together, np.inf, cdist(points, points)))


def _nearest(distances: np.ndarray) -> np.ndarray:
    nearest = np.sort(distances, axis=1)[:, :NEIGHBOURS]
    return np.mean(nearest, axis=1, where=np.isfinite(nearest))
