"""A lane's long section and time-chainage diagram."""

import datetime as dt
import math

import numpy as np

from roadqa.acceptance.reports.pdf.chainage import chainage_axis
from roadqa.surveys.models import PavingRecord
from roadqa.surveys.progress.study import LaneWorks, Study
from roadqa.surveys.units import units_of
from workers.formats.pdf.document import Picture
from workers.formats.pdf.plots import Axis, Plot
from workers.formats.pdf.sketch import INK
from workers.layers.progress.design import runs

PERIOD = "#fdf2d7"


def long_section(study: Study, lane: LaneWorks) -> Picture:
    site, grid, look = lane.works.site, lane.history.grid, units_of(study.project)["thickness"]
    thickness = grid.thickness_mm * grid.exists * look.factor
    tops = thickness - np.cumsum(thickness[::-1], axis=0)[::-1]
    depth = Axis.over(f"Level ({look.unit})", tops - thickness, 0, margin=0.02)
    plot = Plot(chainage_axis(site, 0, site.length_m), depth, height_mm=38)
    built = np.zeros(thickness.shape, dtype=bool)
    middles_m = (grid.edges_m[1:] + grid.edges_m[:-1]) / 2
    for life in lane.history.lives():
        if life.since <= study.day < life.until:
            built[life.level, slice(*np.searchsorted(middles_m, (life.from_m, life.to_m)))] = True
    for level, layer in enumerate(lane.works.layers):
        alike = built[level], tops[level], thickness[level]
        for first, last in zip(*runs(*alike), strict=True):
            top, colour = tops[level, first], study.colour_of(layer)
            box = grid.edges_m[[first, last]].tolist(), (top - thickness[level, first], top)
            plot.box(*box, colour, 1 if built[level, first] else 0.13)
        plot.key(layer.name, study.colour_of(layer))
    return plot.picture(
        f"Long section of lane {lane.lane}. Solid is built; pale is still to build."
    )


def time_chainage(study: Study, lane: LaneWorks) -> Picture:
    site, layers = lane.works.site, lane.works.layers
    plan = study.revision.items.filter(lane=lane.lane) if study.revision else []
    planned = [(it, it.start_on.toordinal(), it.finish_on.toordinal() + 1) for it in plan]
    records = [it for it in lane.history.records if it.day <= study.day]
    days = [study.since.toordinal(), study.day + 1, *(it.day for it in records)]
    days += [day for _, *ends in planned for day in ends]
    plot = Plot(chainage_axis(site, 0, site.length_m), _calendar(days), height_mm=62)
    plot.box((0, site.length_m), (study.since.toordinal(), study.day + 1), PERIOD, 0.6)
    colours = {layer.pk: study.colour_of(layer) for layer in layers}
    for item, *ends in planned:
        plot.line(item.ends_m, ends, colours[item.layer_id], 0.35, dash=1.2)
    for record in records:
        is_removal = record.work == PavingRecord.Work.REMOVED
        colour = "#c0392b" if is_removal else colours[layers[record.level].pk]
        plot.line((record.from_m, record.to_m), record.day + 0.5, colour, 0.9)
        plot.key("Removed" if is_removal else layers[record.level].name, colour)
    for seen in lane.history.sightings:
        if seen.day <= study.day:
            plot.line((seen.from_m, seen.to_m), seen.day + 0.5, INK, 0.2)
            plot.key("Surveyed", INK)
    plot.key("This period", PERIOD)
    return plot.picture(f"Time and chainage in lane {lane.lane}. Dashed is planned; solid is done.")


def _calendar(days: list[int]) -> Axis:
    """Time runs down the page."""
    first, last = min(days) - 1, max(days) + 1
    step = 7 * math.ceil((last - first) / 63) if last - first > 9 else 1
    # Day 1 was a Monday.
    ticks = range(first + (1 - first) % min(step, 7), last + 1, step)
    return Axis("", last, first, [(it, f"{dt.date.fromordinal(it):%d %b %y}") for it in ticks])
