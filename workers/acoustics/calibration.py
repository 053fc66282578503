"""From a file's samples to pascals."""

from dataclasses import dataclass

import numpy as np
from scipy import signal

from workers.acoustics.bands import decibels
from workers.acoustics.frames import NEAR_FULL_SCALE
from workers.acoustics.spec import DriveSettings
from workers.contract import Notice
from workers.formats.audio import Recording
from workers.refusals import CannotAnalyse, NeedsAnswer

REFERENCE_PA = 20e-6
VOLTS = {"V": 1.0, "mV": 1e-3}
PIECE_S, LONGEST_TONE_S, FEWEST_PIECES = 0.25, 300, 6
TONE_HZ, TONE_BINS, PURE_SHARE, STEADY_DB = (100, 2000), 4, 0.9, 0.2


@dataclass(frozen=True)
class Tone:
    frequency_hz: float
    rms: float


@dataclass(frozen=True)
class Calibration:
    pa_per_unit: float | None = None
    note: str = "Uncalibrated: RMS relative to a sample of 1"
    notices: tuple[Notice, ...] = ()

    @property
    def suffix(self) -> str:
        """Ends the name of every level, so that the two kinds are never mixed."""
        return "db" if self.pa_per_unit else "dbfs"

    def level(self, power: np.ndarray) -> np.ndarray:
        to_db = 20 * np.log10(self.pa_per_unit / REFERENCE_PA) if self.pa_per_unit else 0
        return decibels(power) + to_db


def calibration_of(
    recording: Recording, channel: int, settings: DriveSettings, calibrator: Recording | None
) -> Calibration:
    if stated := recording.pa_per_unit(channel):
        return Calibration(
            stated, "Calibrated in the file", _overruled(recording, settings, stated)
        )
    if calibrator and settings.calibrator_db:
        its_channel = min(channel, calibrator.channels - 1)
        factor = pa_per_unit_from_tone(calibrator, settings.calibrator_db, its_channel)
        return Calibration(factor, f"Calibrated by a tone of {settings.calibrator_db:g} dB")
    if given := _given(recording, channel, settings):
        return Calibration(given, f"Calibrated at {given:.4g} Pa per unit")
    return Calibration(notices=_not_pressure(recording, channel))


def pa_per_unit_from_sensitivity(sensitivity_mv_pa: float, full_scale_v: float) -> float:
    return 1000 * full_scale_v / sensitivity_mv_pa


def pa_per_unit_from_tone(recording: Recording, level_db: float, channel: int = 0) -> float:
    if tone := tone_of(recording, channel):
        return REFERENCE_PA * 10 ** (level_db / 20) / tone.rms
    raise CannotAnalyse(
        "no_calibrator_tone",
        f"Channel {channel + 1} of {recording.file.name} holds no steady, pure tone below full "
        "scale. Record the calibrator for 10 s, at the gain used for the drive.",
    )


def tone_of(recording: Recording, channel: int) -> Tone | None:
    """Its longest steady level, so that fitting and removing the calibrator do not count."""
    size = round(PIECE_S * recording.rate_hz)
    pieces = (block[:, channel] for block in recording.blocks(0, LONGEST_TONE_S, size))
    tones = [tone for piece in pieces if len(piece) == size and (tone := _pure(piece, recording))]
    levels_db = decibels(np.array([tone.rms**2 for tone in tones]))
    alike = np.abs(levels_db[:, None] - levels_db) <= STEADY_DB
    if not tones or alike.sum(axis=1).max() < FEWEST_PIECES:
        return None
    steady = [tones[index] for index in np.flatnonzero(alike[alike.sum(axis=1).argmax()])]
    return Tone(*np.median([(tone.frequency_hz, tone.rms) for tone in steady], axis=0).tolist())


def _pure(piece: np.ndarray, recording: Recording) -> Tone | None:
    if np.abs(piece).max() >= NEAR_FULL_SCALE * (recording.full_scale or np.inf):
        return None
    bins_hz, density = signal.periodogram(piece.astype(float), recording.rate_hz, "hann")
    peak = int(density.argmax())
    own = density[max(0, peak - TONE_BINS) : peak + TONE_BINS + 1].sum()
    if not TONE_HZ[0] <= bins_hz[peak] <= TONE_HZ[1] or own <= PURE_SHARE * density.sum():
        return None
    return Tone(float(bins_hz[peak]), float(np.sqrt(own * bins_hz[1])))


def _given(recording: Recording, channel: int, settings: DriveSettings) -> float | None:
    if factors := settings.pa_per_unit_by_channel.split():
        if len(factors) != recording.channels:
            raise CannotAnalyse(
                "calibration_mismatch",
                f"The calibration is for {len(factors)} channel(s), and {recording.file.name} has "
                f"{recording.channels}. Choose the rig that it was recorded with.",
            )
        return float(factors[channel])
    if not settings.sensitivity_mv_pa:
        return settings.pa_per_unit
    if volts := VOLTS.get(recording.unit(channel)) or settings.full_scale_v:
        return pa_per_unit_from_sensitivity(settings.sensitivity_mv_pa, volts)
    raise NeedsAnswer(
        "full_scale_needed",
        "A sensitivity gives volts. What peak voltage is the recorder's full scale, at this gain?",
        "full_scale_v",
    )


def _overruled(recording: Recording, settings: DriveSettings, stated: float) -> tuple[Notice, ...]:
    others = settings.pa_per_unit_by_channel, settings.sensitivity_mv_pa, settings.calibrator_db
    if settings.pa_per_unit in (None, stated) and not any(others):
        return ()
    message = f"{recording.file.name} is already in pascals, so the calibration given is not used."
    return (Notice("calibrated_in_file", message),)


def _not_pressure(recording: Recording, channel: int) -> tuple[Notice, ...]:
    if not (unit := recording.unit(channel)):
        return ()
    message = (
        f"{recording.file.name} is in {unit}, not pascals, so its levels are relative to 1 {unit}."
    )
    return (Notice("not_pressure", message),)
