"""Notices by email: from a job, gathered for each person, and never twice."""

from datetime import timedelta
from textwrap import shorten

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from roadqa.accounts.mail import public_link, send
from roadqa.accounts.models import User
from roadqa.jobs.context import JobContext
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.notices.models import MailOptOut, Notice
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project

MAIL_JOB = "mail_notices"
TRIED_FOR = timedelta(days=1)
LONGEST_SUBJECT = 150


def wants_mail(user: User) -> bool:
    return not MailOptOut.objects.filter(user=user).exists()


def set_mail(user: User, is_wanted: bool) -> None:
    if is_wanted:
        MailOptOut.objects.filter(user=user).delete()
    else:
        MailOptOut.objects.get_or_create(user=user)


def queue_mail(project: Project) -> None:
    if not project.jobs.filter(kind=MAIL_JOB, state=Job.State.QUEUED).exists():
        enqueue(MAIL_JOB, project, {}, label="Emailing notices", queue=Job.Queue.BATCH)


def mail_notices(context: JobContext) -> None:
    project = context.job.project
    waiting = Notice.objects.filter(project=project, awaits_mail=True)
    for user in User.objects.filter(pk__in=waiting.values("user")):
        notices = _claim(project, user)
        if notices and not _send(project, user, notices):
            Notice.objects.filter(pk__in=[each.pk for each in notices]).update(awaits_mail=True)


def mail_again() -> None:
    """For what the mail server did not take."""
    waiting = Notice.objects.filter(awaits_mail=True)
    waiting.filter(created_at__lt=timezone.now() - TRIED_FOR).update(awaits_mail=False)
    for project in Project.objects.filter(pk__in=waiting.values("project")):
        queue_mail(project)


@transaction.atomic
def _claim(project: Project, user: User) -> list[Notice]:
    """Before sending, so that a second attempt at the job finds nothing left to send."""
    lock_project(project.pk)
    waiting = Notice.objects.filter(project=project, user=user, awaits_mail=True)
    ids = list(waiting.values_list("pk", flat=True))
    Notice.objects.filter(pk__in=ids).update(awaits_mail=False)
    if not wants_mail(user):
        return []
    return list(Notice.objects.of(user).unread().filter(pk__in=ids).order_by("pk"))


def _send(project: Project, user: User, notices: list[Notice]) -> bool:
    gist = notices[0].text if len(notices) == 1 else f"{len(notices)} notices"
    # This also turns line breaks into spaces, so no name can start another header.
    subject = shorten(f"RoadQA, {project.name}: {gist}", LONGEST_SUBJECT, placeholder=" …")
    context = {
        "project": project,
        "notices": [(notice.text, public_link(notice.path)) for notice in notices],
        "settings_link": public_link(reverse("notices")),
    }
    return send("notices/mail.txt", user.email, subject, context)
