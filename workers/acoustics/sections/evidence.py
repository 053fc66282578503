"""How much better a step explains the sound around each cell than smooth change alone.

Speed, passing traffic and a surface's own unevenness all change the sound smoothly. They are
modelled as a Gaussian process whose strength is unknown, and averaged over. So a step of 1.5 dB is
found where the sound is calm, while beside a passing lorry it must be larger or sharper.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter, uniform_filter1d

SIDE_CELLS, SMOOTH_CELLS, STEP_CELLS = 30, 10, 2
# Variances, in units of a cell's own noise: of the smooth part, and of a step in each shape.
STRENGTHS = np.geomspace(0.1, 10_000, 8)
STEP_VARIANCES = np.array([100, 25, 25, 9, 4, 2, 1, 1.0])[:, None]
NOISE_CELLS = 41
# Neighbouring cells share samples, so their differences understate their noise.
NOISE_ALLOWANCE = 1.4
LEAST_NOISE_VARIANCE = 0.05


@dataclass(frozen=True)
class Evidence:
    """By cell. The step and its precision have a column for each shape."""

    log_odds: np.ndarray
    step: np.ndarray
    precision: np.ndarray


def shape_matrix(mel_bands: np.ndarray) -> np.ndarray:
    """Turns bands into loudness, tilt, curvature and so on, whose noise is equal and unrelated."""
    whitening = np.linalg.inv(np.linalg.cholesky((mel_bands.T @ mel_bands).astype(float)))
    across = np.linspace(-1, 1, len(whitening))
    polynomials = np.vander(across, len(STEP_VARIANCES), increasing=True)
    return whitening.T @ np.linalg.qr(whitening @ polynomials)[0]


def step_evidence(shapes: np.ndarray) -> Evidence:
    basis, step, weights, log_spread = _model()
    noise = _noise(shapes)
    padded = np.pad(shapes, ((SIDE_CELLS, SIDE_CELLS), (0, 0)), "reflect")
    seen = sliding_window_view(padded, len(basis), axis=0) @ basis / noise[..., None]
    # These have an axis each for cell, shape and strength.
    without = -(seen**2 @ weights.T + log_spread) / 2
    match, information = seen @ (weights * step).T, weights @ step**2
    height = match / (information + 1 / STEP_VARIANCES)
    with_step = without + (match * height - np.log1p(information * STEP_VARIANCES)) / 2
    odds = np.logaddexp.reduce(with_step, axis=2) - np.logaddexp.reduce(without, axis=2)
    likeliest = with_step.argmax(axis=2)
    heights = np.take_along_axis(height, likeliest[..., None], axis=2)[..., 0]
    return Evidence(odds.sum(axis=1), heights * noise, information[likeliest] / noise**2)


def _noise(shapes: np.ndarray) -> np.ndarray:
    """The finer shapes show it well. A coarse one may have more, as from a slab's joints."""
    squares = np.diff(shapes, axis=0, prepend=shapes[1:2]) ** 2 / 2
    own = np.column_stack([median_filter(each, NOISE_CELLS) for each in squares.T]) / 0.455
    fine = np.minimum(squares[:, 3:].mean(axis=1), 6 * own[:, 3:].mean(axis=1))
    shared = np.maximum(uniform_filter1d(fine, NOISE_CELLS), LEAST_NOISE_VARIANCE)
    return np.sqrt(NOISE_ALLOWANCE * np.maximum(shared[:, None], own / 2))


@cache
def _model() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """In the eigenvectors of a Matérn 5/2 covariance, every strength is a set of weights."""
    along = np.arange(-SIDE_CELLS, SIDE_CELLS + 1)
    apart = np.abs(along[:, None] - along) / SMOOTH_CELLS
    covariance = (1 + apart + apart**2 / 3) * np.exp(-apart)
    # The mean level says nothing, so only what is orthogonal to it is kept.
    contrasts = np.linalg.svd(np.ones((1, len(along))))[2][1:].T
    variances, vectors = np.linalg.eigh(contrasts.T @ covariance @ contrasts)
    basis, spread = contrasts @ vectors, 1 + np.outer(STRENGTHS, variances)
    step = np.clip(along / STEP_CELLS, -0.5, 0.5) @ basis
    return basis, step, 1 / spread, np.log(spread).sum(axis=1)
