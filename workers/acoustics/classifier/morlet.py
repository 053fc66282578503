"""The Morlet scalogram, made once for a whole recording and in bounded memory.

A block is transformed by one FFT. Each row's wavelet passes a narrow band of it, so the row's
inverse FFT is taken over that band alone, at a small share of the sample rate.

A cell is the mean of |W|² over its column, scaled so that a tone at the row's frequency reads its
own mean square. Column `i` covers `i / columns_per_s` to `(i + 1) / columns_per_s` seconds.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

Floats = NDArray[np.float32]

# The wavelet is exp(-t²/2 + iηt).
ETA = 6.0
# Where its Gaussian is cut off, in standard deviations of frequency and of time.
BAND_SIGMAS, REACH_SIGMAS = 3.7, 4.5
BLOCK_S = 4
FEWEST_POINTS = 4


def scalogram(
    samples: ArrayLike, rate_hz: float, frequencies_hz: ArrayLike, columns_per_s: int
) -> Floats:
    """Power, with a row for each frequency and a column for each whole column's time."""
    samples = np.asarray(samples, np.float32)
    block_s = min(BLOCK_S, int(len(samples) / rate_hz + 1.25))
    stream = ScalogramStream(rate_hz, frequencies_hz, columns_per_s, block_s)
    return np.hstack([stream.feed(samples), stream.finish()])


class ScalogramStream:
    """Takes one channel in blocks of any length. Each call gives the columns that it completed."""

    def __init__(
        self, rate_hz: float, frequencies_hz: ArrayLike, columns_per_s: int, block_s: int = BLOCK_S
    ) -> None:
        frequencies = tuple(np.asarray(frequencies_hz, float).tolist())
        self._samples_per_column = rate_hz / columns_per_s
        reach_s = REACH_SIGMAS * ETA / (2 * math.pi * min(frequencies))
        self._margin = math.ceil(reach_s * columns_per_s)
        block_s = max(block_s, math.ceil(8 * self._margin / columns_per_s))
        self._bank = _bank(round(block_s * rate_hz), block_s, frequencies, columns_per_s)
        self._lead = round(self._margin * self._samples_per_column)
        self._held: Floats = np.empty(0, np.float32)
        self._heard = self._columns_given = 0

    def feed(self, samples: ArrayLike) -> Floats:
        samples = np.asarray(samples, np.float32)
        self._heard += len(samples)
        self._held = np.concatenate([self._held, samples])
        done = [self._bank.no_columns()]
        while len(self._held) >= self._bank.samples:
            done.append(self._next_block())
        return np.hstack(done)

    def finish(self) -> Floats:
        wanted = int(self._heard / self._samples_per_column + 1e-6) - self._columns_given
        done = [self._bank.no_columns()]
        if wanted > 0:
            self._held = np.pad(self._held, (0, self._lead), "reflect")
        while sum(part.shape[1] for part in done) < wanted:
            done.append(self._next_block())
        return np.hstack(done)[:, :wanted]

    def _next_block(self) -> Floats:
        if self._columns_given == 0:
            # A mirror image leads in, since a step from silence would sound in every row.
            self._held = np.pad(self._held, (self._lead, 0), "reflect")
        power = self._bank.power(self._held)[:, self._margin : -self._margin]
        before = round(self._columns_given * self._samples_per_column)
        self._columns_given += power.shape[1]
        self._held = self._held[round(self._columns_given * self._samples_per_column) - before :]
        return power


@dataclass(frozen=True)
class _Row:
    first_bin: int
    gains: NDArray[np.complex64]
    points_per_column: int


@dataclass(frozen=True)
class _Bank:
    samples: int
    columns: int
    rows: list[_Row]

    def no_columns(self) -> Floats:
        return np.empty((len(self.rows), 0), np.float32)

    def power(self, samples: Floats) -> Floats:
        spectrum = fft.rfft(samples, self.samples, norm="forward")
        return np.stack([self._row_power(spectrum, row) for row in self.rows])

    def _row_power(self, spectrum: np.ndarray, row: _Row) -> Floats:
        band = spectrum[row.first_bin : row.first_bin + len(row.gains)] * row.gains
        # Moving the band down to 0 Hz changes the phase alone.
        wave = fft.ifft(band, self.columns * row.points_per_column, norm="forward")
        return _column_means((wave.real**2 + wave.imag**2).reshape(self.columns, -1))


def _column_means(power: Floats) -> Floats:
    """The midpoint rule with Euler and Maclaurin's end correction, so a few points suffice."""
    points = power.shape[1]
    sums = power @ np.ones(points, np.float32)
    slopes = power[1:, 0] - power[:-1, -1]
    sums[1:-1] += (slopes[1:] - slopes[:-1]) / 24
    return np.maximum(sums / points, 0)


@lru_cache(maxsize=8)
def _bank(samples: int, block_s: int, frequencies: tuple[float, ...], columns_per_s: int) -> _Bank:
    columns = block_s * columns_per_s
    rows = [_row(frequency_hz * block_s, samples // 2, columns) for frequency_hz in frequencies]
    return _Bank(samples, columns, rows)


def _row(centre_bin: float, last_bin: int, columns: int) -> _Row:
    sigma = centre_bin / ETA
    first = math.ceil(centre_bin - BAND_SIGMAS * sigma)
    bins = np.arange(first, min(last_bin, int(centre_bin + BAND_SIGMAS * sigma)) + 1)
    points = fft.next_fast_len(max(FEWEST_POINTS, math.ceil(len(bins) / columns)), real=True)
    gains = math.sqrt(2) * np.exp(-0.5 * ((bins - centre_bin) / sigma) ** 2)
    to_midpoints = np.exp(1j * np.pi * (bins - first) / (columns * points))
    return _Row(first, (gains * to_midpoints).astype(np.complex64), points)
