"""Putting a recording on its track's clock, and checking that by how loudness follows speed."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from workers.acoustics.bands import between, decibels
from workers.acoustics.frames import Frames
from workers.acoustics.spans import Spans
from workers.acoustics.spec import DriveSettings
from workers.contract import Notice
from workers.formats.audio import Recording
from workers.formats.instants import Clock, on_clock
from workers.formats.tracks import Match, Track, match_clocks
from workers.formats.tracks.matching import ZONES_H

STEP_S, SEARCH_S, TREND_STEPS, FEWEST_STEPS = 0.25, 120, 8, 80
# Speed moves the level by less than this in two seconds. More is a new surface or a lorry.
LARGEST_TREND_DB, LEAST_TREND_DB = 3.0, 0.15
CLEAR_CORRELATION, CLEAR_LEAD, RIVAL_S, WORTH_MOVING_S = 0.5, 0.1, 10, 1.0
# A new surface misses the speed's trend at every offset. Capped, that miss favours none of them.
LARGEST_MISS_DB, SPELL_STEPS, CLEAR_GAIN, AGREED_S = 1.5, 12, 2.0, 1.0
REACH = round(SEARCH_S / STEP_S)
SHIFTS_S = STEP_S * np.arange(-REACH, REACH + 1)


@dataclass(frozen=True)
class Fit:
    """`shift_s` is to be added to the offset."""

    shift_s: float
    correlation: float


@dataclass(frozen=True)
class Alignment:
    """`start_s` is the recording's start on the track's clock, offset included."""

    track: Track | None = None
    start_s: float = 0.0
    fit: Fit | None = None
    notices: list[Notice] = field(default_factory=list)

    @property
    def started_at(self) -> datetime | None:
        if self.track is None or self.track.clock != Clock.UTC:
            return None
        return datetime.fromtimestamp(0, UTC) + timedelta(seconds=self.start_s)


def align(
    recording: Recording, frames: Frames, track: Track | None, settings: DriveSettings
) -> Alignment:
    if track is None:
        return Alignment()
    trend = _Trend(frames, track)
    stamp_s, clock = on_clock(settings.start_time or recording.start)
    match = _match(recording, trend, stamp_s, clock, settings)
    notices = [match.notice] if match.notice else []
    if match.shift_s is None:
        return Alignment(notices=notices)
    start_s = stamp_s + match.shift_s + settings.offset_s
    if not track.covers(start_s + frames.times_s).any():
        return Alignment(notices=[_moved_off(track)])
    fit = trend.clear_move(start_s)
    return Alignment(track, start_s, fit, notices + _advice(fit, settings))


def _match(
    recording: Recording, trend: "_Trend", stamp_s: float, clock: Clock, settings: DriveSettings
) -> Match:
    start_s, duration_s = stamp_s + settings.offset_s, recording.duration_s
    if Clock.ELAPSED in (clock, trend.track.clock):
        # These are matched by their lengths, which would undo the offset.
        return match_clocks(trend.track, stamp_s, duration_s, clock)
    match = match_clocks(trend.track, start_s, duration_s, clock, settings.utc_offset_h)
    if match.shift_s is None and clock != trend.track.clock and settings.utc_offset_h is None:
        return _zone_by_sound(trend, start_s, duration_s, clock) or match
    if recording.format == "m4a" and not settings.start_time:
        return _stamped_at_end(trend, start_s, duration_s, settings) or match
    return match


def _zone_by_sound(
    trend: "_Trend", start_s: float, duration_s: float, clock: Clock
) -> Match | None:
    """A whole day's track has fixes in many zones, but its speeds suit the sound in only one."""
    shifts = {z: match_clocks(trend.track, start_s, duration_s, clock, z).shift_s for z in ZONES_H}
    fitting = [
        (zone_h, shift_s)
        for zone_h, shift_s in shifts.items()
        if shift_s is not None and trend.best_fit(start_s + shift_s)
    ]
    if len(fitting) != 1:
        return None
    message = (
        f"One clock names no time zone. It is read as UTC{fitting[0][0]:+g}, the only one in which "
        "the sound's level follows the track's speed."
    )
    return Match(fitting[0][1], Notice("zone_inferred", message))


