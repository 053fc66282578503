"""Drives as the pages and the API show them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import QuerySet

from roadqa.drives.models import Drive, Label
from roadqa.drives.placing import PlacedLeg, placed_legs
from roadqa.projects.models import Project
from roadqa.projects.road import road_of
from roadqa.results.models import Analysis, Submission, Test
from roadqa.web.prepared import prepared
from workers.acoustics.classifier.vocabulary import REASONS
from workers.acoustics.spec import CPX, CPX_DBFS, FLAGS
from workers.geometry.stations import format_station

UNPLACED = {"test": None, "site": None, "lane": None, "direction": "", "chainage": ""}
UNPLACED |= {"from_m": None, "to_m": None}


def drives_of(project: Project) -> QuerySet[Submission]:
    return project.submissions.filter(method="drive").select_related("job", "rig")


def analysed_drives(project: Project) -> QuerySet[Drive]:
    return Drive.objects.filter(submission__in=drives_of(project)).select_related("submission")


def rows_of(submissions: Iterable[Submission]) -> list[dict[str, Any]]:
    submissions, legs = list(submissions), defaultdict(list)
    ids = [each.pk for each in submissions]
    for submission_id, *leg in _legs.rows(*ids):
        legs[submission_id].append(leg)
    labelled_s: dict[int, float] = defaultdict(float)
    for label in _labels.rows(*ids):
        labelled_s[label.submission_id] += label.end_s - label.start_s
    return [_row(each, legs[each.pk], labelled_s[each.pk]) for each in submissions]


@prepared
def _legs(*ids: int) -> QuerySet[Test, Any]:
    tests = Test.objects.filter(submission__in=ids, analysis__state=Analysis.State.CURRENT)
    return tests.values_list("submission", "site__name", "tested_on")


@prepared
def _labels(*ids: int) -> QuerySet[Label]:
    return Label.objects.filter(submission__in=ids)


def _row(submission: Submission, legs: list[list[Any]], labelled_s: float) -> dict[str, Any]:
    values = submission.result["values"] if submission.result else {}
    quantity = CPX if "laeq_db" in values else CPX_DBFS
    return {
        "id": submission.pk,
        "name": submission.name,
        "state": _state(submission, bool(legs)),
        "date": next((date for _, date in legs if date), None),
        "sites": sorted({site for site, _ in legs if site}),
        "rig": submission.rig.name if submission.rig else "",
        "quantity": quantity.key,
        "unit": quantity.unit,
        "level": values.get(quantity.key),
        "values": values,
        "labelled_s": labelled_s,
    }


def _state(submission: Submission, is_counted: bool) -> str:
    if submission.job and submission.job.state != submission.job.State.SUCCEEDED:
        return submission.job.get_state_display()
    return "Done" if is_counted else "Retracted"


def drive_data(drive: Drive) -> dict[str, Any]:
    places = {start_s: it for leg in placed_legs(drive) for start_s, it in _places(drive, leg)}
    segments = [asdict(it) | places.get(it.start_s, UNPLACED) for it in drive.segments]
    return rows_of([drive.submission])[0] | {
        "surface_basis": drive.surface_basis,
        "segments": segments,
        "sections": _sections(drive),
        "labels": drive.submission.surface_labels.all(),
        "flag_meanings": FLAGS,
        "unknown_reasons": REASONS,
    }


def _places(drive: Drive, leg: PlacedLeg) -> Iterable[tuple[float, dict[str, Any]]]:
    road, test = road_of(leg.site), leg.test
    stations_m = np.asarray(road.stationing.station_at(leg.ends_m[:, 0])).tolist()
    shared = {"test": test.pk, "site": test.site_id, "lane": test.lane_id}
    where = f"{leg.site.name}{f', {test.lane.name}' if test.lane else ''}"
    for segment, ends_m, station_m in zip(leg.segments, leg.ends_m, stations_m, strict=True):
        place = {"from_m": ends_m[0], "to_m": ends_m[1], "direction": test.direction}
        place["chainage"] = f"{where}, {format_station(station_m, leg.site.station_unit, 0)}"
        if road.centreline and not drive.has_track:
            lon, lat = road.centreline.position(ends_m, np.zeros(2))
            place |= {
                "start_lon": lon[0],
                "start_lat": lat[0],
                "end_lon": lon[1],
                "end_lat": lat[1],
            }
        yield segment.start_s, shared | place


def _sections(drive: Drive) -> list[dict[str, Any]]:
    levels, surfaces = defaultdict(list), defaultdict(list)
    for segment in drive.segments:
        if segment.corrected is not None:
            levels[segment.section].append(segment.corrected)
        if not segment.is_spoilt:
            surfaces[segment.section].append(segment.surface)
    return [
        each
        | {"corrected": np.mean(own) if (own := levels[each["section"]]) else None}
        | {"surface": Counter(surfaces[each["section"]] or [None]).most_common(1)[0][0]}
        for each in drive.sections
    ]
