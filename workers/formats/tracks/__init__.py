"""Timed GPS tracks, from GPX, NMEA or a table."""

from workers.formats.tracks.matching import Match, match_clocks
from workers.formats.tracks.reading import looks_like_track, read_track
from workers.formats.tracks.track import Positions, Track

__all__ = ["Match", "Positions", "Track", "looks_like_track", "match_clocks", "read_track"]