def _stamped_at_end(
    trend: "_Trend", stamp_s: float, duration_s: float, settings: DriveSettings
) -> Match | None:
    """Some phones write the time at which the file was closed."""
    earlier_s = stamp_s - duration_s
    shift_s = match_clocks(
        trend.track, earlier_s, duration_s, Clock.UTC, settings.utc_offset_h
    ).shift_s
    if shift_s is None:
        return None
    probes = shift_s + np.linspace(0, duration_s, 200)
    as_end, as_start = (trend.track.covers(at + probes).mean() for at in (earlier_s, stamp_s))
    fit = trend.best_fit(earlier_s + shift_s)
    sounds_so = fit is not None and abs(fit.shift_s) < duration_s / 2
    if not (sounds_so or as_end > as_start + 0.5):
        return None
    message = "The recording's time stamp fits the track as its end, so it is read as that."
    return Match(shift_s - duration_s, Notice("stamped_at_end", message))


def _moved_off(track: Track) -> Notice:
    message = f"With this offset, {track.name} has no fix during the recording. It is not used."
    return Notice("track_not_at_time", message, {"offset_s": 0})


def _advice(fit: Fit | None, settings: DriveSettings) -> list[Notice]:
    if fit is None:
        return []
    offset_s = round(settings.offset_s + fit.shift_s, 2)
    message = (
        f"The sound's level follows the track's speed best with an offset of {offset_s:+g} s, so "
        "the recorder's clock is probably wrong. Until that is applied, places and corrected "
        "levels are in doubt."
    )
    return [Notice("offset_suggested", message, {"offset_s": offset_s})]


class _Trend:
    """Rises and falls are compared, and not levels, which a new surface would spoil."""

    def __init__(self, frames: Frames, track: Track) -> None:
        self.track = track
        edges_s = frames.edges_s
        tyre_db = decibels(frames.band_power[:, between(500, 4000)].sum(axis=1))
        self._heard = _trend(Spans(edges_s, np.arange(0, edges_s[-1], STEP_S)).mean(tyre_db))

    def best_fit(self, start_s: float) -> Fit | None:
        """None where the speed is too steady, or follows the sound too loosely, to tell."""
        if len(self._heard) < FEWEST_STEPS:
            return None
        scores = _correlations(self._heard, self._expected(start_s))
        best = int(scores.argmax())
        rival = scores[np.abs(SHIFTS_S - SHIFTS_S[best]) > RIVAL_S].max()
        if scores[best] < max(CLEAR_CORRELATION, rival + CLEAR_LEAD):
            return None
        return Fit(float(SHIFTS_S[best]), float(scores[best]))

    def clear_move(self, start_s: float) -> Fit | None:
        """None unless several separate spells of the drive agree that another offset is better."""
        if (fit := self.best_fit(start_s)) is None:
            return None
        expected = sliding_window_view(self._expected(start_s), len(self._heard))
        best = int(np.argmin([self._misses(each).sum() for each in expected]))
        gains = self._misses(expected[REACH]) - self._misses(expected[best])
        is_agreed = abs(SHIFTS_S[best] - fit.shift_s) <= AGREED_S
        if abs(SHIFTS_S[best]) < WORTH_MOVING_S or not (is_agreed and _is_clear(gains)):
            return None
        return Fit(float(SHIFTS_S[best]), fit.correlation)

    def _expected(self, start_s: float) -> np.ndarray:
        """The trend that the speed would give, and none where there is no fix."""
        steps = np.arange(-REACH, len(self._heard) + TREND_STEPS + REACH) + 0.5
        speeds = self.track.at(start_s + STEP_S * steps).speed_m_s
        return np.nan_to_num(_trend(30 * np.log10(np.maximum(speeds, 4))))

    def _misses(self, expected: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(self._heard - expected), LARGEST_MISS_DB)


def _is_clear(gains: np.ndarray) -> bool:
    """A sign-flip test over spells of three seconds, which fewer than five cannot pass."""
    spells = np.add.reduceat(gains, np.arange(0, len(gains), SPELL_STEPS))
    return bool(spells.sum() > CLEAR_GAIN * np.linalg.norm(spells))


def _trend(levels_db: np.ndarray) -> np.ndarray:
    smooth = gaussian_filter1d(levels_db, 2)
    return (smooth[TREND_STEPS:] - smooth[:-TREND_STEPS]).clip(-LARGEST_TREND_DB, LARGEST_TREND_DB)


def _correlations(heard: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """One for each lag. Sound with no fix beside it counts against the lag."""
    spread = np.correlate(expected**2, np.ones(len(heard)))
    scores = np.correlate(expected, heard) / np.sqrt(spread * (heard @ heard) + 1e-12)
    return np.where(spread > LEAST_TREND_DB**2 * len(heard), scores, 0)
