"""What must be true afterwards. Each function yields the faults that it finds."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.fleet.files import Case
from benchmarks.fleet.installation import Installation
from benchmarks.fleet.people import Api, Viewer

SUCCESSES = """
SELECT (data->>'id')::int, count(*) FROM jobs_event
WHERE topic = 'job' AND data->>'state' = 'succeeded' GROUP BY 1
"""
ANALYSES = """
SELECT t.submission_id, count(a.id), json_agg(a.values) -> 0 FROM results_test t
LEFT JOIN results_analysis a ON a.test_id = t.id GROUP BY t.id
"""
MEASUREMENTS = """
SELECT t.submission_id, m.quantity, m.value FROM results_measurement m
JOIN results_test t ON t.id = m.test_id
"""


def of_jobs(servers: Installation, submissions: set[int], reports: int) -> Iterator[str]:
    """A success is published in the transaction that stores it, so the events count them."""
    successes = dict(servers.rows(SUCCESSES))
    jobs = servers.rows("SELECT id, kind, payload, state, problem FROM jobs_job")
    for job, kind, _, state, problem in jobs:
        if state != "succeeded" or successes.get(job) != 1:
            yield f"Job {job} ({kind}) is {state}, {successes.get(job, 0)} successes: {problem}"
    found = Counter((kind, payload.get("submission")) for _, kind, payload, _, _ in jobs)
    wanted = Counter((kind, each) for kind in ("inspect", "analyse") for each in submissions)
    wanted["report-draft", None] = reports
    if found != wanted:
        yield f"Jobs too many: {dict(found - wanted)}. Jobs missing: {dict(wanted - found)}."


def of_results(servers: Installation, cases: dict[int, Case]) -> Iterator[str]:
    analyses, values = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for submission, count, headline in servers.rows(ANALYSES):
        analyses[submission].append(count)
        if (case := cases.get(submission)) and not case.is_measured:
            values[submission][case.quantity].append((headline or {}).get(case.quantity, np.nan))
    for submission, quantity, value in servers.rows(MEASUREMENTS):
        values[submission][quantity].append(value)
    shapes = {}
    for submission, case in cases.items():
        name, found = f"Submission {submission} ({case.method})", values[submission]
        if analyses[submission] != [1] * case.tests:
            yield f"{name} has tests with {analyses[submission]} analyses."
        if not _agree(found[case.quantity], case):
            yield f"{name} has {dict(found)}, not {case.quantity} = {case.values}."
        shape = {quantity: len(each) for quantity, each in found.items()}
        if shapes.setdefault(case.method, shape) != shape:
            yield f"{name} has {shape} measurements, and another {shapes[case.method]}."


def _agree(found: list[float], case: Case) -> bool:
    is_as_many = len(found) == len(case.values)
    return is_as_many and np.allclose(sorted(found), sorted(case.values), rtol=case.tolerance)


def of_reports(servers: Installation, api: Api, reports: set[int]) -> Iterator[str]:
    stored = servers.rows("SELECT id, project_id, sha256 FROM acceptance_report")
    if {report for report, _, _ in stored} != reports:
        yield f"{len(stored)} reports are stored, and {len(reports)} were asked for."
    for report, project, sha256 in stored:
        pdf = api.request(project, "GET", f"reports/{report}/pdf/").content if sha256 else b""
        if not pdf.startswith(b"%PDF") or hashlib.sha256(pdf).hexdigest() != sha256:
            yield f"Report {report} has no whole PDF."


def of_viewers(servers: Installation, viewers: list[Viewer]) -> Iterator[str]:
    for viewer in viewers:
        jobs = servers.rows("SELECT id, 1 FROM jobs_job WHERE project_id = %s", viewer.project)
        if viewer.successes != (wanted := Counter(dict(jobs))):
            missed, doubled = list(wanted - viewer.successes), list(viewer.successes - wanted)
            yield f"A page missed the successes of jobs {missed}, and heard twice of {doubled}."


def of_answers(api: Api) -> Iterator[str]:
    for status, count in api.answers.items():
        if isinstance(status, int) and status >= 500 and status != 503:
            yield f"{count} requests were answered with {status}."
