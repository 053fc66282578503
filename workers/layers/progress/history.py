"""What lay where in one lane, on any day."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workers.layers.progress.design import NO_MIX, Grid, between, runs
from workers.layers.progress.evidence import FORMATION, Doubt, Flag, Record, Sighting, Work
from workers.layers.progress.replay import ABSENT, SURVEY_TOLERANCE_M, Change, Replay, top_level

FOR_GOOD = 10**7
# Far past any tolerance on thickness, so that only a slip or a real fault is pointed out.
WEIGHT_TOLERANCE = 0.25


class Stretch(NamedTuple):
    """`day` is when it was laid or, with no record of that, first surveyed. 0 on the formation."""

    from_m: float
    to_m: float
    level: int
    mix_id: int
    day: int
    is_recorded: bool


class Life(NamedTuple):
    """A stretch of one layer, there from the day `since` until the day before `until`."""

    level: int
    from_m: float
    to_m: float
    since: int
    until: int
    is_recorded: bool


class History:
    def __init__(self, grid: Grid, records: Sequence[Record], sightings: Sequence[Sighting]):
        replay = Replay(grid, records, sightings)
        self.grid, self.records, self.sightings = grid, replay.records, sightings
        self._conflicts = replay.flags
        # By source. The padding serves surveys, and ABSENT as the last index.
        padding = [0] * (len(replay.survey_days) + 1)
        self._days = np.array([*(each.day for each in self.records), *replay.survey_days, 0])
        self._mix_ids = np.array([*(each.mix_id for each in self.records), *padding])
        lives = _lives(replay.changes)
        self.positions, self.since, self.until, self.sources, self.widths_m = lives

    def sources_on(self, day: int) -> np.ndarray:
        """At the end of that day, for each layer and cell."""
        return self._on(day, self.sources, ABSENT)

    def widths_on(self, day: int) -> np.ndarray:
        """As recorded, for each layer and cell, and otherwise 0."""
        return self._on(day, self.widths_m, 0.0)

    def _on(self, day: int, of_lives: np.ndarray, absent: float) -> np.ndarray:
        alive = (self.since <= day) & (day < self.until)
        values = np.full(self.grid.exists.shape, absent)
        values.put(self.positions[alive], of_lives[alive])
        return values

    def stretches(self, day: int, level: int | None = None) -> list[Stretch]:
        """The whole lane: the layer on top, or else the one named, even where it is covered."""
        sources, edges_m = self.sources_on(day), self.grid.edges_m
        if level is not None:
            sources[np.arange(len(sources)) != level] = ABSENT
        levels = top_level(sources != ABSENT)
        source, mix_ids = np.full(len(levels), ABSENT), np.full(len(levels), NO_MIX)
        built = np.flatnonzero(levels != FORMATION)
        source[built] = sources[levels[built], built]
        mix_ids[built] = self.grid.mix_id[levels[built], built]
        mix_ids = np.where(self._mix_ids[source] == NO_MIX, mix_ids, self._mix_ids[source])
        alike = levels, mix_ids, self._days[source], self._is_record(source)
        firsts, lasts = runs(*alike)
        columns = edges_m[firsts], edges_m[lasts], *(column[firsts] for column in alike)
        return list(map(Stretch, *(column.tolist() for column in columns)))

    def tops(self, day: int) -> list[tuple[float, float, int]]:
        """From, to and the level on top, however many days it took to lay."""
        levels, edges_m = top_level(self.sources_on(day) != ABSENT), self.grid.edges_m
        firsts, lasts = runs(levels)
        columns = edges_m[firsts], edges_m[lasts], levels[firsts]
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def lives(self) -> list[Life]:
        order = np.lexsort((self.positions, self.until, self.since))
        levels, cells = np.divmod(self.positions[order], len(self.grid.length_m))
        alike = self.since[order], self.until[order], self._is_record(self.sources[order])
        firsts, lasts = runs(levels, cells - np.arange(len(cells)), *alike)
        spans = self.grid.edges_m[cells[firsts]], self.grid.edges_m[cells[lasts - 1] + 1]
        columns = levels[firsts], *spans, *(column[firsts] for column in alike)
        return list(map(Life, *(column.tolist() for column in columns)))

    def flags(self, day: int) -> list[Flag]:
        found = [*self._conflicts, *self._outside_design(), *self._unsupported(day)]
        found += self._odd_weights()
        return [flag for flag in found if flag.day <= day]

    def latest_evidence(self, day: int) -> tuple[int, list[int]]:
        """The day of the latest survey by then, and of each layer's latest record. 0 is never."""
        recorded = [0] * len(self.grid.exists)
        for each in self.records:
            if each.day <= day:
                recorded[each.level] = each.day
        surveyed = self._days[len(self.records) :]
        return int(surveyed[surveyed <= day].max()), recorded

    def under_records(self, per_cell: np.ndarray) -> np.ndarray:
        """The sum of `per_cell` over each record's own layer and stretch."""
        return between(per_cell, *self._record_cells)

    @cached_property
    def tonnes_due(self) -> np.ndarray:
        """What the design asks of each record, at its own width where it gives one."""
        grid, under = self.grid, self.under_records
        width_m = np.array([each.width_m for each in self.records])
        per_metre_of_width = grid.amounts["length"] * grid.thickness_mm / 1000 * grid.density_t_m3
        at_own_width = width_m * under(per_metre_of_width)
        return np.where(width_m > 0, at_own_width, under(grid.amounts["tonnes"]))

    @cached_property
    def _record_cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = [(each.level, each.from_m, each.to_m) for each in self.records]
        levels, from_m, to_m = np.array(rows).reshape(-1, 3).T
        return levels.astype(int), self.grid.index(from_m), self.grid.index(to_m)

    def _is_record(self, sources: np.ndarray) -> np.ndarray:
        return (sources != ABSENT) & (sources < len(self.records))

    def _outside_design(self) -> Iterator[Flag]:
        counted_m = self.under_records(self.grid.amounts["length"]).tolist()
        for each, length_m in zip(self.records, counted_m, strict=True):
            if each.work != Work.REMOVED and each.to_m - each.from_m - length_m > 1:
                where = each.from_m, each.to_m, each.level, each.level
                yield Flag(Doubt.OUTSIDE_DESIGN, each.day, *where, (each.id,))

    def _odd_weights(self) -> Iterator[Flag]:
        for each, due in zip(self.records, self.tonnes_due.tolist(), strict=True):
            is_weighed = each.work != Work.REMOVED and each.tonnes > 0 and due > 0
            if is_weighed and abs(each.tonnes / due - 1) > WEIGHT_TOLERANCE:
                doubt = Doubt.TOO_HEAVY if each.tonnes > due else Doubt.TOO_LIGHT
                where = each.from_m, each.to_m, each.level, each.level
                yield Flag(doubt, each.day, *where, (each.id,))

    def _unsupported(self, day: int) -> Iterator[Flag]:
        """A record speaks for its own layer only, so what is missing under it is pointed out."""
        sources, edges_m = self.sources_on(day), self.grid.edges_m
        tops = top_level(sources != ABSENT)
        is_under = np.arange(len(sources))[:, None] < tops
        missing = top_level(is_under & self.grid.exists & (sources == ABSENT))
        for first, last in zip(*runs(missing, tops), strict=True):
            span = float(edges_m[first]), float(edges_m[last])
            if missing[first] != FORMATION and span[1] - span[0] > SURVEY_TOLERANCE_M:
                laid = int(self._days[sources[tops[first], first:last]].max())
                yield Flag(
                    Doubt.NOTHING_BENEATH, laid, *span, int(tops[first]), int(missing[first])
                )


def _lives(changes: list[Change]) -> tuple[np.ndarray, ...]:
    """Each change to a cell of a layer holds until the next."""
    nothing = np.zeros(0, dtype=int)
    days, positions, sources, widths_m = zip((0, nothing, nothing, nothing), *changes, strict=True)
    order = np.argsort(np.concatenate(positions), kind="stable")
    since = np.repeat(days, list(map(len, positions)))[order]
    position, source = np.concatenate(positions)[order], np.concatenate(sources)[order]
    until = np.full(len(since), FOR_GOOD)
    until[:-1] = np.where(position[1:] == position[:-1], since[1:], FOR_GOOD)
    kept = (source != ABSENT) & (since < until)
    return (
        position[kept],
        since[kept],
        until[kept],
        source[kept],
        np.concatenate(widths_m)[order[kept]],
    )
