"""A logger's times as seconds, whether it wrote a counter, an epoch or the time of day."""

import datetime as dt
import re
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workers.formats.dates import DateOrder, parse_dates

DAY_S = 86_400
SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
# 2001 to 2096. Microseconds since switch-on pass through this range too, so the step decides.
EPOCHS_S = (1e9, 4e9)
SPREADSHEET_DAYS = (36_526, 73_050)
SPREADSHEET_1970 = 25_569

_TIME = (
    r"(?P<hour>\d{1,2})[:-](?P<minute>\d\d)(?:[:-](?P<second>\d\d)"
    r"(?:[.,](?P<fraction>\d+)|[:_-](?P<millis>\d{1,3})|[:_-](?P<micros>\d{6}))?)?"
    r" ?(?P<half>[AaPp][Mm])? ?(?P<zone>Z|z|UTC|GMT)? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?"
)
STAMP = rf"^(?:(?P<date>.{{6,20}}?),?[Tt _]+)?{_TIME}$"


class Clock(StrEnum):
    UTC = "utc"
    # A date and time with no zone, counted as if it were UTC.
    LOCAL = "local"
    TIME_OF_DAY = "time_of_day"
    ELAPSED = "elapsed"


@dataclass(frozen=True)
class Scale:
    """Turns a column's numbers into seconds."""

    clock: Clock
    unit: str
    seconds_per: float
    zero_s: float = 0.0

    def seconds(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return numbers * self.seconds_per + self.zero_s


def is_stamp(cell: str) -> bool:
    return ("-" in cell[5:] or ":" in cell) and re.match(STAMP, cell.strip()) is not None


def clock_of_stamp(cell: str) -> Clock:
    parts = re.match(STAMP, cell.strip())
    if not parts or not parts["date"]:
        return Clock.TIME_OF_DAY
    return Clock.UTC if parts["zone"] or parts["offset"] else Clock.LOCAL


def stamp_seconds(
    cells: pl.Series, order: DateOrder | None = None, where: str = "The file"
) -> NDArray[np.float64]:
    """NaN where a cell is no time. A cell with no date gives seconds since midnight."""
    cells = cells.str.strip_chars()
    iso = cells.str.to_datetime(_iso_format(cells), strict=False, time_unit="us", cache=False)
    if iso.null_count() == cells.null_count():
        return (iso.dt.epoch("us") / 1e6).to_numpy(writable=True)
    parts = cells.str.extract_groups(STAMP).struct.unnest()
    days = _days(parts["date"].drop_nulls().unique().to_list(), order, where)
    midnight = pl.col("date").replace_strict(days, default=None, return_dtype=pl.Float64)
    seconds = _time_of_day() - _zone_s() + (midnight if days else 0)
    return parts.select(seconds).to_series().to_numpy(writable=True)


def _iso_format(cells: pl.Series) -> str:
    first = str(cells.drop_nulls().first() or "")
    between = "T" if "T" in first else " "
    zone = "Z" if first.endswith("Z") else "%#z" if re.search(r"[+-]\d\d:\d\d$", first) else ""
    return f"%Y-%m-%d{between}%H:%M:%S%.f{zone}" if first[:4].isdigit() else "%Y%m%dT%H%M%S"


def _days(cells: list[str], order: DateOrder | None, where: str) -> dict[str, float]:
    dates = parse_dates(cells, order, where)
    return {cell: midnight_s(date) for cell, date in dates.items() if date}


def on_clock(start: dt.datetime | None) -> tuple[float, Clock]:
    if start is None:
        return 0.0, Clock.ELAPSED
    clock = Clock.UTC if start.tzinfo else Clock.LOCAL
    return start.replace(tzinfo=start.tzinfo or dt.UTC).timestamp(), clock


def midnight_s(date: dt.date) -> float:
    return float((date - dt.date(1970, 1, 1)).days * DAY_S)


def _time_of_day() -> pl.Expr:
    hour, half = pl.col("hour").cast(pl.Float64), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    fraction = ("0." + pl.col("fraction")).cast(pl.Float64).fill_null(0)
    small = fraction + _number("millis") / 1e3 + _number("micros") / 1e6
    return hour * 3600 + _number("minute") * 60 + _number("second") + small


def _zone_s() -> pl.Expr:
    digits = pl.col("offset").str.replace(":", "").str.pad_end(5, "0").cast(pl.Float64)
    return (digits.sign() * (digits.abs() // 100 * 3600 + digits.abs() % 100 * 60)).fill_null(0)


def _number(group: str) -> pl.Expr:
    return pl.col(group).cast(pl.Float64).fill_null(0)


def usual_step(values: NDArray[np.float64]) -> float:
    """From one row to the next, where rows may share a time and the clock may jump."""
    steps = np.abs(np.diff(values[np.isfinite(values)]))
    if not steps.any():
        return 0.0
    return float(steps[steps <= 5 * np.percentile(steps[steps > 0], 95, method="lower")].mean())


def scale_of(numbers: NDArray[np.float64], stated: str | None, shortest_step_s: float) -> Scale:
    """Units are 1000 apart, so only one puts the step within 1000 times the shortest."""
    step, middle = usual_step(numbers), float(np.nanmedian(numbers))
    if SPREADSHEET_DAYS[0] < middle < SPREADSHEET_DAYS[1] and step < 2e-4:
        return Scale(Clock.LOCAL, "days", DAY_S, -SPREADSHEET_1970 * DAY_S)
    for unit, seconds in SECONDS_PER.items():
        if EPOCHS_S[0] < middle * seconds < EPOCHS_S[1] and step * seconds < 120:
            return Scale(Clock.UTC, unit, seconds)
    if stated and shortest_step_s / 4 < step * SECONDS_PER[stated] < shortest_step_s * 10_000:
        return Scale(Clock.ELAPSED, stated, SECONDS_PER[stated])
    fits = (unit for unit, each in SECONDS_PER.items() if step * each < shortest_step_s * 1000)
    unit = next(fits, "ns")
    return Scale(Clock.ELAPSED, unit, SECONDS_PER[unit])


def shown_instant(seconds: float, clock: Clock) -> str:
    if clock == Clock.ELAPSED or not 0 <= seconds < 1e11:
        return f"{seconds:.0f} s"
    form = "%H:%M:%S" if clock == Clock.TIME_OF_DAY else "%Y-%m-%d %H:%M:%S"
    return dt.datetime.fromtimestamp(seconds, dt.UTC).strftime(form) + " UTC" * (clock == Clock.UTC)
