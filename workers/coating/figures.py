"""From the maps of stones and of films to figures. Light enough for the web process."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import median_low

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, special

from workers.coating.film import Film
from workers.coating.scales import GradeRule, Shares, default_grades, score_pct
from workers.contract import Row
from workers.intervals import interval_keys

# 0 off the stones.
StoneIds = NDArray[np.uint16]
# A `Film` for each pixel.
Classes = NDArray[np.uint8]
# One row per stone or block: its pixels of bare, insufficient, thin and thick.
Tallies = NDArray[np.int64]

CONFIDENCE = 0.95
# Loose mix has no stones to compare, so its interval comes from this many blocks a side.
BLOCKS = 6


@dataclass(frozen=True)
class Estimate:
    """The interval covers the scatter between stones, not the segmenter's own error."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Stone:
    """Pixels are those of the working size, from the top left."""

    id: int
    x_px: float
    y_px: float
    left_px: int
    top_px: int
    width_px: int
    height_px: int
    area_px: int
    cut: bool
    counted: bool
    coverage_pct: float
    bare_pct: float
    insufficient_pct: float | None
    thin_pct: float | None
    thick_pct: float | None
    score_pct: float | None
    grade: float | None

    def as_row(self) -> Row:
        return asdict(self)


@dataclass(frozen=True)
class Figures:
    """`stones` lists those left out too. Loose mix has none. With nothing counted, all is None."""

    stones: list[Stone]
    stone_count: int | None
    coverage: Estimate | None
    score: Estimate | None
    grade: Estimate | None

    def values(self) -> dict[str, float]:
        values: dict[str, float | None] = {"stone_count": self.stone_count}
        estimates = {"coverage_pct": self.coverage, "score_pct": self.score, "grade": self.grade}
        for key, estimate in estimates.items():
            if estimate:
                low, high = interval_keys(key)
                values |= {key: estimate.value, low: estimate.low, high: estimate.high}
        return {name: value for name, value in values.items() if value is not None}


def cut_ids(stone_ids: StoneIds) -> frozenset[int]:
    """The stones that the photo's edge cuts."""
    edge = np.concatenate([stone_ids[0], stone_ids[-1], stone_ids[:, 0], stone_ids[:, -1]])
    return frozenset(np.unique(edge).tolist()) - {0}


def tally(stone_ids: NDArray[np.integer], classes: Classes) -> Tallies:
    """Row n is stone n. Pixels classed as background belong to no stone."""
    on_stone = stone_ids > 0
    pairs = stone_ids[on_stone].astype(np.int64) * len(Film) + classes[on_stone]
    counts = np.bincount(pairs, minlength=(int(stone_ids.max()) + 1) * len(Film))
    return counts.reshape(-1, len(Film))[:, 1:]


def measure(
    stone_ids: StoneIds,
    classes: Classes,
    *,
    shows_thickness: bool = True,
    is_loose: bool = False,
    left_out: Collection[int] = (),
    grade_overrides: Mapping[int, float] | None = None,
    grade_rule: GradeRule | None = None,
) -> Figures:
    """Stones cut by the edge are always left out, besides `left_out`. Loose mix may be cut."""
    grade_rule = grade_rule or default_grades
    if is_loose:
        on_mix = (stone_ids > 0) & ~np.isin(stone_ids, list(left_out))
        return _by_area(tally(_blocks(on_mix), classes), shows_thickness, grade_rule)
    tallies = tally(stone_ids, classes)
    ids = np.flatnonzero(tallies.sum(axis=1)).tolist()
    grades = {}
    if shows_thickness and ids:
        grades = dict(zip(ids, map(float, grade_rule(_shares(tallies[ids]))), strict=True))
    grades.update(grade_overrides or {})
    boxes, cut = ndimage.find_objects(stone_ids), cut_ids(stone_ids)
    stones = [
        Stone(
            each,
            *_place(stone_ids, each, boxes[each - 1]),
            area_px=int(tallies[each].sum()),
            cut=each in cut,
            counted=each not in cut and each not in left_out,
            **_surface(tallies[each], shows_thickness),
            grade=grades.get(each),
        )
        for each in ids
    ]
    return _by_stone(stones)


