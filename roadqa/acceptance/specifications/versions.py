"""Every change to the limits, each of which makes a new version."""

from collections.abc import Sequence
from copy import copy

from django.db import transaction
from django.db.models import Max, QuerySet
from django.http import Http404

from roadqa.acceptance.lots.changes import locked_by_manager, outdate, record
from roadqa.acceptance.models import Limit, Specification
from roadqa.acceptance.specifications.checking import settle_limit
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.web.prepared import prepared
from workers.refusals import Refusal

MOST_LIMITS = 100


def in_force(project: Project) -> Specification | None:
    return project.specifications.prefetch_related("limits__mix").first()


def limits_in_force(project: Project) -> list[Limit]:
    return _latest_limits.rows(project.pk)


@prepared
def _latest_limits(project_id: int) -> QuerySet[Limit]:
    latest = Specification.objects.filter(project=project_id).values("pk")[:1]
    return Limit.objects.filter(specification=latest).select_related("mix")


def limit_numbered(project: Project, number: int) -> Limit:
    for limit in limits_in_force(project):
        if limit.number == number:
            return limit
    raise Http404("The specification in force has no such limit.")


@transaction.atomic
def save_limit(access: Access, limit: Limit) -> Specification:
    """Adds it or, if it has a number, puts it in that limit's place."""
    project = locked_by_manager(access)
    settle_limit(limit, project)
    if limit.number:
        limit_numbered(project, limit.number)
        note = f"Changed “{limit}”"
    else:
        ever = Limit.objects.filter(specification__project=project).aggregate(last=Max("number"))
        limit.number, note = (ever["last"] or 0) + 1, f"Added “{limit}”"
    others = [each for each in limits_in_force(project) if each.number != limit.number]
    if len(others) >= MOST_LIMITS:
        raise Refusal("too_many_limits", f"A specification holds {MOST_LIMITS} limits at most.")
    return _publish(access, [*others, limit], note)


@transaction.atomic
def remove_limit(access: Access, number: int) -> Specification:
    project = locked_by_manager(access)
    note = f"Removed “{limit_numbered(project, number)}”"
    return _publish(access, [it for it in limits_in_force(project) if it.number != number], note)


def _publish(access: Access, limits: Sequence[Limit], note: str) -> Specification:
    project = access.project
    specification = project.specifications.create(
        version=project.specifications.count() + 1, note=note, created_by=access.user
    )
    copies = [copy(limit) for limit in limits]
    for limit in copies:
        limit.pk, limit.specification = None, specification
    Limit.objects.bulk_create(copies)
    record(access, "limits changed", f"{specification}: {note}.")
    outdate(project.pk)
    return specification
