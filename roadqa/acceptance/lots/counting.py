"""Turns the measurements that may count into the values that are judged, each place once.

Of several tests of one place the first counts, so that nobody can test until a lot passes. Only
a declared retest replaces or joins it, and a retest displaces no test but its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from roadqa.acceptance.lots.evidence import Rows, Tested, ends_mm
from roadqa.acceptance.lots.sifting import CODES
from roadqa.acceptance.models import Limit, Lot
from roadqa.projects.models import Lane
from roadqa.projects.road import road_of
from workers.statistics.lots.averaging import Pieces, averaging_edges, gaps, share_out

# Spots closer than this, along the road and across it, are one place.
SAME_SPOT_MM = 250
PATHS = 4
Tests = Mapping[int, Tested]


class Values(NamedTuple):
    # The measurement that gives each value its lane, wheel path and test.
    row: np.ndarray
    from_mm: np.ndarray
    to_mm: np.ndarray
    value: np.ndarray
    uncertainty: np.ndarray


@dataclass
class Count:
    values: Values = field(default_factory=lambda: Values(*np.zeros((5, 0), int)))
    places: int = 0
    valid_share_pct: float | None = None
    # From, to and lane id.
    untested: list[tuple[int, int, int]] = field(default_factory=list)


def count(lot: Lot, limit: Limit, rows: Rows, tests: Tests) -> Count:
    """Gives a reason to each further row that it leaves out."""
    usable = np.flatnonzero(rows["reason"] == 0) if rows else np.zeros(0, int)
    if limit.averaging_m:
        return _count_lengths(lot, limit, rows, usable, tests)
    return _count_spots(limit, rows, usable, tests) if len(usable) else Count()


def _in_turn(limit: Limit, ids: list[int], tests: Tests) -> list[tuple[Tested, int]]:
    """In the order in which they take places, each with its round. Rounds count side by side."""
    depths = {pk: len(tests[pk].earlier) for pk in ids}
    joins = limit.retests == Limit.Retests.JOIN

    def turn(pk: int) -> tuple[int, ...]:
        return depths[pk] * joins, tests[pk].day or tests[pk].sent_day, depths[pk], pk

    return [(tests[pk], depths[pk] * joins) for pk in sorted(ids, key=turn)]


def _replaced(limit: Limit, turns: list[tuple[Tested, int]]) -> set[int]:
    if limit.retests == Limit.Retests.JOIN:
        return set()
    return {pk for test, _ in turns for pk in test.earlier}


class Spot(NamedTuple):
    test: int
    point: int
    lane: int
    from_mm: int
    to_mm: int
    offset_mm: float

    def is_at(self, other: "Spot") -> bool:
        if self.point and other.point:
            return self.point == other.point
        apart_mm = max(self.from_mm, other.from_mm) - min(self.to_mm, other.to_mm)
        in_lane = self.lane == other.lane or not (self.lane and other.lane)
        is_beside = abs(self.offset_mm - other.offset_mm) >= SAME_SPOT_MM
        return in_lane and apart_mm < SAME_SPOT_MM and not is_beside


class _Taken:
    """The spots that hold their places so far, found by test point or by the metre."""

    def __init__(self) -> None:
        self._near: dict[tuple[str, int], list[Spot]] = defaultdict(list)

    def take(self, spot: Spot, retested: frozenset[int]) -> bool:
        first, last = (spot.from_mm - SAME_SPOT_MM) // 1000, (spot.to_mm + SAME_SPOT_MM) // 1000
        keys = [("metre", each) for each in range(first, last + 1)]
        keys += [("point", spot.point)] if spot.point else []
        others = (it for key in keys for it in self._near[key] if it.test not in retested)
        if any(map(spot.is_at, others)):
            return False
        for key in keys:
            self._near[key].append(spot)
        return True


def _count_spots(limit: Limit, rows: Rows, usable: np.ndarray, tests: Tests) -> Count:
    """Each test gives one value: the mean of what it measured in the lot."""
    by_test = defaultdict(list)
    for row, pk in zip(usable.tolist(), rows["test"][usable].tolist(), strict=True):
        by_test[pk].append(row)
    spots = {pk: _spot(tests[pk], rows, own) for pk, own in by_test.items()}
    taken: dict[int, _Taken] = defaultdict(_Taken)
    # A replaced test still holds its place against repeats.
    holders = [
        (test, round_)
        for test, round_ in _in_turn(limit, list(by_test), tests)
        if taken[round_].take(spots[test.pk], test.earlier)
    ]
    replaced, found, places = _replaced(limit, holders), [], 0
    rows["reason"][usable] = CODES.index("repeat")
    for pk in replaced & by_test.keys():
        rows["reason"][by_test[pk]] = CODES.index("replaced")
    for test, round_ in (each for each in holders if each[0].pk not in replaced):
        own, spot = by_test[test.pk], spots[test.pk]
        rows["reason"][own] = 0
        # A retest that joins adds a value, but not one of the tests required.
        places += not (round_ and any(pk in by_test for pk in test.earlier))
        found.append((own[0], spot.from_mm, spot.to_mm, *_means(rows, own)))
    found.sort(key=lambda each: each[1])
    return Count(Values(*map(np.array, zip(*found, strict=True))), places) if found else Count()


def _spot(test: Tested, rows: Rows, own: list[int]) -> Spot:
    ends = int(rows["from_mm"][own[0]]), int(rows["to_mm"][own[-1]])
    return Spot(test.pk, test.point, rows["lane"][own[0]], *ends, rows["offset_m"][own[0]] * 1000)


def _means(rows: Rows, own: list[int]) -> tuple[float, float]:
    if len(own) == 1:
        return rows["value"][own[0]], rows["uncertainty"][own[0]]
    weights = np.maximum(rows["to_mm"][own] - rows["from_mm"][own], 1)
    weights = weights / weights.sum()
    return rows["value"][own] @ weights, rows["uncertainty"][own] @ weights


def _count_lengths(lot: Lot, limit: Limit, rows: Rows, usable: np.ndarray, tests: Tests) -> Count:
    start_mm, end_mm = ends_mm(lot)
    edges_mm = averaging_edges(end_mm - start_mm, round((limit.averaging_m or 0) * 1000))
    if not len(usable):
        return _with_cover(Count(), lot, *np.zeros((3, 0), int))
    ids, of_row = np.unique(rows["test"][usable], return_inverse=True)
    turns = _in_turn(limit, ids.tolist(), tests)
    rank = np.argsort([test.pk for test, _ in turns])[of_row]
    order = np.argsort(rank, kind="stable")
    usable, rounds = usable[order], np.array([round_ for _, round_ in turns])[rank[order]]
    track = _tracks(rows["lane"][usable], rows["path"][usable], rounds)
    retests = _retests(rows["test"][usable], turns) if _replaced(limit, turns) else ()
    pieces = share_out(track, rows["from_mm"][usable], rows["to_mm"][usable], edges_mm, retests)
    pieces = pieces._replace(row=usable[pieces.row])
    _explain(rows, usable, track, pieces, edges_mm, _replaced(limit, turns))
    values = _averages(rows, pieces, edges_mm)
    found = Count(values, len(values.row))
    return _with_cover(found, lot, rows["lane"][pieces.row], pieces.from_mm, pieces.to_mm)


def _retests(
    test_ids: np.ndarray, turns: list[tuple[Tested, int]]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for test in (each for each, _ in turns if each.earlier):
        is_replaced = np.isin(test_ids, list(test.earlier))
        yield np.flatnonzero(test_ids == test.pk), np.flatnonzero(is_replaced)


def _tracks(lane: np.ndarray, path: np.ndarray, rounds: np.ndarray) -> np.ndarray:
    """A run that names no wheel path may have been in any, so it shares its lane's first."""
    if path.any() and not path.all():
        for each in np.unique(lane[path > 0]):
            path[(lane == each) & (path == 0)] = path[(lane == each) & (path > 0)][0]
    return np.unique((lane * PATHS + path) * (rounds.max() + 1) + rounds, return_inverse=True)[1]