def _shares(tallies: Tallies) -> Shares:
    return tallies / tallies.sum(axis=-1, keepdims=True)


def _place(
    stone_ids: StoneIds, stone_id: int, box: tuple[slice, ...]
) -> tuple[float, float, int, int, int, int]:
    rows, columns = np.nonzero(stone_ids[box] == stone_id)
    (top, bottom), (left, right) = ((side.start, side.stop) for side in box)
    x_px, y_px = round(left + float(columns.mean()), 1), round(top + float(rows.mean()), 1)
    return x_px, y_px, left, top, right - left, bottom - top


def _surface(counts: Tallies, shows_thickness: bool) -> Row:
    shares = _shares(counts)
    bare, insufficient, thin, thick = (100 * shares).tolist()
    films = {"insufficient_pct": insufficient, "thin_pct": thin, "thick_pct": thick}
    films["score_pct"] = float(score_pct(shares))
    shown = films if shows_thickness else dict.fromkeys(films)
    return {"coverage_pct": 100 - bare, "bare_pct": bare, **shown}


def _by_stone(stones: list[Stone]) -> Figures:
    """Coverage is by area, as an operator judges it. The paper's R is the mean over stones."""
    counted = [stone for stone in stones if stone.counted]
    coverage = _mean([each.coverage_pct for each in counted], [each.area_px for each in counted])
    scores = [each.score_pct for each in counted if each.score_pct is not None]
    grades = [each.grade for each in counted if each.grade is not None]
    grade = _median(grades) if len(grades) == len(counted) else None
    return Figures(stones, len(counted), coverage, _mean(scores, [1] * len(scores)), grade)


def _blocks(on_mix: NDArray[np.bool_]) -> StoneIds:
    """Rows and columns are cut so that each holds as much of the mix."""
    row, column = (
        (BLOCKS * np.cumsum(sums) / (sums.sum() + 1)).astype(np.uint16)
        for sums in (on_mix.sum(axis=1), on_mix.sum(axis=0))
    )
    return (np.add.outer(row * BLOCKS, column) + 1) * on_mix


def _by_area(tallies: Tallies, shows_thickness: bool, grade_rule: GradeRule) -> Figures:
    tallies = tallies[tallies.any(axis=1)]
    areas, shares = tallies.sum(axis=1).tolist(), _shares(tallies)
    coverage = _mean((100 - 100 * shares[:, 0]).tolist(), areas)
    if not (shows_thickness and areas):
        return Figures([], None, coverage, None, None)
    grade = float(grade_rule(_shares(tallies.sum(axis=0, keepdims=True)))[0])
    return Figures([], None, coverage, _mean(score_pct(shares).tolist(), areas), Estimate(grade))


def _mean(values_pct: Sequence[float], weights: Sequence[int]) -> Estimate | None:
    """Student's interval, with the variance of a ratio estimator where the weights differ."""
    count = len(values_pct)
    if count < 2:
        return Estimate(values_pct[0]) if count else None
    values, shares = np.array(values_pct), np.array(weights) / sum(weights)
    mean = min(100.0, float(shares @ values))
    error = np.sqrt(count / (count - 1) * np.sum((shares * (values - mean)) ** 2))
    reach = float(special.stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error)
    return Estimate(mean, max(0.0, mean - reach), min(100.0, mean + reach))


def _median(grades: Sequence[float]) -> Estimate | None:
    """The lower of two middle grades, and the interval of the sign test, which needs six stones."""
    if not grades:
        return None
    ranked = sorted(grades)
    chances = special.bdtr(np.arange(len(ranked)), len(ranked), 0.5)
    rank = int(np.sum(chances <= (1 - CONFIDENCE) / 2))
    interval = (ranked[rank - 1], ranked[-rank]) if rank else ()
    return Estimate(median_low(ranked), *interval)
