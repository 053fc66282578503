"""`drive` in the app: stores the drive as a whole, and each of its legs as a test."""

import csv
import datetime as dt
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields, replace
from pathlib import PurePath
from statistics import fmean
from typing import Any
from zoneinfo import ZoneInfo

from roadqa.drives.legs import Leg, give_keys, legs_on_sites, whole_leg
from roadqa.drives.models import Drive
from roadqa.drives.rigs import rig_identity
from roadqa.drives.segments import Segment, joined
from roadqa.drives.surfaces import SURFACE, UNKNOWN_ID, classes_named
from roadqa.drives.validating import apply_validation
from roadqa.jobs.models import Job
from roadqa.projects.models import Site
from roadqa.results.details import Details
from roadqa.results.findings import NEEDS_NO_START, Analysed, Finding, Value
from roadqa.results.models import Analysis, Change, Submission, Test
from roadqa.results.recording import record_submission
from roadqa.results.registry import Method
from roadqa.results.submitting import queue_job
from workers.acoustics.classifier.labels import UNKNOWN
from workers.acoustics.spec import CPX, CPX_DBFS, LAEQ, LAEQ_DBFS, RIG_SETTINGS, SPEC
from workers.contract import Notice, Outcome, Row

SEGMENT_FIELDS = {each.name for each in fields(Segment)}
SECTION_FIELDS = {"section": int, "group": int, "start_s": float, "end_s": float}
MOST_SPEEDS = 2000
# What a sender says of where a drive is cannot hold for each leg of its track.
PLACE_DETAILS = {"site", "direction", "point", "offset_m", "accuracy_m"}
PLACE_DETAILS |= {"station", "station_m", "latitude", "longitude"}


def store_drive(submission: Submission, analysed: Analysed) -> list[Notice]:
    outcome, sites = analysed.outcome, list(submission.project.sites.all())
    # The notes state it. Saved with a rig, it would contradict the calibration that it came from.
    outcome.inferred.pop("pa_per_unit", None)
    outcome.other_bases[SURFACE.key] = outcome.basis_of("surface")
    segments = _segments(submission, outcome)
    legs = legs_on_sites(segments, sites) or [whole_leg(segments, sites, outcome.rows[0])]
    give_keys(legs, submission.tests.values_list("site", "key"))
    _keep_moved_starts(submission, legs)
    for leg in legs:
        leg.mark_segments()
    drive = _save(submission, outcome, segments, legs, sites)
    findings = [_finding(drive, outcome, leg, legs) for leg in legs]
    return _off_sites(drive, legs) + record_submission(submission, analysed, findings)


def _segments(submission: Submission, outcome: Outcome) -> list[Segment]:
    names = {row["surface"] for row in outcome.rows if "surface" in row} - {UNKNOWN}
    classes = classes_named(submission.project.organisation, names)
    ids = {name: each.pk for name, each in classes.items()} | {UNKNOWN: UNKNOWN_ID}
    return [_segment(row, ids) for row in outcome.rows]


def _segment(row: Row, ids: dict[str, int]) -> Segment:
    said = {name: value for name, value in row.items() if name in SEGMENT_FIELDS}
    said |= {"flags": row["flags"].split(), "surface": ids.get(row.get("surface", ""))}
    laeq, corrected = (LAEQ, CPX) if CPX.key in row else (LAEQ_DBFS, CPX_DBFS)
    return Segment(**said, laeq=row[laeq.key], corrected=row[corrected.key])


def _keep_moved_starts(submission: Submission, legs: Sequence[Leg]) -> None:
    """A test that someone moved keeps its start, so its run is still measured from there."""
    moved = submission.tests.filter(history__action=Change.Action.MOVED)
    origins_m = dict(moved.values_list("key", "analysis__raw__origin_m"))
    for leg in legs:
        leg.origin_m = origins_m.get(leg.key, leg.origin_m)