def _explain(
    rows: Rows,
    usable: np.ndarray,
    track: np.ndarray,
    pieces: Pieces,
    edges_mm: np.ndarray,
    replaced: set[int],
) -> None:
    lengths = len(edges_mm) - 1
    is_filled = np.bincount(pieces.slot, minlength=(track.max() + 1) * lengths) > 0
    length = edges_mm[:-1].searchsorted(rows["from_mm"][usable], "right") - 1
    is_replaced = np.isin(rows["test"][usable], list(replaced)) if replaced else False
    lost = np.where(is_replaced, CODES.index("replaced"), CODES.index("repeat"))
    is_taken = is_filled[track * lengths + length]
    rows["reason"][usable] = np.where(is_taken, lost, CODES.index("sparse"))
    rows["reason"][pieces.row] = 0


def _averages(rows: Rows, pieces: Pieces, edges_mm: np.ndarray) -> Values:
    slots, firsts, of_piece = np.unique(pieces.slot, return_index=True, return_inverse=True)
    weights = pieces.to_mm - pieces.from_mm
    weights = weights / np.bincount(of_piece, weights)[of_piece]
    value, uncertainty = (
        np.bincount(of_piece, rows[name][pieces.row] * weights) for name in ("value", "uncertainty")
    )
    length = slots % (len(edges_mm) - 1)
    return Values(pieces.row[firsts], edges_mm[length], edges_mm[length + 1], value, uncertainty)


def lanes_of(lot: Lot) -> list[int]:
    """Its own, or every traffic lane that reaches into it."""
    if lot.lane_id:
        return [lot.lane_id]
    road = road_of(lot.site)
    shapes = road.cross_section.lanes
    there = [pk for pk, it in shapes.items() if it.from_m < lot.to_m and it.to_m > lot.from_m]
    return [pk for pk in there if road.lanes[pk].kind == Lane.Kind.LANE] or there


def _with_cover(
    found: Count, lot: Lot, lane: np.ndarray, from_mm: np.ndarray, to_mm: np.ndarray
) -> Count:
    """A stretch of a lane is valid if any of its wheel paths is."""
    (start_mm, end_mm), wanted_mm = ends_mm(lot), 0
    for pk in lanes_of(lot):
        shape = road_of(lot.site).cross_section.lanes[pk]
        low_mm = max(round(shape.from_m * 1000) - start_mm, 0)
        high_mm = min(round(shape.to_m * 1000), end_mm) - start_mm
        wanted_mm += max(high_mm - low_mm, 0)
        bare = gaps(from_mm[lane == pk], to_mm[lane == pk], end_mm - start_mm)
        clipped = [(max(first, low_mm), min(last, high_mm), pk) for first, last in bare]
        found.untested += [each for each in clipped if each[1] > each[0]]
    bare_mm = sum(last - first for first, last, _ in found.untested)
    found.valid_share_pct = 100 * (wanted_mm - bare_mm) / wanted_mm if wanted_mm else 0.0
    return found
