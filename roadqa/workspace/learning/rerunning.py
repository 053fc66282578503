"""Running a project's old uploads again, with the model in use and its standing validation."""

from django.db import transaction
from django.db.models import Q, QuerySet

from roadqa.accounts.models import User
from roadqa.jobs.context import JobContext
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Role
from roadqa.results.models import Analysis, Submission
from roadqa.results.submitting import queue_job
from roadqa.training.validations import standing_validation
from roadqa.training.versions import version_in_use

RERUN_JOB = "rerun_with_model"
# More than these must not keep somebody's fresh upload waiting.
QUICK_COUNT = 5


def outdated(project: Project, method: str) -> QuerySet[Submission]:
    """Those with a current result from another model, or under another validation."""
    version = version_in_use(project.organisation, method)
    model_hash = version.sha256 if version else ""
    validation = standing_validation(project.organisation, method, model_hash)
    current = Analysis.objects.filter(
        test__project=project, method=method, state=Analysis.State.CURRENT
    )
    old = current.exclude(Q(model_hash=model_hash) & Q(validation=validation))
    if version and version.number == 0:
        # They asked for no model, and would not get the starter on a rerun either.
        old = old.exclude(model_hash="")
    return project.submissions.filter(method=method, pk__in=old.values("test__submission"))


def awaiting_rerun(project: Project, method: str) -> QuerySet[Submission]:
    return outdated(project, method).exclude(job__state__in=Job.ACTIVE_STATES)


def is_being_queued(project: Project, method: str) -> bool:
    active = project.jobs.filter(kind=RERUN_JOB, state__in=Job.ACTIVE_STATES)
    return active.filter(payload__method=method).exists()


@transaction.atomic
def rerun(access: Access, method: str) -> int:
    """Gives the number of uploads. Each new result supersedes the old, which is kept."""
    access.require(Role.MANAGER)
    project = access.project
    lock_project(project.pk)
    waiting = awaiting_rerun(project, method)
    count = waiting.count()
    if count <= QUICK_COUNT:
        for submission in waiting:
            queue_job(submission, "analyse", access.user)
    elif not is_being_queued(project, method):
        label = f"Rerunning {count} uploads with the model in use"
        enqueue(RERUN_JOB, project, {"method": method}, label=label, user=access.user)
    return count


def queue_reruns(context: JobContext) -> None:
    """Thousands take too long for a request. Done twice, it queues none twice."""
    project, method = context.job.project, context.job.payload["method"]
    ids = list(awaiting_rerun(project, method).values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        context.progress(done / len(ids))
        _queue_one(project, pk, context.job.created_by)


@transaction.atomic
def _queue_one(project: Project, pk: int, user: User | None) -> None:
    lock_project(project.pk)
    for submission in project.submissions.filter(pk=pk).exclude(job__state__in=Job.ACTIVE_STATES):
        queue_job(submission, "analyse", user, in_bulk=True)
