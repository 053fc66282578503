"""A leg beside the other drives of the same road, along its chainage."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import Max, Min, Q, QuerySet

from roadqa.projects.models import Project
from roadqa.projects.road import road_of
from roadqa.results.models import Analysis, Measurement, Test
from workers.acoustics.comparison import Difference, compare_drives
from workers.acoustics.spec import CPX, CPX_DBFS

MOST_COMPARED = 7
LENGTH_M = 20
# Levels that were corrected differently are different things.
CORRECTION = ("reference_speed_kmh", "speed_coefficient", "lowest_band_hz", "highest_band_hz")


def comparable_legs(project: Project) -> QuerySet[Test]:
    legs = project.tests.filter(method="drive", analysis__state=Analysis.State.CURRENT)
    with_level = legs.filter(analysis__values__has_any_keys=[CPX.key, CPX_DBFS.key])
    return with_level.exclude(site=None).select_related("analysis", "lane", "submission")


def repeats_of(first: Test) -> list[Test]:
    """Newest first. Uncalibrated levels are compared only within one rig."""
    key = _quantity(first)
    levels = Measurement.objects.current().filter(project=first.project_id, quantity=key)
    span = levels.filter(test=first).aggregate(low=Min("from_m"), high=Max("to_m"))
    if span["low"] is None:
        return []
    beside = levels.filter(site=first.site_id, to_m__gt=span["low"], from_m__lt=span["high"])
    legs = comparable_legs(first.project).filter(pk__in=beside.values("test"))
    if first.lane_id:
        legs = legs.filter(Q(lane=first.lane_id) | Q(lane=None))
    legs = legs.filter(direction=first.direction).exclude(pk=first.pk)
    return [leg for leg in legs.order_by("-tested_on", "-pk") if _terms(leg) == _terms(first)]


def chosen_among(repeats: Sequence[Test], ids: Sequence[str]) -> list[Test]:
    """All of them, if the address names none."""
    return [leg for leg in repeats if not ids or str(leg.pk) in ids]


def comparison_of(first: Test, others: Sequence[Test]) -> dict[str, Any]:
    legs, key, rows = [first, *others[: MOST_COMPARED - 1]], _quantity(first), defaultdict(list)
    levels = Measurement.objects.current().filter(test__in=legs, quantity=key)
    for test_id, *row in levels.exclude(from_m=None).values_list("test", "from_m", "to_m", "value"):
        rows[test_id].append(row)
    compared = compare_drives([np.array(rows[leg.pk], float) for leg in legs], LENGTH_M)
    middles_m = compared.starts_m + LENGTH_M / 2
    stations_m = road_of(first.site).stationing.station_at(middles_m) if first.site else middles_m
    differences = [None, *compared.differences]
    return {
        "quantity": key,
        "distances_m": middles_m.tolist(),
        "stations_m": np.asarray(stations_m).tolist(),
        "repeatability_db": compared.repeatability_db,
        "legs": list(map(_leg, legs, compared.levels_db, differences)),
    }


def _leg(test: Test, levels_db: np.ndarray, difference: Difference | None) -> dict[str, Any]:
    return {
        "test": test.pk,
        "drive": test.submission_id,
        "name": test.name,
        "date": test.tested_on,
        "lane": test.lane.name if test.lane else "",
        "instrument": test.instrument,
        "levels_db": [None if np.isnan(level) else round(level, 2) for level in levels_db.tolist()],
        "difference": difference and asdict(difference) | {"agrees": difference.agrees},
    }


def _quantity(test: Test) -> str:
    return CPX.key if test.analysis and CPX.key in test.analysis.values else CPX_DBFS.key


def _terms(test: Test) -> tuple[Any, ...]:
    settings = test.analysis.settings if test.analysis else {}
    rig_id = test.submission and test.submission.rig_id
    return *map(settings.get, CORRECTION), _quantity(test) == CPX.key or ("rig", rig_id)
