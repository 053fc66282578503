"""The two jobs of a submission: see what it is, then analyse it. Only workers import this."""

from dataclasses import asdict
from typing import Any

from roadqa.jobs.context import JobContext
from roadqa.results.artefacts import keep_artefacts
from roadqa.results.findings import Analysed
from roadqa.results.models import Submission
from roadqa.results.registry import METHODS, quantities_of
from roadqa.results.rigs.choosing import rig_for_new, rig_settings
from roadqa.results.submitting import queue_job
from roadqa.training.using import deny_validated, model_to_use
from roadqa.ui.settings_form import choice_label
from workers.contract import Inspection, Notice, Outcome, Progress, refuse_empty, stage
from workers.learning.model import Model
from workers.methods import recognise
from workers.refusals import NeedsAnswer

# The rest of the bar is for storing the result.
ANALYSIS_SHARE = 0.95


def inspect(context: JobContext) -> None:
    submission = _submission_of(context)
    inspection = _look_at(submission)
    with context.commit():
        submission.refresh_from_db()
        submission.method, submission.inspection = inspection.method, asdict(inspection)
        submission.rig = submission.rig or rig_for_new(submission)
        queue_job(submission, "analyse", context.job.created_by)


def analyse(context: JobContext) -> None:
    submission = _submission_of(context)
    method = METHODS[submission.method]
    given = method.project_settings(submission) | rig_settings(submission) | submission.settings
    method.prepare(submission)
    used = model_to_use(submission.project.organisation, method.spec, given)
    outcome, given = _run(submission, given, stage(context.progress, 0, ANALYSIS_SHARE), used.model)
    deny_validated(outcome)
    outcome.warnings.extend(used.warnings)
    if used.validation:
        method.apply_validation(submission, outcome, used.validation)
    ranges = _ranges(submission, outcome)
    analysed = Analysed(
        spec=method.spec,
        outcome=outcome,
        settings=method.spec.parse_settings(given).model_dump(mode="json", exclude_none=True),
        input_hashes=list(submission.files.values_list("upload__sha256", flat=True)),
        artefacts=keep_artefacts(submission.project_id, outcome, method.keeps_pictures),
        model_hash=used.model.sha256 if used.model else "",
        validation=used.validation,
    )
    analysed.prepared = method.before_storing(submission, analysed)
    with context.commit():
        submission.result = {
            "values": outcome.values,
            "ranges": ranges,
            "bases": {name: outcome.basis_of(name) for name in (*outcome.values, *ranges)},
            "notes": outcome.notes,
            "inferred": outcome.inferred,
            "warnings": [asdict(notice) for notice in outcome.warnings],
            "artefacts": analysed.artefacts,
        }
        # It may change the result, as a method does that holds its figures back.
        notices = method.store(submission, analysed)
        submission.result["warnings"] += map(asdict, notices)
        submission.save(update_fields=["result"])


def _run(
    submission: Submission, given: dict[str, Any], progress: Progress, model: Model | None
) -> tuple[Outcome, dict[str, Any]]:
    """An earlier answer never overrides what a file says of itself, and is always shown."""
    method = METHODS[submission.method]
    files = [*submission.input_files(), *method.extra_files(submission, given)]
    try:
        return method.spec.run(files, given, progress, model), given
    except NeedsAnswer as question:
        name = question.setting
        answer = None if name in given else method.earlier_answers(submission).get(name)
        if answer is None:
            raise
    outcome, given = _run(submission, given | {name: answer}, progress, model)
    title = method.spec.settings.model_fields[name].title
    message = f"{title}: {choice_label(answer)}, as answered for an earlier file like this one."
    outcome.warnings.append(Notice("earlier_answer", message))
    return outcome, given


def _ranges(submission: Submission, outcome: Outcome) -> dict[str, dict[str, float]]:
    """Of each quantity that has a value in the rows, and none for the whole."""
    keys = [key for key in quantities_of(submission.project) if key not in outcome.values]
    held = set().union(*outcome.rows).intersection(keys)
    columns = {
        key: [value for row in outcome.rows if (value := row.get(key)) is not None]
        for key in keys
        if key in held
    }
    return {
        key: {"count": len(values), "min": min(values), "max": max(values)}
        for key, values in columns.items()
        if values
    }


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
