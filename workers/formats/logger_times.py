"""Which of a logger's columns keeps the time, and what its clock is."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workers.formats import instants
from workers.formats.dates import DateOrder, parse_dates
from workers.formats.instants import Clock, Scale
from workers.formats.logger_headings import logger_heading
from workers.formats.logger_tables import LoggerTable

TIME_WORDS = (
    r"time(stamp|s|ms|us)?|datetime|t|ts|stamp|epoch|utc|unix(time)?|elapsed|uptime|clock"
    r"|millis(econds)?|micros|nanos|ms|us|sec(ond)?s?|zeit|tiempo|temps|时间"
)
_BEST_CLOCKS = [Clock.ELAPSED, Clock.TIME_OF_DAY, Clock.LOCAL, Clock.UTC]


@dataclass(frozen=True)
class TimeColumn:
    column: int
    scale: Scale
    is_text: bool
    stated_unit: str | None = None
    date_order: DateOrder | None = None

    def seconds(self, cells: pl.Series, where: str) -> NDArray[np.float64]:
        if self.is_text:
            return self.scale.seconds(instants.stamp_seconds(cells, self.date_order, where))
        return self.scale.seconds(cells.to_numpy())

    def first_seconds(self, table: LoggerTable) -> NDArray[np.float64]:
        cells = table.cells(self.column) if self.is_text else table.numbers(self.column)
        return self.seconds(pl.Series(cells), table.file.name)


def is_time_heading(cell: str) -> bool:
    heading = logger_heading(cell)
    return heading.has(TIME_WORDS) and not heading.has(r"delta|dt|diff|step|flight|zone|offset")


def time_column(
    table: LoggerTable,
    shortest_step_s: float,
    date_order: DateOrder | None = None,
    chosen: int | None = None,
) -> TimeColumn | None:
    """The finest of the table's times, set to the best of its clocks."""
    found = [
        candidate
        for column, heading in enumerate(table.headings)
        if (column == chosen or is_time_heading(heading) or _stamp_in(table, column))
        and (candidate := _candidate(table, column, shortest_step_s, date_order))
    ]
    if not found:
        return None
    seconds = {each.column: each.first_seconds(table) for each in found}
    finest = max(
        found,
        key=lambda each: (
            each.column == chosen,
            _fineness(seconds[each.column]),
            not each.is_text,
            _BEST_CLOCKS.index(each.scale.clock),
        ),
    )
    wall = max(found, key=lambda each: _BEST_CLOCKS.index(each.scale.clock))
    return _dated(table, _set_to(finest, wall, seconds[wall.column] - seconds[finest.column]))


def _fineness(seconds: NDArray[np.float64]) -> float:
    return round(len(np.unique(seconds[np.isfinite(seconds)])) / len(seconds), 1)


def _stamp_in(table: LoggerTable, column: int) -> str | None:
    return next(filter(instants.is_stamp, table.cells(column)[-3:]), None)


def _candidate(
    table: LoggerTable, column: int, shortest_step_s: float, date_order: DateOrder | None
) -> TimeColumn | None:
    heading = logger_heading(table.headings[column])
    if stamp := _stamp_in(table, column):
        clock = instants.clock_of_stamp(stamp)
        clock = Clock.UTC if clock == Clock.LOCAL and heading.has("utc|gmt") else clock
        return TimeColumn(column, Scale(clock, "s", 1.0), True, date_order=date_order)
    numbers = np.array(table.numbers(column))
    if not np.isfinite(numbers).any():
        return None
    stated = heading.unit if heading.unit in instants.SECONDS_PER else None
    return TimeColumn(column, instants.scale_of(numbers, stated, shortest_step_s), False, stated)


def _set_to(counter: TimeColumn, wall: TimeColumn, ahead_s: NDArray[np.float64]) -> TimeColumn:
    """A clock that is cut to whole seconds is right at the moment when it is furthest ahead."""
    if wall.scale.clock == counter.scale.clock or not np.isfinite(ahead_s).any():
        return counter
    usual_s = np.nanmedian(ahead_s)
    zero_s = counter.scale.zero_s + float(ahead_s[ahead_s < usual_s + 1].max())
    return replace(counter, scale=replace(counter.scale, clock=wall.scale.clock, zero_s=zero_s))


def _dated(table: LoggerTable, time: TimeColumn) -> TimeColumn:
    """The date may have a column of its own."""
    columns = [at for at, name in enumerate(table.headings) if logger_heading(name).has("date")]
    if time.scale.clock != Clock.TIME_OF_DAY or not columns:
        return time
    dates = parse_dates(table.cells(columns[0]), time.date_order, table.file.name)
    if not (first := next(filter(None, dates.values()), None)):
        return time
    is_utc = logger_heading(table.headings[time.column]).has("utc|gmt")
    zero_s = time.scale.zero_s + instants.midnight_s(first)
    scale = replace(time.scale, clock=Clock.UTC if is_utc else Clock.LOCAL, zero_s=zero_s)
    return replace(time, scale=scale)


def past_midnight(seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Times of day that run on into the next day."""
    turned = np.abs(np.diff(seconds, prepend=seconds[:1]) + instants.DAY_S) < 3600
    return seconds + instants.DAY_S * np.cumsum(turned) if turned.any() else seconds
