"""The two jobs of a submission: see what it is, then analyse it. Only workers import this."""

from dataclasses import asdict

from roadqa.jobs.context import JobContext
from roadqa.results.artefacts import keep_artefacts
from roadqa.results.findings import Analysed
from roadqa.results.models import Submission
from roadqa.results.registry import METHODS
from roadqa.results.submitting import queue_job
from workers.contract import Inspection, refuse_empty
from workers.methods import recognise

# The rest of the bar is for storing the result.
ANALYSIS_SHARE = 0.95


def inspect(context: JobContext) -> None:
    submission = _submission_of(context)
    inspection = _look_at(submission)
    with context.commit():
        submission.refresh_from_db()
        submission.method, submission.inspection = inspection.method, asdict(inspection)
        queue_job(submission, "analyse", context.job.created_by)


def analyse(context: JobContext) -> None:
    submission = _submission_of(context)
    method = METHODS[submission.method]
    given = method.project_settings(submission) | submission.settings
    outcome = method.spec.run(
        submission.input_files(), given, lambda share: context.progress(share * ANALYSIS_SHARE)
    )
    analysed = Analysed(
        spec=method.spec,
        outcome=outcome,
        settings=method.spec.parse_settings(given).model_dump(mode="json", exclude_none=True),
        input_hashes=list(submission.files.values_list("upload__sha256", flat=True)),
        artefacts=keep_artefacts(submission.project_id, outcome),
    )
    with context.commit():
        notices = method.store(submission, analysed)
        submission.result = {
            "values": outcome.values,
            "bases": {name: outcome.basis_of(name) for name in outcome.values},
            "notes": outcome.notes,
            "inferred": outcome.inferred,
            "warnings": [asdict(notice) for notice in (*outcome.warnings, *notices)],
            "artefacts": analysed.artefacts,
        }
        submission.save(update_fields=["result"])


def _submission_of(context: JobContext) -> Submission:
    submissions = Submission.objects.select_related("project", "created_by", "job")
    return submissions.get(pk=context.job.payload["submission"])


def _look_at(submission: Submission) -> Inspection:
    files = submission.input_files()
    if not submission.method:
        return recognise(files)
    refuse_empty(files)
    spec = METHODS[submission.method].spec
    # Where the sender named the method, its reader can best say what the file lacks.
    return spec.recognise(files) or Inspection(spec.name, spec.label, confidence=0)
