"""What every change to the road does: take the lock, outdate caches, and move the tests."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.db.models import Model, Q
from django.http import Http404

from roadqa.accounts.models import User
from roadqa.jobs.context import JobContext
from roadqa.jobs.events import publish
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.locking import let_others_write, lock_project
from roadqa.projects.models import Project, Site
from roadqa.results.bulk import save_fields
from roadqa.results.claiming import claim_for_sites, fixes_near
from roadqa.results.editing import follow_sites, resettle
from roadqa.results.models import Measurement

FOLLOW_JOB = "follow_sites"
# More than these would keep a request waiting for about a second.
MOST_MEASUREMENTS_AT_ONCE = 20_000
MOST_PLACINGS_AT_ONCE = 500
TESTS_PER_STEP = 20


@contextmanager
def changing_road(project: Project, user: User | None) -> Iterator[list[Site]]:
    """Add each site that the block makes or changes to the list that it is given."""
    with transaction.atomic():
        lock_project(project.pk)
        changed: list[Site] = []
        yield changed
        for site in changed:
            site.revision = uuid.uuid4()
        save_fields(changed, ["revision"])
        _follow(project, changed, user)
        publish(project.pk, "sites", sites=[site.pk for site in changed[:100]])


@contextmanager
def changing_site(site: Site, user: User | None) -> Iterator[None]:
    with changing_road(site.project, user) as changed:
        read_afresh(site)
        yield
        changed.append(site)


def read_afresh(row: Model) -> None:
    """Under the lock, so that two people's edits cannot undo each other."""
    try:
        row.refresh_from_db()
    except ObjectDoesNotExist:
        raise Http404(f"“{row}” has been deleted.") from None


def unfinished_jobs(project: Project) -> list[Job]:
    jobs = project.jobs.filter(kind=FOLLOW_JOB)
    return list(jobs.exclude(state=Job.State.SUCCEEDED))


def follow_in_steps(context: JobContext) -> None:
    """Each step is whole and may be repeated, so other writers get their turn in between."""
    project = context.job.project
    with transaction.atomic():
        lock_project(project.pk)
        sites = list(project.sites.filter(pk__in=context.job.payload["sites"]))
        ids = list(claim_for_sites(project, sites).values_list("pk", flat=True))
    step = max(TESTS_PER_STEP, min(len(ids) // 50, 1000))
    for start in range(0, len(ids), step):
        let_others_write()
        context.progress(start / len(ids))
        with transaction.atomic():
            lock_project(project.pk)
            resettle(project, project.tests.filter(pk__in=ids[start : start + step]))


def _follow(project: Project, changed: Sequence[Site], user: User | None) -> None:
    if _is_quick(project, changed):
        follow_sites(project, changed)
        return
    payload = {"sites": [site.pk for site in changed]}
    label = "Placing tests on the changed road"
    enqueue(FOLLOW_JOB, project, payload, label=label, queue=Job.Queue.BATCH, user=user)


def _is_quick(project: Project, changed: Sequence[Site]) -> bool:
    tests = project.tests.filter(Q(site__in=changed) | Q(site=None))
    # A fix is tried against every site.
    fixes = project.tests.filter(fixes_near(changed)).count() * project.sites.count()
    if tests.count() + fixes > MOST_PLACINGS_AT_ONCE:
        return False
    return not Measurement.objects.filter(test__in=tests)[MOST_MEASUREMENTS_AT_ONCE:].exists()
