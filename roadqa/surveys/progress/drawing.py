"""What the browser needs to draw any day's map, long section and time-chainage diagram."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from roadqa.surveys.models import PavingRecord, PlanItem
from roadqa.surveys.progress.study import LaneWorks, Study
from workers.layers.progress.design import Grid, runs
from workers.layers.progress.history import FOR_GOOD


@cache
def _iso(day: int) -> str | None:
    return None if day == FOR_GOOD else dt.date.fromordinal(day).isoformat()


def drawing_of(study: Study) -> dict[str, Any]:
    lanes = defaultdict(list)
    for lane in study.lanes:
        lanes[lane.works.site.pk].append(_lane(lane))
    sites = [
        {
            "id": works.site.pk,
            "layers": [
                {"id": layer.pk, "name": layer.name, "colour": study.colour_of(layer)}
                for layer in works.layers
            ],
            "lanes": lanes[works.site.pk],
        }
        for works in study.works
    ]
    calendar = {"weekdays": study.counting.weekdays, "holidays": study.counting.holidays}
    return {"today": study.today, "sites": sites, "plans": _plans(study), "calendar": calendar}


def _lane(lane: LaneWorks) -> dict[str, Any]:
    history = lane.history
    removals = (each for each in history.records if each.work != PavingRecord.Work.LAID)
    return {
        "id": lane.lane.pk,
        "design": _design(history.grid),
        "built": [
            (level, from_m, to_m, _iso(since), _iso(until), is_recorded)
            for level, from_m, to_m, since, until, is_recorded in history.lives()
        ],
        "surveyed": [_iso(day) for day in sorted({each.day for each in history.sightings})],
        "recorded": [_iso(day) for day in sorted({each.day for each in history.records})],
        "taken_up": [(each.level, each.from_m, each.to_m, _iso(each.day)) for each in removals],
    }


def _design(grid: Grid) -> list[Sequence[float]]:
    pieces: list[Sequence[float]] = []
    thickness_mm = grid.thickness_mm * grid.exists
    for first, last in zip(*runs(grid.length_m > -1, *thickness_mm), strict=True):
        pieces.append([*grid.edges_m[[first, last]].tolist(), *thickness_mm[:, first].tolist()])
    return pieces


def _plans(study: Study) -> list[dict[str, Any]]:
    layers = [layer.pk for works in study.works for layer in works.layers]
    plans: dict[int, Any] = {
        each.pk: {"number": each.number, "effective_on": each.effective_on, "items": []}
        for each in study.revisions
    }
    items = PlanItem.objects.filter(revision__in=list(plans), layer__in=layers)
    names = ("lane", "layer", "from_m", "to_m", "start_on", "finish_on")
    for revision, is_reversed, lane, layer, from_m, to_m, *dates in items.values_list(
        "revision", "is_reversed", *names
    ):
        ends_m = (to_m, from_m) if is_reversed else (from_m, to_m)
        plans[revision]["items"].append((lane, layer, *ends_m, *map(str, dates)))
    return list(plans.values())