def _save(
    submission: Submission,
    outcome: Outcome,
    segments: list[Segment],
    legs: list[Leg],
    sites: list[Site],
) -> Drive:
    timed = [it for it in segments if it.speed_kmh is not None]
    speeds = [((it.start_s + it.end_s) / 2, it.speed_kmh) for it in timed]
    facts = {
        "recording_sha256": _recording_sha256(submission, outcome),
        "duration_s": outcome.values["duration_s"],
        "driven_on": _date(submission, outcome.inferred.get("started_at")),
        "quantity": CPX.key if LAEQ.key in outcome.values else CPX_DBFS.key,
        "has_track": any(it.start_lon is not None for it in segments),
        "surface_basis": outcome.basis_of("surface") if "surface" in outcome.rows[0] else "",
        "site_ids": sorted(site.pk for site in sites),
        "segment_rows": [asdict(segment) for segment in segments],
        "sections": _sections(outcome),
        "spoilt_s": joined(it.span_s for it in segments if it.is_spoilt),
        "legs_s": {leg.key: joined(it.span_s for it in leg.segments) for leg in legs},
        "speeds": speeds[:: len(speeds) // MOST_SPEEDS + 1],
    }
    return Drive.objects.update_or_create(submission=submission, defaults=facts)[0]


def _recording_sha256(submission: Submission, outcome: Outcome) -> str:
    """By name, since a day's track or a calibrator's tone may be the larger file."""
    name = outcome.inferred.pop("recording", "")
    files = submission.files.filter(name=name) if name else submission.files
    return files.latest("upload__size").upload.sha256


def _sections(outcome: Outcome) -> list[Row]:
    rows = csv.DictReader(outcome.artefacts["sections.csv"]().decode("utf-8-sig").splitlines())
    return [{name: kind(row[name]) for name, kind in SECTION_FIELDS.items()} for row in rows]


def _date(submission: Submission, started_at: str | None) -> dt.date | None:
    if started_at is None:
        return None
    start = dt.datetime.fromisoformat(started_at)
    zone = ZoneInfo(submission.project.time_zone)
    return (start.astimezone(zone) if start.tzinfo else start).date()


def _finding(drive: Drive, outcome: Outcome, leg: Leg, legs: list[Leg]) -> Finding:
    name, said = PurePath(drive.submission.name).stem, drive.submission.details
    if leg.site:
        said = {key: it for key, it in said.items() if key not in _overruled(legs)}
    return Finding(
        key=leg.key,
        name=name if len(legs) == 1 else f"{name}, leg {legs.index(leg) + 1}",
        shape=Test.Shape.RUN,
        details=Details(**leg.place).over(Details(**said).over(Details(date=drive.driven_on))),
        values=_headline(drive, outcome, leg),
        measurements=_measurements(drive, leg),
        raw=_raw(drive, leg),
        warnings=outcome.warnings,
    )


def _raw(drive: Drive, leg: Leg) -> dict[str, Any]:
    raw = {"origin_m": leg.origin_m, "start_s": leg.segments[0].start_s if leg.segments else 0}
    is_in_time_or_elsewhere = not leg.segments or (drive.has_track and not leg.site)
    return raw | {NEEDS_NO_START: True} if is_in_time_or_elsewhere else raw


def _overruled(legs: list[Leg]) -> set[str]:
    is_one_way = len({(leg.site, leg.sign) for leg in legs}) == 1
    return PLACE_DETAILS if is_one_way else PLACE_DETAILS | {"lane"}


def _headline(drive: Drive, outcome: Outcome, leg: Leg) -> dict[str, float]:
    if levels := [it.corrected for it in leg.segments if it.corrected is not None]:
        return {drive.quantity: fmean(levels)}
    as_driven = () if leg.site else (LAEQ.key, LAEQ_DBFS.key)
    return {key: outcome.values[key] for key in as_driven if key in outcome.values}


def _measurements(drive: Drive, leg: Leg) -> list[Value]:
    return [
        Value(key, value, None, segment.run_m[0], segment.run_m[1])
        for segment in leg.segments
        if not segment.flags
        for key, value in ((drive.quantity, segment.corrected), (SURFACE.key, segment.surface))
        if value is not None
    ]


def _off_sites(drive: Drive, legs: list[Leg]) -> list[Notice]:
    count = len(drive.segment_rows)
    off_count = count - sum(len(leg.segments) for leg in legs if leg.site)
    if not drive.has_track or off_count < count / 10:
        return []
    message = (
        f"{off_count:,} of {count:,} segments are on none of the project's sites. They are on the "
        "drive's own map, and have no chainage."
    )
    return [Notice("off_sites", message)]


def follow_new_sites(project_id: int, test_ids: Collection[int]) -> list[Test]:
    """A drive that came before its road is analysed again, once there is a site under it."""
    unplaced = Drive.objects.filter(
        submission__project=project_id,
        has_track=True,
        submission__tests__key="whole",
        submission__tests__analysis__state=Analysis.State.CURRENT,
    )
    waiting = unplaced.exclude(submission__job__state__in=Job.ACTIVE_STATES)
    for drive in waiting.select_related("submission").defer("segment_rows"):
        sites = list(Site.objects.filter(project=project_id))
        if (site_ids := sorted(site.pk for site in sites)) != drive.site_ids:
            Drive.objects.filter(pk=drive.pk).update(site_ids=site_ids)
            if legs_on_sites(drive.segments, sites):
                queue_job(drive.submission, "analyse", drive.submission.created_by)
    return []


def _own_settings(submission: Submission) -> dict[str, Any]:
    return {"rig": identity} if (identity := rig_identity(submission)) else {}


DRIVE = Method(
    spec=replace(SPEC, quantities=(*SPEC.quantities, SURFACE)),
    store=store_drive,
    project_settings=_own_settings,
    rig_settings=RIG_SETTINGS,
    evidence_template="drives/evidence.html",
    summary_template="drives/summary.html",
    apply_validation=apply_validation,
    is_slow=True,
    keeps_pictures=True,
)
