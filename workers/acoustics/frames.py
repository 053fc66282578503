"""One pass over a channel, which leaves a few numbers for every twentieth of a second.

Everything later works on these frames, so nothing else holds or rereads the samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from workers.acoustics.bands import decibels
from workers.acoustics.spectra import Banks, frame_samples
from workers.acoustics.weighting import AWeighting

RECENT_FRAMES = 10
NEAR_FULL_SCALE = 0.999
LEAST_FLAT_SAMPLES = 6


@dataclass(frozen=True)
class Frames:
    """Powers are mean squares in the file's own unit. Each array has a row for each frame."""

    seconds: np.ndarray
    power: np.ndarray
    a_power: np.ndarray
    # Without any DC offset, which is all that a dead microphone gives.
    swing: np.ndarray
    clipped_share: np.ndarray
    band_power: np.ndarray
    rumble_power: np.ndarray
    timbre_db: np.ndarray
    voicing: np.ndarray
    scalogram_db: np.ndarray

    def __len__(self) -> int:
        return len(self.seconds)

    @property
    def edges_s(self) -> np.ndarray:
        return np.r_[0, np.cumsum(self.seconds)]

    @property
    def times_s(self) -> np.ndarray:
        return self.edges_s[:-1] + self.seconds / 2

    def mean(self, series: np.ndarray) -> np.ndarray:
        return self.seconds @ series / self.seconds.sum()

    @classmethod
    def joined(cls, parts: Sequence["Frames"]) -> "Frames":
        names = (each.name for each in fields(cls))
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


class FrameStream:
    """Takes samples in blocks of any length, and holds back less than two frames of them."""

    def __init__(self, rate_hz: int, full_scale: float | None = 1.0) -> None:
        self._rate_hz, self._full_scale = rate_hz, full_scale
        self._hop = frame_samples(rate_hz)
        self._lead = self._hop // 2
        self._weighting, self._banks = AWeighting(rate_hz), Banks.of(rate_hz)
        self._held = np.empty(0, np.float32)
        self._recent_combs: np.ndarray | None = None
        self._has_started = False

    def feed(self, samples: np.ndarray) -> list[Frames]:
        self._held = np.concatenate([self._held, samples])
        if not self._has_started and len(self._held) < 2 * self._hop:
            return []
        self._start()
        count = len(self._held) // self._hop - 1
        return [self._take(count, self._hop)] if count > 0 else []

    def finish(self) -> list[Frames]:
        if not len(self._held):
            return []
        self._start()
        whole, rest = divmod(len(self._held) - self._lead, self._hop)
        self._held = np.pad(self._held, (0, 2 * self._hop), "reflect")
        return [self._take(*shape) for shape in ((whole, self._hop), (1, rest)) if all(shape)]

    def _start(self) -> None:
        """A frame's spectrum looks half a frame each way, so the ends are mirrored."""
        if not self._has_started:
            self._held, self._has_started = np.pad(self._held, (self._lead, 0), "reflect"), True

    def _take(self, count: int, size: int) -> Frames:
        own = self._held[self._lead : self._lead + count * size]
        windows = sliding_window_view(self._held, 2 * self._hop)[:: self._hop][:count]
        self._held = self._held[count * size :]
        rows, weighted = own.reshape(count, size), self._weighting(own).reshape(count, size)
        lows, highs = rows.min(axis=1), rows.max(axis=1)
        spectra = fft.rfft((windows - rows.mean(axis=1, keepdims=True)) * self._banks.window)
        power = np.square(spectra.real) + np.square(spectra.imag)
        bands, rumble, scalogram = self._banks.powers(power)
        timbre_db, combs = self._banks.shapes(power)
        return Frames(
            seconds=np.full(count, size / self._rate_hz),
            power=np.einsum("ij,ij->i", rows, rows) / size,
            a_power=np.einsum("ij,ij->i", weighted, weighted) / size,
            swing=highs - lows,
            clipped_share=self._clipped(rows, np.maximum(highs, -lows)) / np.float32(size),
            band_power=bands,
            rumble_power=rumble,
            timbre_db=timbre_db,
            voicing=self._voicing(combs),
            scalogram_db=decibels(scalogram).astype(np.float16),
        )

    def _voicing(self, combs: np.ndarray) -> np.ndarray:
        """The best comb that was not there just before. An engine's always was."""
        if self._recent_combs is None:
            self._recent_combs = np.repeat(combs[:1], RECENT_FRAMES, axis=0)
        history = np.concatenate([self._recent_combs, combs])
        self._recent_combs = history[-RECENT_FRAMES:]
        steady = sliding_window_view(history[:-1], RECENT_FRAMES, axis=0).mean(axis=2)
        return (combs - np.maximum(steady, 0)).max(axis=1)

    def _clipped(self, rows: np.ndarray, peaks: np.ndarray) -> np.ndarray:
        """Samples at full scale, or in flat tops, as an overloaded stage before the file leaves."""
        at_peak = np.abs(rows) == peaks[:, None]
        counts = np.count_nonzero(at_peak, axis=1)
        counts[counts < LEAST_FLAT_SAMPLES] = 0
        for index in np.flatnonzero(counts):
            if not _is_flat_topped(rows[index]):
                counts[index] = 0
        if self._full_scale:
            loud = peaks >= (ceiling := NEAR_FULL_SCALE * self._full_scale)
            counts[loud] = np.count_nonzero(np.abs(rows[loud]) >= ceiling, axis=1)
        return counts.astype(np.float32)


def _is_flat_topped(samples: np.ndarray) -> bool:
    """A quiet or pure sound repeats its peak value too, but has few steps, or nears it gently."""
    sizes = np.abs(samples)
    at_peak = sizes == sizes.max()
    just_below = np.count_nonzero(sizes > 0.9 * sizes.max()) - np.count_nonzero(at_peak)
    has_runs = bool(np.any(at_peak[1:] & at_peak[:-1]))
    return has_runs and at_peak.sum() > just_below / 2 and len(np.unique(sizes)) > 50
