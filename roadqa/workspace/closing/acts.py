"""Evidence is never deleted: a project that holds any can only be archived."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from roadqa.jobs.events import publish
from roadqa.jobs.models import Job
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Role
from roadqa.results.history.acts import record_act
from roadqa.uploads.models import project_folder
from roadqa.uploads.removals import remove_folders
from roadqa.uploads.streams.models import Stream
from workers.refusals import Refusal


@transaction.atomic
def archive_project(access: Access) -> None:
    access.require(Role.MANAGER)
    project = _locked(access)
    _refuse_busy(project)
    if not project.archived_at:
        project.archived_at = timezone.now()
        project.save(update_fields=["archived_at"])
        record_act(project, access.user, "project archived", f"Archived {project}.")


@transaction.atomic
def restore_project(access: Access) -> None:
    if not access.is_manager:
        raise PermissionDenied(f"Only a manager of {access.project} can restore it.")
    project = _locked(access)
    if project.archived_at:
        project.archived_at = None
        project.save(update_fields=["archived_at"])
        record_act(project, access.user, "project restored", f"Restored {project}.")


@transaction.atomic
def delete_project(access: Access) -> None:
    access.require(Role.MANAGER)
    project = _locked(access)
    if held := evidence_in(access):
        raise Refusal("has_evidence", f"{project} holds {held}, so it stays. Archive it instead.")
    _refuse_busy(project)
    discard(project)


def discard(project: Project) -> None:
    """With all its rows and files. The caller holds its lock."""
    project_id = project.pk
    project.delete()
    publish(project_id, "results", tests=[])
    remove_folders([project_folder(project_id)])


def evidence_in(access: Access) -> str:
    """The first kind found, in words. What is retracted or withdrawn is evidence too."""
    project = access.project
    kinds: dict[str, Any] = {
        "tests": project.tests,
        "paving records": project.paving_records,
        "reports": project.reports,
        "photos": project.photos,
        "trays": project.trays,
        "streams from rigs": project.streams,
        "files that other people sent": project.uploads.exclude(uploaded_by=access.user),
    }
    return next((words for words, rows in kinds.items() if rows.exists()), "")


def _locked(access: Access) -> Project:
    lock_project(access.project.pk)
    access.project.refresh_from_db()
    return access.project


def _refuse_busy(project: Project) -> None:
    if project.jobs.filter(state__in=Job.ACTIVE_STATES).exists():
        raise Refusal("project_busy", f"{project} is still working on files. Wait until it ends.")
    if project.streams.exclude(state=Stream.State.CLOSED).exists():
        raise Refusal("project_busy", f"A rig is streaming to {project}. Close it under Live.")
