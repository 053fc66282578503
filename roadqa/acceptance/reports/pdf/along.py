"""The values of a run or a survey table, summed up and drawn against chainage."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np
from django.db.models import Avg, Count, Max, Min

from roadqa.acceptance.reports.pdf.exhibit import Exhibit
from roadqa.acceptance.reports.pdf.wording import tone_of
from roadqa.projects.display import shown
from roadqa.projects.road import station_unit_of
from roadqa.results.classes import classes_of, colour_at
from roadqa.results.records.along import values_along
from workers.contract import Quantity
from workers.formats.pdf.document import Block, Picture, Pictures, Table
from workers.formats.pdf.plots import Axis, Plot, round_ticks
from workers.geometry.stations import format_station

HEADINGS = ("Along the road", "Lengths", "Least", "Mean", "Greatest", "Basis")


def along(exhibit: Exhibit, quantities: Mapping[str, Quantity]) -> list[Block]:
    stored = exhibit.analysis.measurements.order_by("quantity", "basis")
    numbers = [key for key, quantity in quantities.items() if not quantity.is_class]
    sums = stored.filter(quantity__in=numbers).values_list("quantity", "basis")
    found = list(sums.annotate(Count("pk"), Min("value"), Avg("value"), Max("value")))
    rows = [_row(exhibit, quantities[key], basis, *rest) for key, basis, *rest in found]
    classes = stored.exclude(quantity__in=numbers).values_list("quantity", "basis", "value")
    for key, basis, value, count in classes.annotate(Count("pk")):
        look = classes_of(exhibit.project, key).get(int(value))
        label = f"{quantities[key].label}: {look.name if look else 'unknown'}"
        rows.append((label, f"{count:,}", "", "", "", basis))
    if not rows:
        return []
    table = Table(HEADINGS, rows, (1, 2, 3, 4), tones=[tone_of(row[-1]) for row in rows])
    return [table, Pictures(_charts(exhibit, {key: basis for key, basis, *_ in found}))]


def _row(
    exhibit: Exhibit, quantity: Quantity, basis: str, count: int, *values: float
) -> tuple[str, ...]:
    return quantity.label, f"{count:,}", *map(shown(exhibit.project, quantity).text, values), basis


def _charts(exhibit: Exhibit, bases: dict[str, str]) -> list[Picture]:
    """A laser's MTD is its MPD on another scale, so it is not drawn again."""
    drawn = values_along(exhibit.project, exhibit.test)
    converted = "mtd_mm" if exhibit.test.method == "profile" else ""
    return [
        _chart(exhibit, drawn["axis"], list(series), bases[key])
        for key, series in groupby(drawn["series"], lambda each: each["quantity"])
        if key in bases and key != converted
    ]


def _chart(exhibit: Exhibit, axis: dict[str, Any], series: list[Any], basis: str) -> Picture:
    lines, first = [_stairs(axis, each) for each in series], series[0]
    label = f"{first['label']} ({first['unit']})" if first["unit"] else first["label"]
    plot = Plot(_axis(exhibit, axis, lines), Axis.over(label, *(up for _, up in lines)), 174, 38)
    for place, (each, line) in enumerate(zip(series, lines, strict=True)):
        plot.line(*line, colour_at(place))
        if each["wheel_path"]:
            plot.key(each["wheel_path"], colour_at(place))
    return plot.picture(f"{first['label']} of each length ({basis}).")


def _stairs(axis: dict[str, Any], series: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Broken between lengths that do not meet."""
    ends_m = np.column_stack([series["from_m"], series["to_m"], series["to_m"]])
    values = np.repeat(np.array(series["values"])[:, None] * series["factor"], 3, axis=1)
    if series["count"] == len(values):
        values[:-1][~np.isclose(ends_m[:-1, 1], ends_m[1:, 0]), 2] = np.nan
    if axis["run_m"]:
        ends_m = np.interp(ends_m, axis["run_m"], axis["station_m"])
    return ends_m.ravel() * axis["factor"], values.ravel()


def _axis(exhibit: Exhibit, axis: dict[str, Any], lines: list[Any]) -> Axis:
    plain = Axis.over(f"Distance ({axis['unit']})", *(x for x, _ in lines), margin=0)
    if not axis["is_chainage"]:
        return plain
    unit = station_unit_of(exhibit.project, exhibit.test.site)
    decimals = int(plain.high - plain.low < 10)
    ticks = [
        (at, format_station(at / axis["factor"], unit, decimals))
        for at, _ in round_ticks(plain.low, plain.high, 10)
    ]
    return Axis("Chainage", plain.low, plain.high, ticks)
