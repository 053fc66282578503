"""Laser profiles and scans: each file is one test."""

from pathlib import PurePath

from roadqa.results.details import Details
from roadqa.results.findings import Analysed, Finding, Value
from roadqa.results.models import Submission, Test
from roadqa.results.recording import record_submission
from roadqa.results.registry import Method
from roadqa.specimens.defaults import project_defaults
from workers.contract import Notice, Row
from workers.texture.profile.spec import SPEC as PROFILE_SPEC
from workers.texture.scan.spec import SPEC as SCAN_SPEC


def store_profile(submission: Submission, analysed: Analysed) -> list[Notice]:
    lengths = [row for row in analysed.outcome.rows if row["mpd_mm"] is not None]
    measurements = [value for row in lengths for value in _depths(row)]
    return _store(submission, analysed, Test.Shape.RUN, measurements)


def store_scan(submission: Submission, analysed: Analysed) -> list[Notice]:
    values = analysed.outcome.values
    keys = [quantity.key for quantity in analysed.spec.quantities if quantity.key in values]
    return _store(submission, analysed, Test.Shape.POINT, [Value(key, values[key]) for key in keys])


def _depths(row: Row) -> tuple[Value, Value]:
    place = (row["from_m"], row["to_m"], row.get("wheel_path") or "")
    return (
        Value("mpd_mm", row["mpd_mm"], row["uncertainty_mm"], *place),
        # The conversion's own error, which no file gives, is far larger than the laser's.
        Value("mtd_mm", row["mtd_mm"], None, *place),
    )


def _store(
    submission: Submission, analysed: Analysed, shape: Test.Shape, measurements: list[Value]
) -> list[Notice]:
    finding = Finding(
        key=analysed.spec.name,
        name=PurePath(submission.name).stem,
        shape=shape,
        details=Details(**submission.details).over(_stated_in_file(submission)),
        values=analysed.outcome.values,
        measurements=measurements,
        warnings=analysed.outcome.warnings,
    )
    return record_submission(submission, analysed, [finding])


def _stated_in_file(submission: Submission) -> Details:
    facts = submission.facts
    return Details.among(
        facts | {"site": facts.get("road"), "station_m": facts.get("start_station_m")}
    )


PROFILE = Method(
    spec=PROFILE_SPEC,
    store=store_profile,
    project_settings=lambda submission: project_defaults(submission.project, PROFILE_SPEC),
    evidence_template="specimens/evidence/profile.html",
)
SCAN = Method(
    spec=SCAN_SPEC,
    store=store_scan,
    project_settings=lambda submission: project_defaults(submission.project, SCAN_SPEC),
    rig_settings=("spacing_mm", "row_spacing_mm", "unit"),
    evidence_template="specimens/evidence/scan.html",
)
