"""Ids that stand where no foreign key shows them. Each function changes one row in place."""

from collections.abc import Callable
from typing import Any

from roadqa.drives.models import SurfaceClass
from roadqa.drives.surfaces import SURFACE, UNKNOWN_ID
from roadqa.jobs.models import Job
from roadqa.projects.models import Mix, Site
from roadqa.results.models import Measurement, Submission, Test
from roadqa.workspace.handover.numbering import Numbering

Row = dict[str, Any]


def _job(row: Row, numbering: Numbering) -> None:
    """Only a submission's last job comes along, to show how it ended."""
    row["kind"] = "inspect" if row["kind"] == "inspect" else "analyse"
    row["payload"] = {"submission": numbering.of(Submission)[row["payload"]["submission"]]}
    row["worker"], row["lease_until"] = "", None
    if row["state"] in Job.ACTIVE_STATES:
        row["state"] = Job.State.CANCELLED.value


def _validation(row: Row, numbering: Numbering) -> None:
    tests = numbering.of(Test)
    for name in ("test_ids", "reference_test_ids"):
        row[name] = [tests[old] for old in row[name] if old in tests]


def _decision(row: Row, numbering: Numbering) -> None:
    tests, measurements = numbering.of(Test), numbering.of(Measurement)
    for limit in row["limits"]:
        limit["measurement_ids"] = [measurements[old] for old in limit["measurement_ids"]]
        if "test_id" in limit["columns"]:
            limit["columns"]["test_id"] = [tests[old] for old in limit["columns"]["test_id"]]
        for use in limit["uses"]:
            use["test_id"] = tests[use["test_id"]]


def _test(row: Row, numbering: Numbering) -> None:
    """A mix counts as inherited only while this note has its id."""
    inherited = row.get("inherited", {})
    if row["mix_id"] and inherited.get("mix_id") == str(row["mix_id"]):
        inherited["mix_id"] = str(numbering.of(Mix)[row["mix_id"]])


def _surface(old: int, numbering: Numbering) -> int:
    return numbering.of(SurfaceClass).get(old, UNKNOWN_ID)


def _measurement(row: Row, numbering: Numbering) -> None:
    if row["quantity"] == SURFACE.key:
        row["value"] = _surface(row["value"], numbering)


def _drive(row: Row, numbering: Numbering) -> None:
    sites = numbering.of(Site)
    row["site_ids"] = [sites[old] for old in row["site_ids"] if old in sites]
    for segment in row["segment_rows"]:
        if segment.get("surface") is not None:
            segment["surface"] = _surface(segment["surface"], numbering)


RELINKERS: dict[str, Callable[[Row, Numbering], None]] = {
    "acceptance.Decision": _decision,
    "drives.Drive": _drive,
    "jobs.Job": _job,
    "results.Measurement": _measurement,
    "results.Test": _test,
    "training.Validation": _validation,
}
