"""What a lot's page shows beside its verdict."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from roadqa.acceptance.lots.overlay import lines_of
from roadqa.acceptance.lots.verdicts import LimitVerdict
from roadqa.acceptance.models import Lot
from roadqa.projects.road import road_of
from roadqa.results.models import Analysis, Measurement, Test
from workers.geometry.stations import format_station

MOST_PLOTTED = 5000
TICKS = 5


def retracted_in(lot: Lot) -> QuerySet[Test]:
    """They are in no verdict, but a reader should know that they were made."""
    there = Measurement.objects.filter(
        analysis=OuterRef("analysis"), to_m__gte=lot.from_m, from_m__lt=lot.to_m
    )
    tests = lot.project.tests.filter(site=lot.site, analysis__state=Analysis.State.RETRACTED)
    if lot.lane_id:
        tests = tests.filter(lane=lot.lane_id) | tests.filter(lane=None)
    return tests.filter(Exists(there))


def plot_of(lot: Lot, found: LimitVerdict) -> dict[str, Any]:
    limit, stationing = found.limit, road_of(lot.site).stationing
    step = found.n // MOST_PLOTTED + 1
    kept = [it for at, it in enumerate(found.values) if at % step == 0 or it.state != "within"]
    ticks_m = [lot.from_m + (lot.to_m - lot.from_m) * at / (TICKS - 1) for at in range(TICKS)]
    unit = lot.site.station_unit
    return {
        "title": f"{limit.label} ({limit.unit})" if limit.unit else limit.label,
        "ticks": [[it, format_station(stationing.station_at(it), unit, 0)] for it in ticks_m],
        "lines": [line | {"value": line["value"] * limit.factor} for line in lines_of(limit)],
        "untested": [[each.from_m, each.to_m] for each in found.untested[:200]],
        "values": [
            [(it.from_m + it.to_m) / 2, it.value * limit.factor, it.state, limit.text(it.value)]
            for it in kept
        ],
    }
