"""Asking for a project to be drawn again."""

from functools import partial

from django.db import connection, transaction

from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.models import Project
from roadqa.workspace.gis.models import Login

DRAW_JOB = "draw_gis"


def served_projects() -> set[int]:
    logins = Login.objects.select_related("user")
    return {pk for it in logins for pk in it.visible_projects().values_list("pk", flat=True)}


def follow_change(project_id: int) -> None:
    # After the commit, or a job that waits now could start too early to see the change.
    if connection.vendor == "postgresql":
        transaction.on_commit(partial(_ask_if_served, project_id), robust=True)


def _ask_if_served(project_id: int) -> None:
    logins = Login.objects.select_related("user")
    if any(login.visible_projects().filter(pk=project_id).exists() for login in logins):
        ask_to_draw(Project.objects.get(pk=project_id))


def ask_to_draw(project: Project, queue: str = Job.Queue.QUICK) -> None:
    if not project.jobs.filter(kind=DRAW_JOB, queue=queue, state=Job.State.QUEUED).exists():
        enqueue(DRAW_JOB, project, {}, label="Drawing the layers for GIS logins", queue=queue)
