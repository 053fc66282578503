"""What waits for one person in all their projects. More projects cost no more queries."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, OuterRef, Q, Subquery
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from roadqa.acceptance.lots.standing import troubled_lots
from roadqa.acceptance.models import NonConformance
from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project, Role
from roadqa.results.models import Submission, Test
from roadqa.workspace.home.overviews import lateness, progress_path
from roadqa.workspace.models import Overview

JOBS_SHOWN_FOR = timedelta(days=14)
CATCHING_UP = "catching_up"
HEADINGS = {
    "failed_lot": "Failed lots",
    "flagged_lot": "Decided lots whose data has changed",
    "nonconformance": "Non-conformances that you own",
    "review": "To review",
    "sent_back": "Sent back to you",
    "late_layer": "Late layers",
    "failed_job": "Failed jobs",
}


@dataclass(frozen=True)
class Need:
    kind: str
    project: Project
    text: str
    path: str
    detail: str = ""
    count: int = 1
    # A site's id, and a distance along it.
    place: tuple[int, float] | None = None


def needs_of(
    user: User, projects: list[Project], roles: Mapping[int, str], overviews: Mapping[int, Overview]
) -> list[Need]:
    """A project that has no overview is still catching up, so its verdicts are left alone."""
    seen = {project.pk: project for project in projects}
    ready = {pk: it for pk, it in seen.items() if pk in overviews}
    worked = {pk: it for pk, it in seen.items() if roles[pk] != Role.VIEWER}
    managed = {pk: it for pk, it in seen.items() if roles[pk] == Role.MANAGER}
    late = (
        Need("late_layer", project, lateness(layer), progress_path(project, layer))
        for project in ready.values()
        for layer in overviews[project.pk].late
    )
    return [
        *_lots(ready),
        *_owned(user, worked),
        *_to_review(user, managed),
        *_sent_back(user, worked),
        *late,
        *_failed_jobs(worked),
        *(_catching_up(it) for pk, it in seen.items() if pk not in ready),
    ]


def _catching_up(project: Project) -> Need:
    text = "Its lots and late layers are not listed yet. Ask again."
    return Need(CATCHING_UP, project, text, reverse("lots", args=[project.pk]))


def _lots(projects: dict[int, Project]) -> Iterator[Need]:
    """A failed lot is settled once its latest non-conformance has a disposition."""
    cases = NonConformance.objects.filter(lot=OuterRef("pk"))
    lots: Any = troubled_lots(projects.values())
    for lot in lots.annotate(disposed=Subquery(cases.values("disposition")[:1])):
        project, place = projects[lot.project_id], (lot.site_id, (lot.from_m + lot.to_m) / 2)
        if lot.flag:
            yield Need("flagged_lot", project, lot.name, lot.get_absolute_url(), lot.flag, 1, place)
        elif not lot.disposed:
            yield Need(
                "failed_lot", project, lot.name, lot.get_absolute_url(), lot.reason, 1, place
            )


def _owned(user: User, projects: dict[int, Project]) -> Iterator[Need]:
    cases = NonConformance.objects.filter(project__in=projects, owner=user, disposition="")
    for case in cases.select_related("lot"):
        text = f"{case} · {case.lot}"
        yield Need("nonconformance", projects[case.project_id], text, case.get_absolute_url())


def _to_review(user: User, projects: dict[int, Project]) -> Iterator[Need]:
    waiting = Test.objects.filter(project__in=projects).awaiting_review().by_others_than(user)
    for pk, count in _counted(waiting):
        text = f"{count:,} result{pluralize(count)} to review"
        yield Need("review", projects[pk], text, reverse("review", args=[pk]), count=count)


def _sent_back(user: User, projects: dict[int, Project]) -> Iterator[Need]:
    own = Test.objects.filter(project__in=projects, created_by=user).current()
    for pk, count in _counted(own.filter(review_state=Test.ReviewState.RETURNED)):
        text = f"{count:,} result{pluralize(count)} sent back"
        path = f"{reverse('tests', args=[pk])}?review=returned"
        yield Need("sent_back", projects[pk], text, path, count=count)


def _counted(tests: Any) -> Any:
    return tests.order_by("project_id").values_list("project").annotate(Count("pk"))


def _failed_jobs(projects: dict[int, Project]) -> Iterator[Need]:
    """Not those of a file that has since been analysed again."""
    failed = Job.objects.filter(project__in=projects, state=Job.State.FAILED)
    lately = failed.filter(finished_at__gt=timezone.now() - JOBS_SHOWN_FOR)
    jobs = lately.annotate(
        file=Subquery(Submission.objects.filter(job=OuterRef("pk")).values("pk")[:1])
    )
    for job in jobs.filter(Q(file__isnull=False) | ~Q(kind__in=["inspect", "analyse"])):
        pk, cause = job.project_id, (job.problem or {}).get("message", "")
        path = reverse("submission", args=[pk, job.file]) if job.file else f"/projects/{pk}/"
        yield Need("failed_job", projects[pk], job.label, path, cause)
