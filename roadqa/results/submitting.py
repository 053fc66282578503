"""Handing uploads over for analysis. Pages, the API and the sample project all come here."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from roadqa.accounts.models import User
from roadqa.jobs.events import publish
from roadqa.jobs.models import Job
from roadqa.jobs.queue import cancel, enqueue, retry
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.details import SentDetails
from roadqa.results.models import Submission, SubmissionFile
from roadqa.results.registry import METHODS
from roadqa.results.rigs.choosing import rig_settings
from roadqa.uploads.models import Upload
from workers.refusals import NeedsAnswer, Refusal

# Files up to this size take about a second. Larger ones must not hold the quick queue up.
QUICK_BYTES = 4_000_000
MOST_WAITING_QUICKLY = 4
MOST_FILES = 12


@transaction.atomic
def submit(
    project: Project,
    user: User,
    files: Sequence[tuple[Upload, str]],
    *,
    method: str = "",
    settings: Mapping[str, Any] | None = None,
    details: Mapping[str, Any] | None = None,
    accept_proposals: bool = False,
) -> tuple[Submission, bool]:
    """`files` pairs each upload with its name. The flag is False for files sent before.

    Those are analysed again only if they gave no result, or come with something new.
    """
    lock_project(project.pk)
    submission, is_new = Submission.objects.get_or_create(
        project=project,
        fingerprint=fingerprint_of(upload.sha256 for upload, _ in files),
        defaults={"name": files[0][1], "created_by": user},
    )
    if submission.result is None:
        # A refused file often comes back under a better name, which may be what it lacked.
        _name_files(submission, files)
    submission.accept_proposals = accept_proposals
    is_changed = _amend(submission, method, settings or {}, details or {})
    if is_changed or submission.job is None or submission.job.can_retry or _is_void(submission):
        _start(submission, user)
    return submission, is_new


def fingerprint_of(hashes: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest()


@transaction.atomic
def resubmit(
    submission: Submission,
    user: User,
    *,
    method: str = "",
    settings: Mapping[str, Any] | None = None,
    details: Mapping[str, Any] | None = None,
) -> None:
    """Answers a question, or reruns. A setting given as None goes back to its default."""
    lock_project(submission.project_id)
    submission.refresh_from_db()
    _amend(submission, method, settings or {}, details or {})
    _start(submission, user)


@transaction.atomic
def add_file(submission: Submission, upload: Upload, user: User) -> None:
    """A file, such as a track, that did not come with the rest. All are analysed again."""
    lock_project(submission.project_id)
    hashes = list(submission.files.values_list("upload__sha256", flat=True))
    if upload.sha256 in hashes or len(hashes) >= MOST_FILES:
        raise Refusal("has_file", f"{submission} has that file already, or has too many.")
    fingerprint = fingerprint_of([*hashes, upload.sha256])
    if other := submission.project.submissions.filter(fingerprint=fingerprint).first():
        raise Refusal("sent_before", f"These files were already sent together, as {other}.")
    submission.files.create(upload=upload, name=upload.name)
    Submission.objects.filter(pk=submission.pk).update(fingerprint=fingerprint)
    resubmit(submission, user)


@transaction.atomic
def cancel_submission(submission: Submission) -> None:
    job = _latest_job(submission)
    if not cancel(job) and job.state != Job.State.CANCELLED:
        raise Refusal("job_ended", f"The analysis of {submission} has already ended.")


@transaction.atomic
def retry_submission(submission: Submission) -> None:
    job = _latest_job(submission)
    if not retry(job) and not job.is_active:
        raise Refusal("job_succeeded", f"{submission} has its result, so it needs no retry.")


def standing_settings(submission: Submission) -> dict[str, Any]:
    """What its project and its rig give this submission, as far as is known before any answer."""
    try:
        return METHODS[submission.method].project_settings(submission) | rig_settings(submission)
    except NeedsAnswer:
        return rig_settings(submission)


def _latest_job(submission: Submission) -> Job:
    """Under the lock, since an inspection hands over to a new job as it ends."""
    lock_project(submission.project_id)
    return Job.objects.get(submissions=submission)


def queue_job(
    submission: Submission, kind: str, user: User | None, *, in_bulk: bool = False
) -> None:
    # Inspecting reads only the head of a file.
    is_quick = kind == "inspect" or (not in_bulk and _is_quick(submission))
    if submission.method and METHODS[submission.method].is_slow:
        is_quick = False
    submission.job = enqueue(
        kind,
        submission.project,
        {"submission": submission.pk},
        label=submission.name,
        queue=Job.Queue.QUICK if is_quick else Job.Queue.BATCH,
        user=user,
    )
    submission.save()
    publish(submission.project_id, "submission", id=submission.pk, job=submission.job.pk)


def _is_quick(submission: Submission) -> bool:
    """A drop of many small files is a long job too."""
    size = sum(submission.files.values_list("upload__size", flat=True))
    waiting = submission.project.jobs.filter(
        state=Job.State.QUEUED, queue=Job.Queue.QUICK, kind="analyse"
    )
    return size <= QUICK_BYTES and waiting.count() < MOST_WAITING_QUICKLY


def _is_void(submission: Submission) -> bool:
    has_ended = submission.job is not None and submission.job.state == Job.State.SUCCEEDED
    return has_ended and METHODS[submission.method].left_nothing(submission)


def _name_files(submission: Submission, files: Sequence[tuple[Upload, str]]) -> None:
    submission.name = files[0][1]
    submission.files.all().delete()
    SubmissionFile.objects.bulk_create(
        SubmissionFile(submission=submission, upload=upload, name=name) for upload, name in files
    )


def _amend(
    submission: Submission, method: str, settings: Mapping[str, Any], details: Mapping[str, Any]
) -> bool:
    before = (submission.method, submission.settings, submission.details)
    if method and method not in METHODS:
        raise Refusal("unknown_method", f"{method} is no method. Use one of {', '.join(METHODS)}.")
    if method and method != submission.method:
        submission.method, submission.settings, submission.inspection = method, {}, None
        submission.rig = None
    _forget_refused(submission)
    merged = {**submission.settings, **settings}
    submission.settings = {name: value for name, value in merged.items() if value is not None}
    said = {**submission.details, **details}
    submission.details = checked_details({name: it for name, it in said.items() if it is not None})
    if submission.method and submission.settings:
        given = standing_settings(submission) | submission.settings
        METHODS[submission.method].spec.parse_settings(given)
    return before != (submission.method, submission.settings, submission.details)


def _forget_refused(submission: Submission) -> None:
    """What could only be checked during the analysis must not spoil every later attempt."""
    if submission.problem.get("code") == "bad_setting":
        submission.settings = {}
    if submission.problem.get("code") == "bad_detail":
        submission.details = {n: it for n, it in submission.details.items() if n != "station"}


def checked_details(details: dict[str, Any]) -> dict[str, Any]:
    try:
        return SentDetails.model_validate(details).model_dump(mode="json", exclude_defaults=True)
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        known = ", ".join(SentDetails.model_fields)
        raise Refusal("bad_detail", f"{faults}. The details are: {known}.") from error


def _start(submission: Submission, user: User) -> None:
    if submission.job:
        cancel(submission.job)
    queue_job(submission, "analyse" if submission.inspection else "inspect", user)
