"""One table's wanted columns in memory, as single precision, and resampled on request."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workers.contract import Progress
from workers.formats.instants import Clock, usual_step
from workers.formats.logger_tables import BlockReader, LoggerTable
from workers.formats.logger_times import TimeColumn
from workers.formats.tracks.columns import FixColumns
from workers.layers.logs.findings import Findings
from workers.layers.logs.labels import LabelCodes
from workers.layers.logs.roles import ACCEL, GRAVITY, GYRO, LABEL, Source
from workers.layers.logs.timeline import Floats, Timeline, gaps_in, mend
from workers.refusals import CannotAnalyse, CannotRead

Singles = NDArray[np.float32]

# A faster log is averaged down to between this and twice this, as it is read.
KEPT_RATE_HZ = 100
MOST_ROWS = 12_000_000
LARGEST_READING = 1e9
_AVERAGED = (ACCEL, GYRO, GRAVITY)


@dataclass
class Series:
    table: LoggerTable
    timeline: Timeline
    clock: Clock
    columns: dict[int, Singles]
    # Rows of the table's own fixes, on the mended clock.
    fixes: Floats
    label_codes: LabelCodes

    def take(self, column: int) -> tuple[Floats, Singles]:
        """The times and values of its filled cells. It is handed over, to free the memory."""
        values = self.columns.pop(column, np.full(len(self.timeline.seconds), np.nan, np.float32))
        filled = np.isfinite(values)
        if filled.all():
            return self.timeline.seconds, values
        return self.timeline.seconds[filled], values[filled]


def resampled(seconds: Floats, values: Singles, grid: Floats, bridged_s: float) -> Singles:
    """NaN where the readings are further apart than `bridged_s`, or than four usual steps."""
    if len(seconds) < 2:
        return np.full(len(grid), np.nan, np.float32)
    even = np.interp(grid, seconds, values).astype(np.float32)
    even[gaps_in(seconds, grid, max(bridged_s, 4 * usual_step(seconds[:2000])))] = np.nan
    return even


def read_series(
    table: LoggerTable,
    time: TimeColumn | float,
    sources: Mapping[str, Source],
    fixes: FixColumns | None,
    findings: Findings,
    progress: Progress,
) -> Series:
    """`time` is a rate, for a table with no times."""
    gatherer = _Gatherer(table, time, sources, fixes)
    for block in gatherer.reader.blocks(progress):
        gatherer.add(block)
    findings.notices += gatherer.reader.notices
    return gatherer.series()


class _Gatherer:
    def __init__(
        self,
        table: LoggerTable,
        time: TimeColumn | float,
        sources: Mapping[str, Source],
        fixes: FixColumns | None,
    ):
        self.table, self.time, self.fixes = table, time, fixes
        self.roles = {column: role for role, one in sources.items() for column in one.columns}
        numbers = [column for column, role in self.roles.items() if role != LABEL]
        numbers += fixes.columns.values() if fixes else []
        texts = list(self.roles)
        if isinstance(time, TimeColumn):
            (texts if time.is_text else numbers).append(time.column)
        self.reader = BlockReader(table, numbers, texts)
        self.parts: dict[int, list[Singles]] = defaultdict(list)
        self.seconds: list[Floats] = []
        self.fix_rows = [np.empty((0, 5))]
        self.label_codes = LabelCodes()
        self.logged = self.kept = self.every = 0

    def add(self, block: pl.DataFrame) -> None:
        seconds = self._seconds(block)
        self.every = self.every or self._rows_averaged(block, seconds)
        self.seconds.append(_thinned(seconds, self.every, averaged=True))
        for column, role in self.roles.items():
            cells = block[str(column)]
            values = self.label_codes.of(cells) if role == LABEL else _readings(cells)
            self.parts[column].append(_thinned(values, self.every, role in _AVERAGED))
        if self.fixes:
            # Row numbers stand in for times until the clock is mended.
            rows = self.kept + np.arange(len(block)) // self.every
            self.fix_rows.append(self.fixes.fixes_in(block, seconds, rows))
        self.logged, self.kept = self.logged + len(block), self.kept + len(self.seconds[-1])
        if self.kept > MOST_ROWS:
            raise too_long(self.table.file.name)

    def _seconds(self, block: pl.DataFrame) -> Floats:
        if isinstance(self.time, TimeColumn):
            seconds = self.time.seconds(block[str(self.time.column)], self.table.file.name)
            return np.where(np.isfinite(seconds), seconds, np.nan)
        return (self.logged + np.arange(len(block))) / self.time

    def _rows_averaged(self, block: pl.DataFrame, seconds: Floats) -> int:
        step_s = usual_step(seconds[:5000])
        return min(max(int(1.02 / (step_s * KEPT_RATE_HZ)), 1), len(block)) if step_s else 1

    def series(self) -> Series:
        logged = np.concatenate(self.seconds)
        self.seconds.clear()
        if not usual_step(logged[:100_000]):
            raise CannotAnalyse(
                "no_times",
                f"The times in {self.table.file.name} do not advance. Name its time column, or "
                "give the sampling rate.",
            )
        timeline = mend(logged)
        columns = {at: np.concatenate(self.parts.pop(at))[timeline.rows] for at in self.roles}
        clock = self.time.scale.clock if isinstance(self.time, TimeColumn) else Clock.ELAPSED
        return Series(self.table, timeline, clock, columns, self._timed(timeline), self.label_codes)

    def _timed(self, timeline: Timeline) -> Floats:
        fixes = np.concatenate(self.fix_rows)
        if len(fixes):
            seconds = np.full(self.kept, np.nan)
            seconds[timeline.rows] = timeline.seconds
            fixes[:, 0] = seconds[fixes[:, 0].astype(int)]
        return fixes


def too_long(name: str) -> CannotRead:
    return CannotRead(
        "log_too_long",
        f"{name} spans over {MOST_ROWS:,} samples, or 33 hours at 100 Hz. Split it into days.",
    )


def _readings(cells: pl.Series) -> Singles:
    values = cells.cast(pl.Float32).to_numpy()
    return np.where(np.abs(values) < LARGEST_READING, values, np.float32("nan"))


def _thinned(values: NDArray, every: int, averaged: bool) -> NDArray:
    """A code, such as a label or the distance sensor's "no target", has no mean."""
    if every == 1:
        return values
    starts, filled = np.arange(0, len(values), every), np.isfinite(values)
    if not averaged:
        return np.fmax.reduceat(values, starts)
    counts = np.add.reduceat(filled, starts, dtype=values.dtype)
    return np.add.reduceat(np.where(filled, values, 0), starts) / np.where(counts, counts, np.nan)
