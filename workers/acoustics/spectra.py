"""What is kept of a frame's spectrum. Its bins are 10 Hz apart at every sample rate."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

# The rest of librosa compiles for many seconds when it is first imported. Its filters do not.
from librosa.filters import mel
from scipy import fft

from workers.acoustics.bands import band_shares, third_octave_shares

FRAME_S = 0.05
TIMBRE_BANDS, TIMBRE_HZ = 16, (300.0, 5600.0)
# Holes that a codec or a filter leaves would otherwise weigh most.
FLOOR_SHARE = 1e-4
RUMBLE_HZ = (5.0, 112.0)
VOICE_HZ, PITCHES_HZ = (100, 1300), np.geomspace(80, 400, 160)
SCALOGRAM_ROWS, SCALOGRAM_HZ, MORLET_ETA = 48, (50.0, 20_000.0), 6.0


def frame_samples(rate_hz: int) -> int:
    return 2 * round(FRAME_S * rate_hz / 2)


def scalogram_frequencies_hz(rate_hz: int) -> np.ndarray:
    return np.geomspace(SCALOGRAM_HZ[0], min(SCALOGRAM_HZ[1], 0.45 * rate_hz), SCALOGRAM_ROWS)


@dataclass(frozen=True)
class Banks:
    """Matrices with a row for each bin."""

    window: np.ndarray
    timbre_centres_hz: np.ndarray
    _power: np.ndarray
    timbre: np.ndarray
    _combs: np.ndarray

    @staticmethod
    @lru_cache
    def of(rate_hz: int) -> "Banks":
        size = 2 * frame_samples(rate_hz)
        bins_hz = fft.rfftfreq(size, 1 / rate_hz)
        # The squares of these windows add to one, so every sample counts alike.
        window = np.sin(np.pi / 2 * np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2) * 2 / size
        # By Parseval, a Morlet row's mean power is the spectrum under the wavelet's Gaussian.
        detuning = bins_hz[:, None] / scalogram_frequencies_hz(rate_hz) - 1
        morlet = np.exp(-((MORLET_ETA * detuning) ** 2)) * (np.abs(detuning) < 0.7)
        rumble = band_shares(bins_hz, np.array(RUMBLE_HZ))
        power = np.hstack([third_octave_shares(bins_hz, rate_hz), rumble, morlet])
        low_hz, high_hz = TIMBRE_HZ[0], min(TIMBRE_HZ[1], 0.45 * rate_hz)
        timbre = mel(sr=rate_hz, n_fft=size, n_mels=TIMBRE_BANDS, fmin=low_hz, fmax=high_hz).T
        timbre, used = timbre / timbre.sum(axis=0), bins_hz <= high_hz
        matrices = (power, timbre[used], _combs(bins_hz[used]))
        return Banks(window.astype("f4"), bins_hz @ timbre, *(m.astype("f4") for m in matrices))

    def powers(self, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Third octaves, the rumble below them, and the scalogram's rows."""
        sums, rumble = spectra @ self._power, -SCALOGRAM_ROWS - 1
        return sums[:, :rumble].copy(), sums[:, rumble].copy(), sums[:, rumble + 1 :]

    def shapes(self, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mel bands, and how well the comb of a voice's harmonics fits at each pitch.

        The bands average decibels and not power, so that a tone of the engine or the tread, which
        fills few bins, hardly moves them.
        """
        spectra = spectra[:, : len(self.timbre)]
        floor = FLOOR_SHARE * (spectra @ self.timbre).mean(axis=1, keepdims=True) + 1e-24
        levels_db = 10 * np.log10(spectra + floor)
        return levels_db @ self.timbre, levels_db[:, : len(self._combs)] @ self._combs


def _combs(bins_hz: np.ndarray) -> np.ndarray:
    """Each is blind to a smooth spectrum, and has unit length, so noise scores alike on all."""
    bins_hz = bins_hz[bins_hz <= VOICE_HZ[1]]
    taper = np.sin(np.pi * np.clip((bins_hz - 50) / (VOICE_HZ[1] - 50), 0, 1) ** 0.6)
    combs = np.cos(2 * np.pi * bins_hz[:, None] / PITCHES_HZ) * taper[:, None]
    smooth = np.linalg.qr(np.vander(bins_hz / VOICE_HZ[1], 4) * taper[:, None])[0]
    combs -= smooth @ (smooth.T @ combs)
    return combs / np.linalg.norm(combs, axis=0)
