"""A drive's sound: shaped noise for the road and traffic, and tones for tread and engine."""

from collections.abc import Iterator

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter1d

from workers.acoustics.simulation.drive import Drive
from workers.acoustics.simulation.surfaces import REFERENCE_M_S, Surface

HOP_S, HOPS_PER_BLOCK = 0.02, 250
GRID_HZ = np.geomspace(20, 26_000, 125)
THIRD_OCTAVE_WIDTH = 0.2308
PASSING = Surface("Passing vehicle", 0, 900, 4, 8, db_per_decade_of_speed=0, shift=0)
BACKGROUND = Surface("Engine bay and air", 62, 100, 3, 4, db_per_decade_of_speed=0, shift=0)
GEAR_CHANGES_M_S = (5.5, 10.5, 16.0, 22.0)
TURNS_PER_METRE = np.array([8.0, 4.5, 3.0, 2.2, 1.6])
IDLE_HZ, ENGINE_DB, TABLE_SIZE = 13.0, 80.0, 2**14


def sound_of(drive: Drive) -> Iterator[np.ndarray]:
    """Pascals, in (frames, channels) blocks. Each further microphone is 2 dB quieter."""
    random = np.random.default_rng(drive.seed)
    road, noise, tones = _Road(drive, random), _Noise(drive, random), _Tones(drive, random)
    gains = 10 ** (-0.1 * np.arange(drive.channels, dtype=np.float32))
    total, size = round(drive.duration_s * drive.rate_hz), HOPS_PER_BLOCK * noise.hop
    for first in range(0, total, size):
        times_s = (first + noise.hop * np.arange(1, HOPS_PER_BLOCK + 1)) / drive.rate_hz
        hum = tones.block(drive.speed_at(times_s), noise.hop)
        yield ((noise.block(road.band_power(times_s)) + hum).T * gains)[: total - first]


def _power(level_db: np.ndarray) -> np.ndarray:
    return 4e-10 * np.exp(level_db * (np.log(10) / 10))


class _Road:
    def __init__(self, drive: Drive, random: np.random.Generator) -> None:
        self._drive = drive
        length_m = drive.ends_m[-1]
        uneven = gaussian_filter1d(random.normal(size=(2, int(length_m) + 2)), 15, mode="wrap")
        self._uneven_db = drive.unevenness_db * uneven / uneven.std()
        count = random.poisson(drive.passing_per_km * length_m / 1000)
        self._passes = random.uniform((0, 0.3, -6), (drive.duration_s, 1.2, 6), (count, 3))

    def band_power(self, times_s: np.ndarray) -> np.ndarray:
        drive = self._drive
        speeds, distances = drive.speed_at(times_s), drive.distance_at(times_s)
        stretch = np.searchsorted(drive.ends_m[:-1], distances)
        levels_db = np.empty((len(times_s), len(GRID_HZ)))
        for index in np.unique(stretch):
            on_it = stretch == index
            levels_db[on_it] = drive.stretches[index][1].levels_db(GRID_HZ, speeds[on_it])
        metres = np.minimum(distances.astype(int), self._uneven_db.shape[1] - 1)
        gain, tilt = self._uneven_db[:, metres, None]
        levels_db += drive.tyre.colour_db(GRID_HZ) + gain + tilt * np.log2(GRID_HZ / 1000) / 3
        background = _power(BACKGROUND.levels_db(GRID_HZ, speeds[:1]))
        return _power(levels_db) + background + self._passing(times_s, speeds)

    def _passing(self, times_s: np.ndarray, speeds: np.ndarray) -> np.ndarray:
        """A point source going by, within 6 dB of the tyre's own level at its nearest."""
        at_s, width_s, over_db = self._passes.T
        nearness = 1 / (1 + ((times_s[:, None] - at_s) / width_s) ** 2)
        own_db = 90 + 30 * np.log10(np.maximum(speeds, 8) / REFERENCE_M_S)
        shape = _power(PASSING.levels_db(GRID_HZ, speeds[:1]))
        return (nearness @ 10 ** (over_db / 10) * 10 ** (own_db / 10))[:, None] * shape


class _Noise:
    """Random spectra, overlapped under a window whose squares add to one."""

    def __init__(self, drive: Drive, random: np.random.Generator) -> None:
        self.hop, self._random = round(HOP_S * drive.rate_hz), random
        bins_hz = np.maximum(fft.rfftfreq(2 * self.hop, 1 / drive.rate_hz), GRID_HZ[0])
        self._nearest = np.interp(bins_hz, GRID_HZ, np.arange(len(GRID_HZ))).round().astype(int)
        self._to_bin = drive.rate_hz * self.hop / 2 / (THIRD_OCTAVE_WIDTH * GRID_HZ)
        self._window = np.sin(np.pi * (np.arange(2 * self.hop, dtype="f4") + 0.5) / (2 * self.hop))
        self._tail = np.zeros((drive.channels, 1, self.hop), np.float32)

    def block(self, band_power: np.ndarray) -> np.ndarray:
        sizes = np.sqrt(band_power * self._to_bin).astype(np.float32)[:, self._nearest]
        parts = self._random.standard_normal((len(self._tail), *sizes.shape, 2), np.float32)
        frames = fft.irfft(parts.view(np.complex64)[..., 0] * sizes) * self._window
        tails = np.concatenate([self._tail, frames[..., self.hop :]], axis=1)
        self._tail = tails[:, -1:]
        return (frames[..., : self.hop] + tails[:, :-1]).reshape(len(tails), -1)


class _Tones:
    """One period of each source is tabulated, and read at its running phase."""

    def __init__(self, drive: Drive, random: np.random.Generator) -> None:
        self._drive, self._turns = drive, np.zeros(2)
        angles = 2 * np.pi * np.arange(TABLE_SIZE) / TABLE_SIZE
        orders = [(order, (2 / order) * (1 if order % 2 == 0 else 0.3)) for order in range(2, 21)]
        engine = sum(size * np.sin(k * angles + random.uniform(0, 7)) for k, size in orders)
        tables = np.array([engine, np.sin(angles) + 0.4 * np.sin(2 * angles)])
        self._tables = (tables / tables.std(axis=1, keepdims=True)).astype(np.float32)

    def block(self, speeds: np.ndarray, hop: int) -> np.ndarray:
        gears = np.searchsorted(GEAR_CHANGES_M_S, speeds)
        engine_hz = np.maximum(speeds * TURNS_PER_METRE[gears], IDLE_HZ)
        tread_db = self._drive.tyre.tread_db + 30 * np.log10((speeds + 0.1) / REFERENCE_M_S)
        engine = self._tone(0, engine_hz, ENGINE_DB + 20 * np.log10(engine_hz / 40), hop)
        return engine + self._tone(1, speeds / self._drive.tyre.pitch_m, tread_db, hop)

    def _tone(self, source: int, hz: np.ndarray, level_db: np.ndarray, hop: int) -> np.ndarray:
        steps = hz / self._drive.rate_hz
        starts = (self._turns[source] + np.r_[0, np.cumsum(steps * hop)]) % 1
        self._turns[source] = starts[-1]
        turns = starts[:-1, None] + steps[:, None] * np.arange(hop)
        wave = self._tables[source][(turns * TABLE_SIZE).astype(np.int32) & (TABLE_SIZE - 1)]
        return (wave * np.sqrt(_power(level_db), dtype=np.float32)[:, None]).ravel()
