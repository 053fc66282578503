"""The quantities as a workbook, in the project's units."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from roadqa.surveys.progress.figures import Figures, LayerFigures, figures_of
from roadqa.surveys.progress.study import Study
from roadqa.surveys.units import units_of
from workers.formats.xlsx_output import Sheet, workbook_of

MEASURES = (
    ("Length", "length_m", "length"),
    ("Area", "area_m2", "area"),
    ("Volume", "volume_m3", "volume"),
    ("Weight as recorded", "tonnes", "mass"),
    ("Weight at design density", "design_tonnes", "mass"),
    ("Spread rate", "spread_rate_kg_m2", "spread"),
    ("Design spread rate", "design_spread_rate_kg_m2", "spread"),
    ("Reworked", "rework_m", "length"),
    ("Weight in rework", "rework_tonnes", "mass"),
    ("Removed", "removed_m", "length"),
)
QUANTITY_HEADINGS = (
    *("Site", "Layer", "Quantity", "Unit", "Previous", "This period", "To date", "Design"),
    *("Basis", "Latest survey", "Latest record"),
)
SCHEDULE_HEADINGS = (
    *("Site", "Layer", "Planned %", "Earned %", "Schedule index", "Working days behind"),
    *("Planned finish", "Forecast finish", "Latest survey", "Latest record"),
)


def quantities_workbook(study: Study) -> bytes:
    whole, sites = figures_of(study)
    scopes = sites if len(sites) == 1 else [whole, *sites]
    period = f"This period: {study.since:%d %b %Y} to {study.on:%d %b %Y}"
    weighting = (
        f"{study.revision or 'No plan'}, weighted by {study.counting.get_weighting_display()}"
    )
    sheet = partial(Sheet, number_format="#,##0.00", naming_columns=2)
    quantities = (row for scope in scopes for row in _quantities(study, scope))
    schedules = (row for scope in scopes for row in _schedules(scope))
    status = f"On {study.on:%d %b %Y}. {weighting}"
    return workbook_of(
        sheet("Quantities", QUANTITY_HEADINGS, quantities, [whole.name, period]),
        sheet("Schedule", SCHEDULE_HEADINGS, schedules, [whole.name, status]),
    )


def _quantities(study: Study, scope: Figures) -> Iterator[list[Any]]:
    units = units_of(study.project)
    for layer in scope.layers:
        for label, name, unit in MEASURES:
            parts = layer.previous, layer.period, layer.to_date, layer.design
            values = (getattr(part, name, None) for part in parts)
            shown = [None if value is None else value * units[unit].factor for value in values]
            named = _scope_name(scope), layer.name, label, units[unit].unit
            yield [*named, *shown, "measured", *_dates(layer)]


def _schedules(scope: Figures) -> Iterator[list[Any]]:
    parts: list[Figures | LayerFigures] = [scope, *scope.layers]
    for part in parts:
        if each := part.schedule:
            yield [
                *(_scope_name(scope), "All layers" if part is scope else part.name),
                *(each.planned_pct, each.earned_pct, each.schedule_index, each.days_behind),
                *(each.planned_finish, each.forecast_finish, *_dates(part)),
            ]


def _scope_name(scope: Figures) -> str:
    return scope.name if scope.site_id else "All sites"


def _dates(part: Figures | LayerFigures) -> tuple[Any, Any]:
    return part.evidence.surveyed_on, part.evidence.recorded_on
