"""The figures of progress, each with the date of the evidence behind it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roadqa.projects.names import name_words
from roadqa.surveys.colours import LayerKey
from roadqa.surveys.progress.study import LaneWorks, Study
from workers.layers.progress import quantities
from workers.layers.progress.schedule import account_of, standing_on

WEIGHT_COLUMNS = {"length": 0, "area": 1, "volume": 2, "tonnes": 3}


@dataclass(frozen=True)
class Evidence:
    """The latest that was known by the date of the figures."""

    surveyed_on: dt.date | None
    survey_age_days: int | None
    recorded_on: dt.date | None
    record_age_days: int | None


@dataclass(frozen=True)
class Schedule:
    planned_pct: float
    earned_pct: float
    schedule_index: float | None
    days_behind: float
    planned_start: dt.date
    planned_finish: dt.date
    forecast_finish: dt.date | None
    is_complete: bool


@dataclass(frozen=True)
class Amounts:
    length_m: float
    area_m2: float
    volume_m3: float
    design_tonnes: float
    tonnes: float
    rework_tonnes: float
    rework_m: float
    removed_m: float
    spread_rate_kg_m2: float | None
    design_spread_rate_kg_m2: float | None
    spread_excess_pct: float | None


@dataclass(frozen=True)
class Design:
    length_m: float
    area_m2: float
    volume_m3: float
    design_tonnes: float


@dataclass(frozen=True)
class LayerFigures:
    name: str
    colour: str
    design: Design
    previous: Amounts
    period: Amounts
    to_date: Amounts
    # Of its design length.
    built_pct: float
    schedule: Schedule | None
    evidence: Evidence


@dataclass(frozen=True)
class Figures:
    """Of a site, or with no `site_id`, of all that the study covers. Layers run top down."""

    site_id: int | None
    name: str
    # Of the whole design, planned or not.
    built_pct: float
    schedule: Schedule | None
    evidence: Evidence
    layers: list[LayerFigures]


class _Lane:
    """One lane's sums, worked out once for its site and for the project."""

    def __init__(self, study: Study, lane: LaneWorks):
        history, weighting = lane.history, study.counting.weighting
        self.site_id, self.layers = lane.works.site.pk, lane.works.layers
        self.design = quantities.designed(history.grid)
        self.previous = quantities.to_date(history, study.since.toordinal() - 1)
        self.to_date = quantities.to_date(history, study.day)
        self.built = quantities.built(history, study.day, weighting)
        self.accounts = [
            account_of(history, [a for a in lane.activities if a.level == level], weighting)
            for level in range(len(self.layers))
        ]
        self.survey_day, self.record_days = history.latest_evidence(study.day)


Part = tuple[_Lane, int]


def figures_of(study: Study) -> tuple[Figures, list[Figures]]:
    """For the whole, and for each site."""
    lanes = [_Lane(study, lane) for lane in study.lanes]
    sites = [
        _figures(study, [lane for lane in lanes if lane.site_id == site.pk], site.pk, site.name)
        for site in (works.site for works in study.works)
    ]
    name = str(study.site or study.project)
    if len(sites) == 1:
        return replace(sites[0], site_id=study.site.pk if study.site else None, name=name), sites
    return _figures(study, lanes, None, name), sites


def _figures(study: Study, lanes: list[_Lane], site_id: int | None, name: str) -> Figures:
    parts = [(lane, level) for lane in lanes for level in range(len(lane.layers))]
    by_name: dict[LayerKey, list[Part]] = defaultdict(list)
    for lane, level in parts:
        by_name[name_words(lane.layers[level].name)].append((lane, level))
    keys = list(by_name) if site_id else [key for key in study.colours if key in by_name]
    column = WEIGHT_COLUMNS[study.counting.weighting]
    designed = sum(lane.design[:, column].sum() for lane in lanes)
    return Figures(
        site_id=site_id,
        name=name,
        built_pct=_percent(sum(lane.built for lane in lanes), designed),
        schedule=_schedule(study, parts),
        evidence=_evidence(study, parts),
        layers=[_layer(study, by_name[key]) for key in reversed(keys)],
    )


def _layer(study: Study, parts: list[Part]) -> LayerFigures:
    design, previous, to_date = (
        np.sum([getattr(lane, name)[level] for lane, level in parts], axis=0)
        for name in ("design", "previous", "to_date")
    )
    layer = parts[0][0].layers[parts[0][1]]
    return LayerFigures(
        name=layer.name,
        colour=study.colour_of(layer),
        design=Design(*design.tolist()),
        previous=_amounts(previous),
        period=_amounts(to_date - previous),
        to_date=_amounts(to_date),
        built_pct=_percent(to_date[0], design[0]),
        schedule=_schedule(study, parts),
        evidence=_evidence(study, parts),
    )


def _amounts(sums: np.ndarray) -> Amounts:
    totals = dict(zip(quantities.NAMES, sums.tolist(), strict=True))
    laid, designed = quantities.spread_rates_kg_m2(totals)
    return Amounts(
        **{name: total for name, total in totals.items() if not name.startswith("weighed")},
        spread_rate_kg_m2=laid,
        design_spread_rate_kg_m2=designed,
        spread_excess_pct=100 * (laid / designed - 1) if laid and designed else None,
    )


def _schedule(study: Study, parts: Sequence[Part]) -> Schedule | None:
    found = standing_on(study.day, [lane.accounts[level] for lane, level in parts], study.calendar)
    if found is None:
        return None
    days = found.planned_start, found.planned_finish, found.forecast_finish
    dates: Any = [dt.date.fromordinal(day) if day else None for day in days]
    names = "planned_start", "planned_finish", "forecast_finish"
    return Schedule(**vars(found) | dict(zip(names, dates, strict=True)))


def _evidence(study: Study, parts: Sequence[Part]) -> Evidence:
    surveyed_on = _date(lane.survey_day for lane, _ in parts)
    recorded_on = _date(lane.record_days[level] for lane, level in parts)
    ages = [(study.on - date).days if date else None for date in (surveyed_on, recorded_on)]
    return Evidence(surveyed_on, ages[0], recorded_on, ages[1])


def _date(days: Iterable[int]) -> dt.date | None:
    latest = max(days, default=0)
    return dt.date.fromordinal(latest) if latest else None


def _percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0
