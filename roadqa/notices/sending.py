"""Telling people. A notice joins the transaction of the act that it tells of."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from roadqa.accounts.models import Membership, User
from roadqa.jobs.events import publish
from roadqa.jobs.models import Job
from roadqa.notices.mailing import queue_mail
from roadqa.notices.models import Notice
from roadqa.projects.models import Project, Role


def people_of(project: Project, roles: Iterable[str]) -> QuerySet[User]:
    """Those with one of these roles, and the organisation's owners, who are managers."""
    owners = Membership.objects.filter(organisation=project.organisation_id, is_owner=True)
    granted = project.roles.filter(role__in=roles)
    among = Q(pk__in=owners.values("user")) | Q(pk__in=granted.values("user"))
    return User.objects.filter(among, is_active=True).order_by("name")


def managers_of(project: Project) -> QuerySet[User]:
    return people_of(project, [Role.MANAGER])


def notify(
    project: Project,
    users: Iterable[User | None],
    text: str,
    path: str,
    *,
    actor: User | None = None,
    key: str = "",
    once: bool = False,
) -> None:
    """Leaves out the actor, and whoever has a notice of this key unread (with `once`, at all)."""
    told = people_of(project, Role.values).filter(pk__in={u.pk for u in users if u and u != actor})
    if key:
        same = Notice.objects.filter(project=project, key=key)
        told = told.exclude(pk__in=(same if once else same.unread()).values("user"))
    by_mail = settings.EMAIL_ENABLED and not project.is_sample
    notices = Notice.objects.bulk_create(
        Notice(user=user, project=project, text=text, path=path, key=key, awaits_mail=by_mail)
        for user in told
    )
    if notices:
        if by_mail:
            queue_mail(project)
        publish(project.pk, "notices")


def mark_read(notices: QuerySet[Notice]) -> int:
    return notices.filter(read_at=None).update(read_at=timezone.now())


def tell_of_failed_jobs() -> None:
    """Only of long jobs: a quick one fails before the eyes of whoever started it."""
    lately = timezone.now() - timedelta(hours=1)
    failed = Job.objects.filter(state=Job.State.FAILED, finished_at__gt=lately)
    for job in failed.exclude(queue__in=("quick", "live")).select_related("project", "created_by"):
        text = f"{job.label} failed. {(job.problem or {}).get('message', '')}"
        key = f"job {job.pk} attempt {job.attempt}"
        notify(job.project, [job.created_by], text, reverse("home"), key=key, once=True)
