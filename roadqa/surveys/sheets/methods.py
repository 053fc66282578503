"""Paving records and plans as kinds of file that a project takes."""

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.notices.sending import managers_of, notify
from roadqa.projects.access import Access
from roadqa.projects.models import Project, Site
from roadqa.results.findings import Analysed
from roadqa.results.models import Submission
from roadqa.results.registry import Method
from roadqa.results.submitting import submit
from roadqa.surveys.changes import today
from roadqa.surveys.sheets.importing import ROLES, import_sheet, keep_rows
from roadqa.uploads.store import store_upload
from workers.contract import Notice
from workers.layers.progress.sheets import spec
from workers.refusals import Refusal

WAITS = Notice("waits_for_manager", "Only a manager may change the plan. The file waits for one.")


def waiting_sheets(project: Project, method: str) -> QuerySet[Submission]:
    return project.submissions.filter(method=method, sheet__outcome="")


def submit_pasted(
    project: Project, user: User, method: str, text: str, site: Site | None = None
) -> Submission:
    """Pasted rows are kept and read like any file."""
    name = f"Pasted {method} rows, {timezone.localtime():%Y-%m-%d %H.%M}.tsv"
    upload, _ = store_upload(project, name, text.encode(), user)
    details = {"site": site.name} if site else {}
    return submit(project, user, [(upload, name)], method=method, details=details)[0]


def _store(submission: Submission, analysed: Analysed) -> list[Notice]:
    """A person sees the rows before they count. A program's are imported if all are sound."""
    sheet = keep_rows(submission, analysed.outcome.rows)
    user = submission.job.created_by if submission.job else None
    if user is None or not Access(user, submission.project).has(ROLES[submission.method]):
        _ask_managers(submission)
        return [WAITS] if submission.accept_proposals else []
    if not submission.accept_proposals:
        return []
    project = submission.project
    revises = project.plan_revisions.exists()
    try:
        import_sheet(sheet, user, revise_on=today(project) if revises else None)
    except ValidationError as error:
        raise Refusal("cannot_import", " ".join(error.messages)) from error
    return [Notice("imported", sheet.outcome)] if "already" in sheet.outcome else []


def _ask_managers(submission: Submission) -> None:
    project = submission.project
    text = f"{submission} waits for a manager to check and import it."
    path = reverse("sheet-import", args=[project.pk, submission.pk])
    notify(project, managers_of(project), text, path, key=f"sheet {submission.pk}")


PAVING, PLAN = (
    Method(
        each,
        _store,
        project_settings=lambda submission: {"units": submission.project.units},
        summary_template="progress/sheet_summary.html",
        left_nothing=lambda submission: submission.sheet.imported_at is None,
    )
    for each in (spec.PAVING, spec.PLAN)
)
