"""The quantities as a workbook, in the project's units."""

import io
from collections.abc import Iterator
from typing import Any

from roadqa.surveys.progress.figures import Figures, LayerFigures, figures_of
from roadqa.surveys.progress.study import Study
from roadqa.surveys.units import units_of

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
# Users' text stays text, whatever it starts with.
OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}


def quantities_workbook(study: Study) -> bytes:
    # Imported here, since few requests need it.
    import xlsxwriter

    whole, sites = figures_of(study)
    scopes = sites if len(sites) == 1 else [whole, *sites]
    period = f"This period: {study.since:%d %b %Y} to {study.on:%d %b %Y}"
    weighting = (
        f"{study.revision or 'No plan'}, weighted by {study.counting.get_weighting_display()}"
    )
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, OPTIONS | {"default_date_format": "yyyy-mm-dd"}) as book:
        rows = (row for scope in scopes for row in _quantities(study, scope))
        _sheet(book, "Quantities", [whole.name, period], QUANTITY_HEADINGS, rows)
        rows = (row for scope in scopes for row in _schedules(scope))
        titles = [whole.name, f"On {study.on:%d %b %Y}. {weighting}"]
        _sheet(book, "Schedule", titles, SCHEDULE_HEADINGS, rows)
    return content.getvalue()


def _sheet(book: Any, name: str, titles: list[str], headings: Any, rows: Iterator[Any]) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    number = book.add_format({"num_format": "#,##0.00"})
    # The general writer would take "{=…}" for a formula.
    sheet.add_write_handler(str, type(sheet).write_string)
    sheet.write_column(0, 0, titles, bold)
    sheet.write_row(3, 0, headings, bold)
    sheet.freeze_panes(4, 2)
    sheet.set_column(0, 2, 24)
    sheet.set_column(3, len(headings) - 1, 16)
    for index, row in enumerate(rows, start=4):
        for column, value in enumerate(row):
            sheet.write(index, column, value, number if isinstance(value, float) else None)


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
