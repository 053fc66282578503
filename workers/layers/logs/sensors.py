"""Every mapped sensor on the gyroscope's even time base, still in its own units."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workers.contract import Progress, stage
from workers.formats.logger_tables import LoggerTable
from workers.formats.logger_times import TimeColumn, time_column
from workers.formats.tracks import reading as tracks
from workers.layers.logs.bundle import Bundle
from workers.layers.logs.findings import Findings
from workers.layers.logs.mapping import Mapping, column_named, no_such_column
from workers.layers.logs.roles import ACCEL, GRAVITY, GYRO, Source
from workers.layers.logs.series import MOST_ROWS, Series, Singles, read_series, resampled, too_long
from workers.layers.logs.settings import NOT_USED, LogSettings
from workers.layers.logs.timeline import Floats
from workers.refusals import CannotAnalyse, NeedsAnswer

SHORTEST_STEP_S = 0.0004
SLOWEST_RATE_HZ = 9.5
SHORTEST_LOG_S = 2.0
# Pitch that is missed for longer than this cannot be filled in.
LONGEST_BRIDGED_S = 0.15


@dataclass
class Sensors:
    sources: dict[str, Source]
    series: dict[int, Series]
    grid: Floats
    rate_hz: float
    findings: Findings

    @property
    def main(self) -> Series:
        return self.series_of(GYRO)

    def series_of(self, role: str) -> Series:
        return self.series[id(self.sources[role].table)]

    def readings(self, role: str, index: int = 0) -> tuple[Floats, Singles]:
        """A table that shares no clock with the gyroscope's started with it."""
        series = self.series_of(role)
        seconds, values = series.take(self.sources[role].columns[index])
        if series.clock != self.main.clock:
            seconds = seconds - series.timeline.seconds[0] + self.grid[0]
        return seconds, values

    def vector(self, role: str, gap: NDArray[np.bool_]) -> list[Singles]:
        """Its gaps are added to `gap`, and filled with its usual reading."""
        axes = []
        for index, heading in enumerate(self.sources[role].headings):
            axis = resampled(*self.readings(role, index), self.grid, LONGEST_BRIDGED_S)
            if (missing := np.isnan(axis)).mean() > 0.995:
                raise CannotAnalyse(
                    "no_readings",
                    f'The column "{heading}" of {self.sources[role].table.file.name} has no '
                    "readings during the recording. Check that the files are of one run.",
                )
            if missing.any():
                axis[missing] = np.median(axis[~missing])
                gap |= missing
            axes.append(axis)
        return axes


def read_sensors(
    bundle: Bundle, mapping: Mapping, settings: LogSettings, findings: Findings, progress: Progress
) -> Sensors:
    tables = {id(source.table): source.table for source in mapping.sources.values()}
    series = {}
    for index, table in enumerate(tables.values()):
        own = {role: source for role, source in mapping.sources.items() if source.table is table}
        fixes = mapping.fixes if mapping.fixes and mapping.fixes.table is table else None
        time = _time_of(bundle, table, own, settings, findings)
        share = stage(progress, index / len(tables), (index + 1) / len(tables))
        series[id(table)] = read_series(table, time, own, fixes, findings, share)
    grid, rate_hz = _even_grid(series[id(mapping.sources[GYRO].table)], findings)
    return Sensors(mapping.sources, series, grid, rate_hz, findings)


def _time_of(
    bundle: Bundle,
    table: LoggerTable,
    own: dict[str, Source],
    settings: LogSettings,
    findings: Findings,
) -> TimeColumn | float:
    named = (settings.time_column or "") if GYRO in own else ""
    chosen = column_named(table, named) if named else None
    if chosen is None and named not in ("", NOT_USED):
        raise no_such_column(bundle, "time_column", named)
    is_fast = not {GYRO, ACCEL, GRAVITY}.isdisjoint(own)
    shortest_s = SHORTEST_STEP_S if is_fast else tracks.SHORTEST_STEP_S / 10
    time = (
        None if named == NOT_USED else time_column(table, shortest_s, settings.date_order, chosen)
    )
    if time is None:
        return settings.rate_hz or _ask_rate(table)
    if GYRO in own and not named:
        reason = "It holds the time of day." if time.is_text else f"It counts {time.scale.unit}."
        findings.infer("time_column", table.headings[time.column], reason)
    if time.stated_unit not in (None, time.scale.unit):
        findings.warn(
            "unit_not_as_headed",
            f'"{table.headings[time.column].strip()}" says {time.stated_unit}, but only '
            f"{time.scale.unit} gives a possible sampling rate, and it is read so.",
        )
    return time


def _ask_rate(table: LoggerTable) -> float:
    raise NeedsAnswer(
        "no_time_column",
        f"{table.file.name} lacks a column of times. Give the sampling rate, or name the column.",
        "rate_hz",
    )


def _even_grid(main: Series, findings: Findings) -> tuple[Floats, float]:
    timeline, name = main.timeline, main.table.file.name
    rate_hz = 1 / timeline.step_s if timeline.step_s else 0.0
    rate_hz = float(round(rate_hz)) if abs(rate_hz - round(rate_hz)) < 0.002 * rate_hz else rate_hz
    duration_s = float(timeline.seconds[-1] - timeline.seconds[0])
    if duration_s < SHORTEST_LOG_S:
        raise CannotAnalyse(
            "log_too_short",
            f"{name} lasts only {duration_s:.1f} s, which is less than it takes to cross a step. "
            "Check that it was copied in full.",
        )
    if rate_hz < SLOWEST_RATE_HZ:
        raise CannotAnalyse(
            "sampled_too_slowly",
            f"{name} has {rate_hz:.2g} samples a second, and a step needs at least 10 to be seen. "
            "Log at 50 Hz or more.",
        )
    if duration_s * rate_hz > MOST_ROWS:
        raise too_long(name)
    if len(timeline.jumps_s):
        findings.warn(
            "clock_jumps",
            f"The clock of {name} jumps {len(timeline.jumps_s)} time(s), first at "
            f"{timeline.jumps_s[0] - timeline.seconds[0]:.1f} s. Its rows are kept in their order.",
        )
    return timeline.seconds[0] + np.arange(round(duration_s * rate_hz) + 1) / rate_hz, rate_hz
