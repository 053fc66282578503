"""Bottles and replicates rolled up into one result for each time, and results side by side."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median_low

from django.db.models import QuerySet

from roadqa.coating.models import Tray
from roadqa.coating.models.tray import name_key
from roadqa.coating.procedures import HALVES, time_label
from roadqa.coating.publishing import VISUAL
from roadqa.projects.models import Project
from roadqa.results.models import Analysis
from workers.coating.conditioning import meant_h
from workers.coating.spec import COVERAGE, GRADE, SCORE
from workers.contract import Basis
from workers.statistics.replicates import Interval, difference_of, mean_of

SOURCES = {
    "best": "Confirmed photos, else operators, else automatic",
    "photo": "Photos only",
    "eye": "Operators only",
}
MOST_COMPARED = 6
NO_TIME = "Time not stated"
WEAKEST_FIRST = (Basis.INDICATIVE, Basis.VALIDATED, Basis.MEASURED)


@dataclass(frozen=True)
class Member:
    tray: Tray
    coverage_pct: float
    basis: str
    is_by_eye: bool


@dataclass(frozen=True)
class Point:
    """One conditioning time. Trays of one bottle are averaged, since they are no replicates."""

    conditioning_h: float | None
    members: list[Member]

    @cached_property
    def bottles_pct(self) -> list[float]:
        bottles = defaultdict(list)
        for each in self.members:
            bottle = name_key(each.tray.bottle) if each.tray.bottle else each.tray.pk
            bottles[bottle].append(each.coverage_pct)
        return [fmean(values) for values in bottles.values()]

    @cached_property
    def coverage(self) -> Interval:
        return mean_of(self.bottles_pct).within(0, 100)

    @property
    def time(self) -> str:
        return time_label(self.conditioning_h) or NO_TIME

    @property
    def basis(self) -> str:
        return weakest(each.basis for each in self.members)

    @property
    def score_pct(self) -> float | None:
        scores = self._of_all(SCORE.key)
        return fmean(scores) if scores else None

    @property
    def grade(self) -> float | None:
        grades = self._of_all(GRADE.key)
        return median_low(grades) if grades else None

    @property
    def reported(self) -> str:
        """On the procedure's own scale."""
        scale = self.members[0].tray.followed.scale
        if scale == HALVES and self.grade is not None:
            return f"grade {self.grade:g}"
        return scale.read(self.coverage.value)

    @property
    def missing_count(self) -> int:
        return max(0, self.members[0].tray.followed.replicates - len(self.bottles_pct))

    def _of_all(self, key: str) -> list[float]:
        """Empty unless each tray's photo gave it with the basis of its coverage."""
        given = [
            analysis.values[key]
            for each in self.members
            if (analysis := each.tray.test.analysis)
            and not each.is_by_eye
            and analysis.bases.get(key) == each.basis
        ]
        return given if len(given) == len(self.members) else []


@dataclass(frozen=True)
class Series:
    key: str
    trays: list[Tray]
    source: str = "best"

    @property
    def first(self) -> Tray:
        return self.trays[0]

    @cached_property
    def points(self) -> list[Point]:
        by_time = defaultdict(list)
        for tray in self.trays:
            if member := _member(tray, self.source):
                by_time[tray.conditioning_h and meant_h(tray.conditioning_h)].append(member)
        times = sorted(by_time, key=lambda hours: -1 if hours is None else hours)
        return [Point(hours, by_time[hours]) for hours in times]

    @property
    def waiting(self) -> list[Tray]:
        """With no coverage yet, or none from this source."""
        return [tray for tray in self.trays if _member(tray, self.source) is None]

    @cached_property
    def rated(self) -> list[tuple[str, str, int]]:
        """At each time: the median of the operators' ratings, and how many there are."""
        scale, ranks = self.first.followed.scale, defaultdict(list)
        for tray in sorted(self.trays, key=lambda tray: tray.conditioning_h or 0):
            for each in [] if tray.is_held else tray.standing_estimates:
                if each.rating and each.scale == scale.key:
                    ranks[tray.time or NO_TIME].append(scale.ratings.index(each.rating))
        return [(time, scale.ratings[median_low(it)], len(it)) for time, it in ranks.items()]


@dataclass(frozen=True)
class Difference:
    """A series minus the first, at a time that both have."""

    series: Series
    point: Point
    points_pct: Interval
    basis: str

    @property
    def verdict(self) -> str:
        if self.points_pct.low is None or self.points_pct.high is None:
            return "An interval needs two bottles of each, which differ"
        if self.points_pct.low > 0:
            return "Better coated"
        return "Worse coated" if self.points_pct.high < 0 else "No clear difference"


def current_trays(project: Project) -> QuerySet[Tray]:
    current = project.trays.filter(test__analysis__state=Analysis.State.CURRENT)
    return current.select_related("test__analysis")


def series_of(project: Project, keys: Sequence[str] | None, source: str = "best") -> list[Series]:
    """In the order of `keys`, or else all, newest first. It reads only what is published."""
    trays = current_trays(project).exclude(series="").prefetch_related("estimates")
    grouped = defaultdict(list)
    for tray in trays if keys is None else trays.filter(series__in=keys):
        grouped[tray.series].append(tray)
    order = grouped if keys is None else dict.fromkeys(keys)
    return [Series(key, grouped[key][::-1], source) for key in order if key in grouped]


def differences(compared: Sequence[Series]) -> list[Difference]:
    firsts = {point.conditioning_h: point for point in compared[0].points} if compared else {}
    return [
        Difference(
            series,
            point,
            difference_of(point.bottles_pct, first.bottles_pct).within(-100, 100),
            weakest((point.basis, first.basis)),
        )
        for series in compared[1:]
        for point in series.points
        if (first := firsts.get(point.conditioning_h))
    ]


def weakest(bases: Iterable[str]) -> str:
    return str(min(map(Basis, bases), key=WEAKEST_FIRST.index))


def _member(tray: Tray, source: str) -> Member | None:
    analysis = tray.test.analysis
    assert analysis is not None
    keys = {"photo": [COVERAGE.key], "eye": [VISUAL.key]}.get(source, [COVERAGE.key, VISUAL.key])
    found = [
        Member(tray, analysis.values[key], analysis.bases[key], key == VISUAL.key)
        for key in keys
        if key in analysis.values
    ]
    return max(found, key=lambda it: WEAKEST_FIRST.index(Basis(it.basis)), default=None)
