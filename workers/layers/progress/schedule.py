"""Planned against earned, by the earned schedule method. Time runs in working days."""

import datetime as dt
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workers.layers.progress.history import FOR_GOOD, History
from workers.layers.progress.widths import share_laid

# The share within which two amounts are the same, so that rounding never leaves work unfinished.
SAME = 1e-7
# A forecast further off than this says only that work has all but stopped.
LONGEST_FORECAST_DAYS = 10_000
_EPOCH = dt.date(1970, 1, 1).toordinal()


class Activity(NamedTuple):
    """A row of the plan, in one lane. Both days are worked."""

    level: int
    from_m: float
    to_m: float
    start: int
    finish: int


class Calendar:
    def __init__(self, weekdays: Iterable[int] = range(5), holidays: Iterable[dt.date] = ()):
        """Monday is 0."""
        worked = set(weekdays)
        mask = [day in worked for day in range(7)]
        self._days = np.busdaycalendar(mask, np.array(list(holidays), dtype="datetime64[D]"))

    def worked(self, first: int, last: ArrayLike) -> np.ndarray:
        """Working days from `first` to `last`, with both. None before `first`."""
        after = np.maximum(np.add(last, 1), first)
        return np.busday_count(_dates(first), _dates(after), busdaycal=self._days)

    def nth(self, first: int, count: int) -> int:
        """The day on which `count` working days from `first` end."""
        day = np.busday_offset(_dates(first), count - 1, roll="forward", busdaycal=self._days)
        return int(day.astype(int)) + _EPOCH


@dataclass(frozen=True)
class Account:
    """One lane's planned and earned amounts, in one weighting."""

    # Start, finish and amount of each activity.
    planned: np.ndarray
    # Since, until and amount of each piece built within the plan.
    earned: np.ndarray


@dataclass(frozen=True)
class Standing:
    planned_pct: float
    earned_pct: float
    # None before anything is planned.
    schedule_index: float | None
    # Working days. Negative is ahead.
    days_behind: float
    planned_start: int
    planned_finish: int
    # None until something is earned. Once all is, the day on which it was.
    forecast_finish: int | None
    is_complete: bool


def account_of(history: History, activities: Sequence[Activity], weighting: str) -> Account:
    """Work earns its design quantity, and only where the plan asks for it."""
    amounts = history.grid.amounts[weighting]
    ends = history.grid.index([(each.from_m, each.to_m) for each in activities]).tolist()
    unplanned, planned = amounts.copy(), []
    for each, (first, last) in sorted(zip(activities, ends, strict=True)):
        planned.append((each.start, each.finish, unplanned[each.level, first:last].sum()))
        unplanned[each.level, first:last] = 0
    earned = (amounts - unplanned).take(history.positions)
    earned *= share_laid(history.widths_m, history.grid.width_m.take(history.positions))
    pieces = np.column_stack([history.since, history.until, earned])
    return Account(np.array(planned).reshape(-1, 3), pieces[earned > 0])


def standing_on(day: int, accounts: Sequence[Account], calendar: Calendar) -> Standing | None:
    """None where nothing is planned."""
    planned = np.concatenate([np.zeros((0, 3)), *(each.planned for each in accounts)])
    planned = planned[planned[:, 2] > 0]
    if not len(planned):
        return None
    start, finish = int(planned[:, 0].min()), int(planned[:, 1].max())
    curve = _planned_curve(planned, start, calendar)
    since, until, amounts = np.concatenate([each.earned for each in accounts]).T
    earned = float(amounts[(since <= day) & (day < until)].sum() / planned[:, 2].sum())
    is_complete = earned > 1 - SAME
    # The clock stops at completion, so a late finish stays as late as it was.
    stopped = _completed_on(day, since, until, amounts) if is_complete else day
    spent, due = int(calendar.worked(start, stopped)), len(curve) - 1
    reached = due if is_complete else _time_to_earn(curve, earned, spent)
    share = float(curve[min(int(calendar.worked(start, day)), due)])
    return Standing(
        planned_pct=100 * share,
        earned_pct=100.0 if is_complete else 100 * earned,
        schedule_index=earned / share if share > SAME else None,
        days_behind=float(spent - reached),
        planned_start=start,
        planned_finish=finish,
        forecast_finish=stopped if is_complete else _forecast(calendar, start, due, spent, reached),
        is_complete=is_complete,
    )


def _planned_curve(planned: np.ndarray, start: int, calendar: Calendar) -> np.ndarray:
    """The share that is due after 0, 1, 2… working days. Each activity runs at an even rate."""
    firsts = calendar.worked(start, planned[:, 0].astype(int) - 1)
    # Work planned wholly on days off falls due on the next working day.
    lasts = np.maximum(calendar.worked(start, planned[:, 1].astype(int)), firsts + 1)
    rates, size = planned[:, 2] / (lasts - firsts), int(lasts.max()) + 1
    daily = np.cumsum(np.bincount(firsts, rates, size) - np.bincount(lasts, rates, size))
    curve = np.concatenate([[0], np.cumsum(np.maximum(daily[:-1], 0))])
    return curve / curve[-1]


def _time_to_earn(curve: np.ndarray, earned: float, spent: int) -> float:
    """When the plan had earned as much. Where it pauses at that amount, the time nearest now."""
    level = np.flatnonzero(np.abs(curve - earned) <= SAME)
    if len(level):
        return float(np.clip(spent, level[0], level[-1]))
    after = int(np.searchsorted(curve, earned))
    return after - float((curve[after] - earned) / (curve[after] - curve[after - 1]))


def _completed_on(day: int, since: np.ndarray, until: np.ndarray, amounts: np.ndarray) -> int:
    """The last day up to `day` on which the earned amount grew."""
    days, index = np.unique(np.concatenate([since, until]), return_inverse=True)
    growth = np.bincount(index, np.concatenate([amounts, -amounts]))
    return int(days[(growth > SAME) & (days <= min(day, FOR_GOOD - 1))].max())


def _forecast(calendar: Calendar, start: int, due: int, spent: int, reached: float) -> int | None:
    """The rest goes at the pace so far."""
    if reached <= 0:
        return None
    duration = due * spent / reached if spent else due - reached
    days = max(math.ceil(duration - 1e-6), spent + 1)
    return calendar.nth(start, days) if days <= LONGEST_FORECAST_DAYS else None


def _dates(ordinals: ArrayLike) -> np.ndarray:
    return np.asarray(np.subtract(ordinals, _EPOCH)).astype("datetime64[D]")
