"""What waits for one person in all their projects. More projects cost no more queries."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from roadqa.acceptance.lots.standing import TROUBLED, catch_up, described
from roadqa.acceptance.models import Lot, NonConformance
from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project, Role
from roadqa.results.models import Submission, Test
from roadqa.web.prepared import prepared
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
    catch_up(list(projects))
    for lot in _troubled.rows(*projects):
        project, place = projects[lot.project_id], (lot.site_id, (lot.from_m + lot.to_m) / 2)
        if lot.flag:
            yield Need("flagged_lot", project, lot.name, lot.get_absolute_url(), lot.flag, 1, place)
        elif not lot.disposed:
            yield Need(
                "failed_lot", project, lot.name, lot.get_absolute_url(), lot.reason, 1, place
            )


@prepared
def _troubled(*project_ids: int) -> QuerySet[Lot]:
    lots = described(Lot.objects.filter(TROUBLED, project__in=project_ids))
    cases = NonConformance.objects.filter(lot=OuterRef("pk"))
    return lots.annotate(disposed=Subquery(cases.values("disposition")[:1]))


def _owned(user: User, projects: dict[int, Project]) -> Iterator[Need]:
    for case in _open_cases.rows(user.pk, *projects):
        text = f"{case} · {case.lot}"
        yield Need("nonconformance", projects[case.project_id], text, case.get_absolute_url())


@prepared
def _open_cases(user_id: int, *project_ids: int) -> QuerySet[NonConformance]:
    cases = NonConformance.objects.filter(project__in=project_ids, owner=user_id, disposition="")
    return cases.select_related("lot")


def _to_review(user: User, projects: dict[int, Project]) -> Iterator[Need]:
    for pk, count in _reviewable.rows(user.pk, *projects):
        text = f"{count:,} result{pluralize(count)} to review"
        yield Need("review", projects[pk], text, reverse("review", args=[pk]), count=count)


def _sent_back(user: User, projects: dict[int, Project]) -> Iterator[Need]:
    for pk, count in _returned.rows(user.pk, *projects):
        text = f"{count:,} result{pluralize(count)} sent back"
        path = f"{reverse('tests', args=[pk])}?review=returned"
        yield Need("sent_back", projects[pk], text, path, count=count)


@prepared
def _reviewable(user_id: int, *project_ids: int) -> QuerySet[Test, Any]:
    waiting = Test.objects.filter(project__in=project_ids).awaiting_review()
    return _counted(waiting.by_others_than(User(pk=user_id)))


@prepared
def _returned(user_id: int, *project_ids: int) -> QuerySet[Test, Any]:
    own = Test.objects.filter(project__in=project_ids, created_by=user_id).current()
    return _counted(own.filter(review_state=Test.ReviewState.RETURNED))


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
