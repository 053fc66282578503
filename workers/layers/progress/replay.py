"""Plays a lane's paving records and surveys in order of date, whatever order they came in."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workers.layers.progress.design import Grid, runs
from workers.layers.progress.evidence import FORMATION, Doubt, Flag, Record, Sighting, Work
from workers.layers.progress.widths import laid_again_m, lies_beside

ABSENT = -1
UNSEEN = -2
# A robot's satellite fix cannot place a joint better than this.
SURVEY_TOLERANCE_M = 5.0
# Joints are cut back and lapped by about this much.
JOINT_TOLERANCE_M = 0.5

Change = tuple[int, np.ndarray, np.ndarray, np.ndarray]


def in_working_order(records: Sequence[Record]) -> list[Record]:
    """On one day, milling comes first, and then the layers from the bottom up."""
    return sorted(records, key=lambda each: (each.day, each.work != Work.REMOVED, each))


class Replay:
    """A source is a record's place in `records`, or beyond those, a place in `survey_days`."""

    def __init__(self, grid: Grid, records: Sequence[Record], sightings: Sequence[Sighting]):
        self.grid, self.records = grid, in_working_order(records)
        self.surveys: dict[int, list[Sighting]] = defaultdict(list)
        for sighting in sightings:
            self.surveys[sighting.day].append(sighting)
        self.survey_days = sorted(self.surveys)
        self.flags: list[Flag] = []
        # Each is a day, positions in the flattened grid, and their new sources and widths.
        self.changes: list[Change] = []
        self._levels = np.arange(len(grid.exists))[:, None]
        self._positions = np.arange(grid.exists.size).reshape(grid.exists.shape)
        self._present = np.full(grid.exists.shape, ABSENT)
        # What the paving record alone would have there.
        self._recorded = self._present.copy()
        self._widths_m = np.zeros(grid.exists.shape)
        self._milled_on = np.zeros(len(grid.length_m), dtype=int)
        self._last_dispute = np.zeros(len(grid.length_m), dtype=int)
        # ABSENT indexes the last item, which is no record's.
        self._record_days = np.array([*(each.day for each in self.records), 0])
        self._kept_levels = sorted({each.level for each in records if each.work != Work.REMOVED})
        self._play()

    def _play(self) -> None:
        ends = self.grid.index([(each.from_m, each.to_m) for each in self.records]).tolist()
        days = [*(each.day for each in self.records), *self.survey_days]
        for source in sorted(range(len(days)), key=days.__getitem__):
            if source < len(self.records):
                self._record(source, slice(*ends[source]))
            else:
                self._survey(source, days[source])

    def _record(self, source: int, cells: slice) -> None:
        record = self.records[source]
        widths_m, is_beside = self._widths_after(record, cells)
        if record.work != Work.LAID:
            self._take_up(record, cells)
        if record.work == Work.REMOVED:
            return
        exists = self.grid.exists[record.level, cells]
        self._check_laying(record, cells, exists, is_beside)
        laid = self._positions[record.level, cells][exists]
        self._recorded.put(laid, source)
        self._widths_m.put(laid, widths_m[exists])
        self._set(record.day, laid, np.full(len(laid), source))

    def _widths_after(self, record: Record, cells: slice) -> tuple[np.ndarray, np.ndarray]:
        """How wide the layer is with this row, and where the row lies beside earlier ones."""
        region = record.level, cells
        is_there = (self._recorded if record.work == Work.LAID else self._present)[region] != ABSENT
        if not is_there.any():
            return np.full(len(is_there), record.width_m), is_there
        earlier_m = self._widths_m[region]
        widths = earlier_m, record.width_m, self.grid.width_m[region]
        is_beside = lies_beside(*widths) & (record.work == Work.LAID)
        again_m = np.where(is_beside, earlier_m + record.width_m, laid_again_m(*widths))
        return np.where(is_there, again_m, record.width_m), is_beside

    def _take_up(self, record: Record, cells: slice) -> None:
        """Whatever lay above the layer goes with it."""
        region = slice(record.level, None), cells
        gone = self._positions[region][self._present[region] != ABSENT]
        self._recorded[region], self._milled_on[cells] = ABSENT, record.day
        self._widths_m[region] = 0
        self._set(record.day, gone, np.full(len(gone), ABSENT))

    def _check_laying(
        self, record: Record, cells: slice, exists: np.ndarray, is_beside: np.ndarray
    ) -> None:
        level, earlier = record.level, self._recorded[record.level, cells]
        if earlier.max(initial=ABSENT) != ABSENT:
            twice = (earlier != ABSENT) & ~is_beside
            self._flag_record(Doubt.OVERLAP, record, cells, twice, level, earlier)
        above = self._recorded[level + 1 :, cells]
        if above.max(initial=ABSENT) != ABSENT:
            other = level + 1 + int(above.max(axis=1).argmax())
            covering = self._recorded[other, cells]
            where = (covering != ABSENT) & exists
            self._flag_record(Doubt.ALREADY_COVERED, record, cells, where, other, covering)

    def _flag_record(
        self,
        doubt: Doubt,
        record: Record,
        cells: slice,
        where: np.ndarray,
        other_level: int,
        others: np.ndarray,
    ) -> None:
        for run in self._longer_than(JOINT_TOLERANCE_M, where, cells.start):
            ids = (record.id, *self._ids(others[run]))
            span = self._span(run, cells.start)
            self.flags.append(Flag(doubt, record.day, *span, record.level, other_level, ids))

    def _survey(self, source: int, day: int) -> None:
        seen, cells = self._seen(day)
        present, recorded = self._present[:, cells], self._recorded[:, cells]
        # What was laid that same day may have come after the survey.
        is_above = (self._levels > seen) & (seen != UNSEEN) & (self._record_days[recorded] != day)
        is_beneath = (self._levels <= seen) & self.grid.exists[:, cells]
        is_disputed = self._dispute(day, seen, cells, is_above, is_beneath)
        gone = is_above & (present != ABSENT) & ((recorded == ABSENT) | is_disputed)
        if gone.any():
            self._flag_vanished(day, seen, cells, gone & (recorded == ABSENT))
        found = is_beneath & (present == ABSENT)
        changed = gone | found
        sources = np.where(recorded[changed] == ABSENT, source, recorded[changed])
        self._set(day, self._positions[:, cells][changed], np.where(gone[changed], ABSENT, sources))

    def _seen(self, day: int) -> tuple[np.ndarray, slice]:
        """Where one day's surveys differ, work went on between them, so the higher layer holds."""
        sightings = sorted(self.surveys[day])
        ends = self.grid.index([each[2:] for each in sightings])
        cells = slice(int(ends.min()), int(ends.max()))
        seen = np.full(cells.stop - cells.start, UNSEEN)
        for sighting, (first, last) in zip(sightings, (ends - cells.start).tolist(), strict=True):
            seen[first:last] = sighting.level
        # A survey on the day of milling may have come before it.
        seen[self._milled_on[cells] == day] = UNSEEN
        return seen, cells

    def _dispute(
        self, day: int, seen: np.ndarray, cells: slice, is_above: np.ndarray, is_beneath: np.ndarray
    ) -> np.ndarray:
        """Flags where robot and record disagree, once, and returns those cells."""
        is_disputed = np.zeros(len(seen), dtype=bool)
        if not self._kept_levels:
            return is_disputed
        recorded = self._recorded[:, cells]
        has_record, kept = recorded != ABSENT, self._kept_levels
        on_record = top_level(has_record)
        is_unrecorded = (is_beneath[kept] & (self._levels[kept] > on_record)).any(axis=0)
        differs = (is_above & has_record).any(axis=0) | is_unrecorded
        dispute = differs * ((seen + 2) * (len(self._levels) + 2) + on_record + 2)
        last = self._last_dispute[cells]
        for run in self._longer_than(SURVEY_TOLERANCE_M, dispute, cells.start):
            is_disputed[run] = True
            if (last[run] != dispute[run]).any():
                level, other = int(seen[run.start]), int(on_record[run.start])
                ids = self._ids(recorded[other, run]) if other != FORMATION else ()
                span = self._span(run, cells.start)
                self.flags.append(Flag(Doubt.DISAGREEMENT, day, *span, level, other, ids))
        np.copyto(last, dispute, where=seen != UNSEEN)
        return is_disputed

    def _flag_vanished(self, day: int, seen: np.ndarray, cells: slice, gone: np.ndarray) -> None:
        was = top_level(gone)
        for run in self._longer_than(SURVEY_TOLERANCE_M, was + 1, cells.start):
            levels = int(seen[run.start]), int(was[run.start])
            span = self._span(run, cells.start)
            self.flags.append(Flag(Doubt.UNRECORDED_REMOVAL, day, *span, *levels))

    def _set(self, day: int, positions: np.ndarray, sources: np.ndarray) -> None:
        self._present.put(positions, sources)
        self.changes.append((day, positions, sources, self._widths_m.take(positions)))

    def _longer_than(self, least_m: float, marks: np.ndarray, offset: int) -> list[slice]:
        firsts, lasts = runs(marks)
        edges_m = self.grid.edges_m[offset:]
        chosen = (marks[firsts] != 0) & (edges_m[lasts] - edges_m[firsts] > least_m)
        return list(map(slice, firsts[chosen].tolist(), lasts[chosen].tolist()))

    def _span(self, run: slice, offset: int) -> tuple[float, float]:
        edges_m = self.grid.edges_m
        return float(edges_m[offset + run.start]), float(edges_m[offset + run.stop])

    def _ids(self, sources: np.ndarray) -> tuple[int, ...]:
        return tuple(self.records[each].id for each in sorted(set(sources.tolist()) - {ABSENT}))


def top_level(is_there: np.ndarray) -> np.ndarray:
    levels = np.arange(1, len(is_there) + 1, dtype=np.int8)[:, None]
    return (is_there * levels).max(axis=0, initial=0).astype(int) + FORMATION
