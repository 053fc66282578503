"""Frames that hold something other than tyre noise."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening, grey_opening, percentile_filter, uniform_filter1d

from workers.acoustics.bands import between, decibels
from workers.acoustics.frames import Frames

# Six steps of a 16-bit recorder, which its dither alone can span.
SILENT_SWING = 2e-4
VOICE_OCTAVES_HZ = ((160, 315), (315, 630), (630, 1250), (1250, 2500))
SYLLABLE_FRAMES, SYLLABLE_DB, VOICED, PHRASE_FRAMES, FEWEST_VOICED = 15, 5.0, 22.0, 21, 3
GUST_FRAMES, CALM_FRAMES, GUST_DB, GUST_OVER_TYRE_DB, GALE_OVER_TYRE_DB = 5, 1201, 10.0, 3.0, 35.0


@dataclass(frozen=True)
class Faults:
    """A truth value for each frame. `speech` spans a phrase, and `syllable` its loud parts."""

    silent: np.ndarray
    wind: np.ndarray
    speech: np.ndarray
    syllable: np.ndarray

    @property
    def is_road(self) -> np.ndarray:
        return ~(self.silent | self.syllable)


def faults_in(frames: Frames) -> Faults:
    silent = frames.swing < SILENT_SWING
    bursts = _burst_db(frames) > SYLLABLE_DB
    voiced = bursts & (frames.voicing > VOICED) & ~silent
    nearby = uniform_filter1d(voiced.astype(float), PHRASE_FRAMES, mode="constant")
    speech = nearby * PHRASE_FRAMES > FEWEST_VOICED - 0.5
    return Faults(silent, _wind(frames, silent), speech, speech & bursts)


def _burst_db(frames: Frames) -> np.ndarray:
    """How far an octave stands above what lasts longer than a syllable, as a new surface does."""
    octaves = [frames.band_power[:, between(*octave)].sum(axis=1) for octave in VOICE_OCTAVES_HZ]
    levels_db = uniform_filter1d(decibels(np.array(octaves)), 2, axis=1)
    return (levels_db - grey_opening(levels_db, (1, SYLLABLE_FRAMES))).max(axis=0)


def _wind(frames: Frames, silent: np.ndarray) -> np.ndarray:
    """Rumble that outweighs the tyre and surges, where speed would raise both together.

    A car's cabin rumbles steadily some 25 dB above the tyre, so steady rumble must be far more.
    """
    wind = np.zeros(len(frames), bool)
    if silent.all():
        return wind
    tyre = frames.band_power[:, between(315, 5000)].sum(axis=1)
    rumble_db, tyre_db = (_smooth_db(power[~silent]) for power in (frames.rumble_power, tyre))
    over_db = rumble_db - tyre_db
    surge_db = np.minimum(_above_calm(rumble_db), _above_calm(over_db))
    gusts = (surge_db > GUST_DB) & (over_db > GUST_OVER_TYRE_DB)
    wind[~silent] = binary_opening(
        gusts | (over_db > GALE_OVER_TYRE_DB), np.ones(GUST_FRAMES, bool)
    )
    return wind


def _smooth_db(power: np.ndarray) -> np.ndarray:
    return uniform_filter1d(decibels(power), GUST_FRAMES)


def _above_calm(levels_db: np.ndarray) -> np.ndarray:
    return levels_db - percentile_filter(levels_db, 30, min(CALM_FRAMES, len(levels_db)))
