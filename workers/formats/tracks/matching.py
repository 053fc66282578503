"""Whether a track was recorded at the same time as something else, and how their clocks differ."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from workers.contract import Notice
from workers.formats.instants import DAY_S, Clock, shown_instant
from workers.formats.tracks.track import Track

# Civil time is within about three hours of the sun's, in western China and Spain's summer.
FURTHEST_FROM_SOLAR_H = 3.5
ZONES_H = (*range(-12, 15), -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5)
SAME_LENGTH_S = 3.0
_PROBES = 200


@dataclass(frozen=True)
class Match:
    """Add `shift_s` to the recording's clock to get the track's. None if they do not match."""

    shift_s: float | None
    notice: Notice | None = None


def match_clocks(
    track: Track, start_s: float, duration_s: float, clock: Clock, utc_offset_h: float | None = None
) -> Match:
    """Suggestions name the settings `start_time` and `utc_offset_h`."""
    if (clock == Clock.ELAPSED) != (track.clock == Clock.ELAPSED):
        return _by_length(track, start_s, duration_s)
    probes = start_s + np.linspace(0, duration_s, _PROBES)
    shifts = {
        zone_h: _with_day(track, start_s, clock, shift_s)
        for zone_h, shift_s in _zone_shifts(track, clock, utc_offset_h).items()
    }
    shares = {zone_h: track.covers(probes + shift).mean() for zone_h, shift in shifts.items()}
    if len(shifts) == 1:
        fitting = [zone_h for zone_h, share in shares.items() if share > 0]
    else:
        fitting = [
            zone for zone, share in shares.items() if share >= max(0.5, *shares.values()) - 0.05
        ]
    if not fitting:
        return Match(None, _not_at_the_time(track, start_s, duration_s, clock))
    if len(fitting) > 1:
        return Match(None, _which_zone(track))
    return Match(shifts[fitting[0]], _zone_found(fitting[0]) if len(shifts) > 1 else None)


def _zone_shifts(track: Track, clock: Clock, utc_offset_h: float | None) -> dict[float, float]:
    # A receiver's bare time of day is UTC.
    track_is_utc = track.clock in (Clock.UTC, Clock.TIME_OF_DAY)
    if clock == Clock.ELAPSED or track_is_utc == (clock == Clock.UTC):
        return {0: 0.0}
    solar_h = float(track.lon[0]) / 15
    near = [0, *(zone for zone in ZONES_H if abs(zone - solar_h) <= FURTHEST_FROM_SOLAR_H)]
    zones = near if utc_offset_h is None else [utc_offset_h]
    return {zone_h: zone_h * (-3600.0 if track_is_utc else 3600.0) for zone_h in zones}


def _with_day(track: Track, start_s: float, clock: Clock, shift_s: float) -> float:
    if Clock.TIME_OF_DAY not in (clock, track.clock):
        return shift_s
    return shift_s + DAY_S * round((track.instants[0] - start_s - shift_s) / DAY_S)


def _by_length(track: Track, start_s: float, duration_s: float) -> Match:
    first_s, length_s = float(track.instants[0]), float(np.ptp(track.instants))
    if abs(length_s - duration_s) <= SAME_LENGTH_S:
        message = (
            f"The recording and {track.name} share no clock. They are equally long, so they are "
            "taken to have started together."
        )
        return Match(first_s - start_s, Notice("started_together", message))
    if track.clock == Clock.ELAPSED:
        message = (
            f"{track.name} has no date or time of day, so it is not used. Export it with them."
        )
        return Match(None, Notice("track_not_matched", message))
    message = (
        f"The recording has no date or time of day, so {track.name} ({_span(track)}) cannot be "
        "matched to it and is not used. Give the time at which the recording started."
    )
    start_time = datetime.fromtimestamp(first_s, UTC).isoformat()
    return Match(None, Notice("track_not_matched", message, {"start_time": start_time}))


def _span(track: Track) -> str:
    return " to ".join(shown_instant(instant, track.clock) for instant in track.instants[[0, -1]])


def _not_at_the_time(track: Track, start_s: float, duration_s: float, clock: Clock) -> Notice:
    span = " to ".join(shown_instant(instant, clock) for instant in (start_s, start_s + duration_s))
    return Notice(
        "track_not_at_time",
        f"{track.name} runs from {_span(track)}, and has no fix during the recording, from {span}. "
        "It is not used. Give the track of this run, or correct the start time.",
    )


def _which_zone(track: Track) -> Notice:
    return Notice(
        "track_needs_zone",
        f"The recording's clock names no time zone, and it fits {track.name} in several. The "
        "track is not used until you give the clock's offset from UTC.",
    )


def _zone_found(zone_h: float) -> Notice:
    return Notice(
        "zone_inferred",
        f"One clock names no time zone. It is read as UTC{zone_h:+g}, the only one in which the "
        "recording and the track coincide.",
    )
