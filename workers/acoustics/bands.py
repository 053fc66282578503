"""Base-ten third-octave bands (IEC 61260-1), with ideal edges."""

import numpy as np

from workers.acoustics.weighting import a_weighting

NOMINAL_HZ = (
    *(100, 125, 160, 200, 250, 315, 400, 500, 630, 800, 1000, 1250),
    *(1600, 2000, 2500, 3150, 4000, 5000, 6300, 8000, 10_000, 12_500, 16_000, 20_000),
)
CENTRES_HZ = 100 * 10 ** (np.arange(len(NOMINAL_HZ)) / 10)
HALF_BAND = 10 ** (1 / 20)
A_WEIGHTS = a_weighting(CENTRES_HZ) ** 2


def band_count(rate_hz: int) -> int:
    """How many bands, from the lowest, the sample rate holds whole."""
    return int(np.sum(rate_hz / 2 >= CENTRES_HZ * HALF_BAND))


def band_shares(bins_hz: np.ndarray, edges_hz: np.ndarray) -> np.ndarray:
    """The share of each FFT bin that lies between each pair of edges, as (bins, bands)."""
    below = np.clip((edges_hz - bins_hz[:, None]) / bins_hz[1] + 0.5, 0, 1)
    return np.diff(below, axis=1)


def third_octave_shares(bins_hz: np.ndarray, rate_hz: int) -> np.ndarray:
    centres_hz = CENTRES_HZ[: band_count(rate_hz)]
    return band_shares(bins_hz, np.r_[centres_hz / HALF_BAND, centres_hz[-1] * HALF_BAND])


def between(low_hz: float, high_hz: float) -> slice:
    """The bands whose nominal frequencies lie in this range."""
    first, last = np.searchsorted(NOMINAL_HZ, [low_hz, high_hz + 1])
    return slice(int(first), int(last))


def decibels(power: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-30))
