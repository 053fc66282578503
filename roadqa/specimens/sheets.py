"""Sheets of readings, where each row is a test, and survey tables, where each lane's pass is."""

from collections import defaultdict
from pathlib import PurePath
from statistics import fmean
from typing import Any

from roadqa.projects.models import Project
from roadqa.results.details import Details
from roadqa.results.findings import Analysed, Finding, Value
from roadqa.results.models import Submission, Test
from roadqa.results.recording import record_submission
from roadqa.results.registry import Method
from roadqa.specimens.defaults import project_defaults
from roadqa.specimens.mappings import (
    layout_answers,
    own_quantities,
    remember_mapping,
    require_mapping,
)
from roadqa.specimens.resending import count_rows_once
from workers.contract import Notice, Row
from workers.refusals import CannotAnalyse
from workers.texture.readings.columns import RESULT_ROLES
from workers.texture.readings.spec import SPEC, idle_settings

MAX_TESTS = 50_000
FIELD_TEST_QUANTITIES = {"mtd_mm", "bpn", "bpn20"}
# Rows of a survey table that agree in these are one test.
PASS_FIELDS = (
    *("site", "lane", "wheel_path", "direction", "date"),
    *("mix", "layer", "laid_on", "operator", "instrument", "purpose"),
)


def sheet_settings(submission: Submission) -> dict[str, Any]:
    project = submission.project
    return project_defaults(project, SPEC) | {
        "mapping": require_mapping(submission),
        "quantities": own_quantities(project),
        "default_chainage_unit": _chainage_unit(project),
    }


def store_sheet(submission: Submission, analysed: Analysed) -> list[Notice]:
    keys = [*RESULT_ROLES, *(each["key"] for each in analysed.settings["quantities"])]
    spots, passes = [], defaultdict(list)
    for row in analysed.outcome.rows:
        if _is_surveyed(row):
            passes[tuple(map(row.get, PASS_FIELDS))].append(row)
        elif any(row.get(key) is not None for key in keys):
            spots.append(row)
    _refuse_too_many(submission, len(spots) + len(passes))
    findings = [
        *(_spot_test(submission, row, keys) for row in spots),
        *(_survey_pass(submission, shared, rows, keys) for shared, rows in passes.items()),
    ]
    _tell_keys_apart(findings)
    sender_said = Details(**submission.details)
    for finding in findings:
        finding.details = finding.details.over(sender_said)
    remember_mapping(submission)
    is_new = not submission.tests.exists()
    notices = record_submission(submission, analysed, findings)
    return notices + count_rows_once(submission) if is_new else notices


def _chainage_unit(project: Project) -> str:
    if project.units == Project.Units.METRIC:
        return "m"
    feet = set(project.sites.values_list("foot", flat=True))
    return feet.pop() if len(feet) == 1 else "ft"


def _is_surveyed(row: Row) -> bool:
    """A vehicle's value at a chainage, as against a test that someone knelt down to make."""
    if row.get("from_station_m") is not None:
        return True
    is_field_test = row.get("point") or any(key in row for key in FIELD_TEST_QUANTITIES)
    return row.get("station_m") is not None and not is_field_test and "offset_m" not in row


def _spot_test(submission: Submission, row: Row, keys: list[str]) -> Finding:
    values = {key: row[key] for key in keys if row.get(key) is not None}
    return Finding(
        key=f"{row.get('sheet') or ''}!{row['row']}",
        name=row.get("point") or f"{PurePath(submission.name).stem}, row {row['row']}",
        shape=Test.Shape.POINT,
        details=Details.among(row),
        values=values,
        measurements=[Value(key, value) for key, value in values.items()],
        raw={"row": row["row"], "sheet": row.get("sheet"), **(row.get("raw") or {})},
        warnings=[Notice(**warning) for warning in row.get("warnings", ())],
    )


def _survey_pass(
    submission: Submission, shared: tuple[Any, ...], rows: list[Row], keys: list[str]
) -> Finding:
    details = Details.among(dict(zip(PASS_FIELDS, shared, strict=True)))
    ends_m = [
        (row.get("from_station_m", row.get("station_m")), row.get("to_station_m")) for row in rows
    ]
    by_key = {
        key: [
            Value(key, row[key], None, from_m, from_m if to_m is None else to_m)
            for row, (from_m, to_m) in zip(rows, ends_m, strict=True)
            if row.get(key) is not None
        ]
        for key in keys
    }
    path = f"{details.wheel_path} path" if details.wheel_path else ""
    return Finding(
        key=repr(shared),
        name=", ".join(filter(None, (PurePath(submission.name).stem, details.lane, path))),
        shape=Test.Shape.SECTIONS,
        details=details,
        values={key: _mean(values) for key, values in by_key.items() if values},
        measurements=[value for values in by_key.values() for value in values],
        raw={"sections": len(set(ends_m))},
    )


def _mean(values: list[Value]) -> float:
    """By length, so that a short last section does not count as a whole one."""
    lengths_m = [abs((value.to_m or 0) - (value.from_m or 0)) for value in values]
    return fmean([value.value for value in values], lengths_m if all(lengths_m) else None)


def _tell_keys_apart(findings: list[Finding]) -> None:
    """One row gives several tests where it has a column for each wheel path."""
    seen: dict[str, int] = defaultdict(int)
    for finding in findings:
        seen[finding.key] += 1
        finding.key = f"{finding.key}#{seen[finding.key]}"


def _refuse_too_many(submission: Submission, count: int) -> None:
    if count > MAX_TESTS:
        raise CannotAnalyse(
            "too_many_tests",
            f"{submission.name} holds {count:,} separate tests, and the limit is {MAX_TESTS:,}. "
            "Split it or, if it is a survey, map its from and to columns.",
        )


READINGS = Method(
    spec=SPEC,
    store=store_sheet,
    project_settings=sheet_settings,
    earlier_answers=layout_answers,
    idle_settings=idle_settings,
    evidence_template="specimens/evidence/readings.html",
)
