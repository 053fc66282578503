"""Fixes in a table, whether it is a track of its own or part of a robot's log."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from workers.formats.instants import Clock
from workers.formats.logger_headings import METRES_A_SECOND, logger_heading
from workers.formats.logger_tables import LoggerTable
from workers.formats.tracks.track import METRES_PER_HDOP, Floats, Track

_OF = r"(gps |gnss |location |position |pos )?"
_ROLES = {
    "lat": _OF + r"lat(itude)?( deg(rees)?| dd| wgs 84| e 7)?",
    "lon": _OF + r"(lng|lon|long|longitude)( deg(rees)?| dd| wgs 84| e 7)?",
    "speed": _OF + r"(ground )?(speed|spd|sog|velocity)",
    "accuracy": _OF + r"(h |horizontal )?accuracy|h ?acc|eph",
    "hdop": _OF + r"hdop",
    "fix": _OF + r"(fix( type| quality| valid)?|valid|sat(ellite)?s)",
}
# Receivers' libraries give whole ten-millionths of a degree.
WHOLE_DEGREE_STEPS = 1e7
# A fix that is repeated for longer than this is a receiver standing still.
LONGEST_HELD_S = 2.5
MOST_FIXES_HZ = 10


def fix_role(cell: str) -> str | None:
    heading = logger_heading(cell)
    return next((role for role, form in _ROLES.items() if heading.is_just(form)), None)


@dataclass(frozen=True)
class FixColumns:
    table: LoggerTable
    columns: Mapping[str, int]

    @classmethod
    def of(cls, table: LoggerTable, chosen: Mapping[str, int] | None = None) -> "FixColumns | None":
        named = reversed(list(enumerate(map(fix_role, table.headings))))
        columns = {role: column for column, role in named if role} | dict(chosen or {})
        if "fix" in columns and not np.isfinite(table.numbers(columns["fix"])).any():
            del columns["fix"]
        return cls(table, columns) if {"lat", "lon"} <= set(columns) else None

    def fixes_in(self, block: pl.DataFrame, seconds: Floats, keys: np.ndarray) -> Floats:
        """Rows as `Track.of_fixes` takes them, but with `keys` in the place of the times.

        A fast logger repeats each fix until the next, and few of those repeats are kept.
        """
        lon, lat, speed, accuracy, hdop, fix = (
            block[str(self.columns[role])].to_numpy() if role in self.columns else seconds * np.nan
            for role in ("lon", "lat", "speed", "accuracy", "hdop", "fix")
        )
        accuracy = np.where(np.isnan(accuracy), hdop * METRES_PER_HDOP, accuracy)
        has_fix = np.isfinite(lon) & np.isfinite(lat) & ((lon != 0) | (lat != 0)) & (fix != 0)
        rows, seconds = (
            np.column_stack([keys, lon, lat, speed, accuracy])[has_fix],
            seconds[has_fix],
        )
        moved = (np.diff(rows[:, 1:3], axis=0, prepend=np.nan) != 0).any(axis=1)
        held_s = seconds - seconds[np.maximum.accumulate(moved * np.arange(len(rows)))]
        kept = np.flatnonzero(moved | (np.diff(np.floor(held_s / LONGEST_HELD_S), prepend=0) > 0))
        return rows[kept[np.diff(np.round(seconds[kept] * MOST_FIXES_HZ), prepend=np.nan) != 0]]

    def track(self, fixes: Floats, clock: Clock) -> Track:
        if len(fixes) and np.median(np.abs(fixes[:, 1:3]).max(axis=1)) > 1e5:
            fixes[:, 1:3] /= WHOLE_DEGREE_STEPS
        track = Track.of_fixes(fixes, clock, self.table.file.name)
        if "speed" not in self.columns or not len(track):
            return track
        return replace(track, speed_m_s=track.speed_m_s * self._metres_a_second(track))

    def _metres_a_second(self, track: Track) -> float:
        """With no unit in the heading, the positions tell it, or else the column goes unused."""
        unit = logger_heading(self.table.headings[self.columns["speed"]]).unit
        if unit in METRES_A_SECOND or unit == "ms":
            return METRES_A_SECOND.get(unit, 1.0)
        moving = track.speed_m_s > 0
        if not moving.any():
            return np.nan
        ratio = track.speeds_from_positions[moving].sum() / track.speed_m_s[moving].sum()
        nearest = min(METRES_A_SECOND.values(), key=lambda factor: abs(ratio / factor - 1))
        return nearest if abs(ratio / nearest - 1) < 0.25 else np.nan
