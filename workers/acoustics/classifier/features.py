"""The scalogram as the classifier sees it, and what sums up a second of it."""

import numpy as np
from numpy.typing import ArrayLike

from workers.acoustics.classifier.morlet import Floats, scalogram

# Every recording made at 16 kHz or more holds this band, so one model serves them all.
LOWEST_HZ, HIGHEST_HZ, ROWS = 50.0, 5600.0, 32
FREQUENCIES_HZ = np.geomspace(LOWEST_HZ, HIGHEST_HZ, ROWS)
OCTAVES = np.log2(FREQUENCIES_HZ / np.sqrt(LOWEST_HZ * HIGHEST_HZ)).astype(np.float32)
# Those from 315 Hz, where the tyre is louder than the engine.
TYRE_ROWS = slice(int(np.searchsorted(FREQUENCIES_HZ, 315)), ROWS)
COLUMNS_PER_S = 400
WINDOW_S, HOP_S = 0.05, 0.01
WINDOW_COLUMNS, HOP_COLUMNS = round(WINDOW_S * COLUMNS_PER_S), round(HOP_S * COLUMNS_PER_S)
TICK_S = 0.1
TICK_COLUMNS = round(TICK_S * COLUMNS_PER_S)
# Of a column's mean power. What is fainter is the recorder's or the codec's own.
FAINTEST_SHARE = 1e-5
# Far under the step of a 24-bit recording.
SILENT_DB = -170.0
ROWS_PER_GROUP = 4
PRINT_SIZE = ROWS + ROWS // ROWS_PER_GROUP + 1


def picture_of(power: Floats) -> Floats:
    """In dB: each row against its column's level, so that gain is lost; then that level."""
    floor = FAINTEST_SHARE * power.mean(axis=0) + np.float32(1e-20)
    decibels = 10 * np.log10(power + floor)
    level = decibels[TYRE_ROWS].mean(axis=0)
    return np.vstack([decibels - level, level])


def picture_of_clip(samples: ArrayLike, rate_hz: float) -> Floats:
    return picture_of(scalogram(samples, rate_hz, FREQUENCIES_HZ, COLUMNS_PER_S))


def ticks_of(picture: Floats) -> Floats:
    """For each whole tick, the mean and the variance of each row: (ticks, 2, rows + 1)."""
    count = picture.shape[1] // TICK_COLUMNS
    cells = picture[:, : count * TICK_COLUMNS].reshape(ROWS + 1, count, TICK_COLUMNS)
    return np.stack([cells.mean(axis=2).T, cells.var(axis=2).T], axis=1)


def is_silent(ticks: Floats) -> bool:
    return bool(np.median(ticks[:, 0, ROWS]) < SILENT_DB)


def print_of(ticks: Floats) -> Floats:
    """A sound's print, in dB: its spectrum's shape, and how its bands and its level fluctuate."""
    means = ticks[:, 0]
    spreads = np.sqrt(ticks[:, 1].mean(axis=0) + means.var(axis=0))
    grouped = spreads[:ROWS].reshape(-1, ROWS_PER_GROUP).mean(axis=1)
    return np.concatenate([means[:, :ROWS].mean(axis=0), grouped, spreads[ROWS:]])
