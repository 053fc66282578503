"""Jobs that failed lately. Being an administrator opens no project, so its words are left out."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, ExpressionWrapper, OuterRef, Q, QuerySet
from django.db.models.fields import BooleanField
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.jobs.outcomes import FAULT_CODES
from roadqa.jobs.queue import retry
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Submission
from roadqa.web.logs import audit
from roadqa.workspace.gis.postgis.asking import DRAW_JOB
from roadqa.workspace.roads.changes import FOLLOW_JOB
from workers.refusals import Refusal

LISTED_FOR = timedelta(days=7)
MOST_FAULTS, MOST_REFUSALS = 50, 10
CAUSES = {
    "internal_error": "RoadQA met a fault of its own. The log has it under this job's number.",
    "out_of_memory": "The worker ran out of memory. Give its machine more.",
    "too_slow": "It was stopped at its queue's time limit. The machine may be overloaded.",
    "unavailable": "A service that it needs was away for over an hour.",
    "worker_lost": "Its worker ended on every attempt, most likely for lack of memory.",
}
NOT_YOURS_TO_REPEAT = (
    "Only someone in its project can run this job again. From here you can repeat only what failed "
    "through a fault of the system, and would replace no result."
)
IS_FAULT = Q(problem__code__in=FAULT_CODES)
# A file's first analysis, or work that only brings copies up to date.
REPLACES_NOTHING = Q(kind__in=(DRAW_JOB, FOLLOW_JOB)) | Exists(
    Submission.objects.filter(job=OuterRef("pk"), result__isnull=True)
)


@dataclass(frozen=True)
class FailedJob:
    id: int
    kind: str
    queue: str
    organisation: str
    failed_at: datetime
    code: str
    cause: str
    can_run_again: bool
    # These three only for a project that is open to whoever asks.
    project_id: int | None = None
    project: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class FailureCounts:
    faults_last_day: int
    faults_last_week: int
    refusals_last_week: int


def failure_counts() -> FailureCounts:
    in_a_day = Q(finished_at__gt=timezone.now() - timedelta(days=1))
    found = _failed().aggregate(
        day=Count("pk", filter=IS_FAULT & in_a_day),
        week=Count("pk", filter=IS_FAULT),
        all=Count("pk"),
    )
    return FailureCounts(found["day"], found["week"], found["all"] - found["week"])


def faults(user: User) -> list[FailedJob]:
    return _listed(_failed().filter(IS_FAULT), user, MOST_FAULTS)


def refusals(user: User) -> list[FailedJob]:
    return _listed(_failed().exclude(IS_FAULT), user, MOST_REFUSALS)


@transaction.atomic
def run_again(job: Job) -> None:
    """A second click changes nothing."""
    lock_project(job.project_id)
    job.refresh_from_db()
    if job.is_active:
        return
    if not Job.objects.filter(IS_FAULT, REPLACES_NOTHING, pk=job.pk).exists() or not retry(job):
        raise Refusal("not_repeatable", NOT_YOURS_TO_REPEAT)
    audit("job_run_again", job_id=job.pk)


def _failed() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.FAILED, finished_at__gt=timezone.now() - LISTED_FOR)


def _listed(jobs: QuerySet[Job], user: User, most: int) -> list[FailedJob]:
    marked = jobs.annotate(
        is_open=Exists(Project.objects.visible(user).filter(pk=OuterRef("project"))),
        replaces_nothing=ExpressionWrapper(REPLACES_NOTHING, BooleanField()),
    )
    newest = marked.select_related("project__organisation").order_by("-finished_at", "-pk")
    return [_described(job) for job in newest.defer("payload")[:most]]


def _described(job: Any) -> FailedJob:
    problem = job.problem or {}
    code = problem.get("code", "")
    own = {"project_id": job.project_id, "project": job.project.name, "label": job.label}
    # A refusal names the file, and may quote it.
    told = problem.get("message", "") if job.is_open else code.replace("_", " ").capitalize()
    return FailedJob(
        id=job.pk,
        kind=job.kind,
        queue=job.queue,
        organisation=job.project.organisation.name,
        failed_at=job.finished_at,
        code=code,
        cause=CAUSES.get(code, told),
        can_run_again=code in FAULT_CODES and job.replaces_nothing,
        **(own if job.is_open else {}),
    )
