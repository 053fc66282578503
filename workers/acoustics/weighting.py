"""The A-weighting of IEC 61672-1, as a curve and as a filter for any sample rate."""

from functools import lru_cache

import numpy as np
from scipy import signal

LOW_POLES_HZ, HIGH_POLE_HZ = (20.598997, 20.598997, 107.65265, 737.86223), 12194.217
GAIN_AT_1_KHZ = 10 ** (2.0 / 20)


def a_weighting(frequencies_hz: np.ndarray) -> np.ndarray:
    """As a factor on pressure."""
    rising = np.prod([frequencies_hz / np.hypot(frequencies_hz, p) for p in LOW_POLES_HZ], axis=0)
    return GAIN_AT_1_KHZ * rising / (1 + (frequencies_hz / HIGH_POLE_HZ) ** 2)


@lru_cache
def a_filter(rate_hz: int) -> np.ndarray:
    """Second-order sections.

    The usual bilinear transform reads 1.2 dB low at 10 kHz when sampling at 48 kHz. So the poles
    are mapped exactly, and seven symmetric taps are fitted to what that leaves of the curve.
    """
    poles = np.exp(-2 * np.pi * np.array([*LOW_POLES_HZ, HIGH_POLE_HZ, HIGH_POLE_HZ]) / rate_hz)
    frequencies_hz = np.linspace(20, min(0.48 * rate_hz, 20_000), 400)
    turned = np.exp(2j * np.pi * frequencies_hz / rate_hz)
    response = (turned - 1) ** 4 / np.prod(turned[:, None] - poles, axis=1)
    wanted = a_weighting(frequencies_hz) / np.abs(response)
    cosines = np.cos(np.outer(2 * np.pi * frequencies_hz / rate_hz, np.arange(4)))
    weights = np.where(frequencies_hz <= 10_500, 1, 0.2)
    terms = np.linalg.lstsq(cosines * (weights / wanted)[:, None], weights)[0]
    taps = np.r_[terms[:0:-1] / 2, terms[0], terms[1:] / 2]
    sections = signal.zpk2sos(np.r_[np.ones(4), np.roots(taps)], poles, 1)
    at_1_khz = signal.freqz_sos(sections, np.array([1000.0]), fs=rate_hz)[1]
    sections[0, :3] /= np.abs(at_1_khz[0])
    return sections


class AWeighting:
    """Filters one channel, block after block."""

    def __init__(self, rate_hz: int) -> None:
        self._sections = a_filter(rate_hz)
        self._state: np.ndarray | None = None

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        if self._state is None:
            # Starting from rest would turn a recorder's DC offset into a click.
            self._state = signal.sosfilt_zi(self._sections) * samples[0]
        weighted, state = signal.sosfilt(self._sections, samples, zi=self._state)
        # In digital silence the state would decay to subnormal numbers, which are very slow.
        self._state = np.where(np.abs(state) < 1e-40, 0, state)
        return weighted
