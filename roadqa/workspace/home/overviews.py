"""Each project's outline and late layers, worked out again only when they may have changed."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from roadqa.notices.sending import managers_of, notify
from roadqa.projects.contractors import contractors_of
from roadqa.projects.models import Project, Site
from roadqa.surveys.changes import today
from roadqa.surveys.models import PlanRevision, WorksVersion
from roadqa.surveys.progress.figures import figures_of
from roadqa.surveys.progress.study import Study
from roadqa.web.prepared import Prepared, prepared
from roadqa.wording import counted
from roadqa.workspace.models import Overview
from workers.geometry.centreline import Centreline

MOST_POINTS = 100
LEAST_STEP_M = 25
# Less than this is the day's own work, which is not recorded yet.
LATE_FROM_DAYS = 1
CHORE_S = 2


def overviews_of(projects: Sequence[Project]) -> dict[int, Overview]:
    planned = _planned(projects)
    stamps = _stamps(projects, planned)
    held = {each.project_id: each for each in _rows(_overviews, projects)}
    outdated = [it for it in projects if it.pk not in held or held[it.pk].stamp != stamps[it.pk]]
    lines = _lines(outdated)
    fresh = [
        Overview(
            project=project,
            stamp=stamps[project.pk],
            lines=lines[project.pk],
            late=_late(project) if project.pk in planned else [],
        )
        for project in outdated
    ]
    _keep(fresh)
    return held | {each.project_id: each for each in fresh}


def with_outdated_schedules(projects: Sequence[Project]) -> set[int]:
    planned = _planned(projects)
    stamps = _stamps(projects, planned)
    held = dict(_rows(_held_stamps, projects))
    return {pk for pk in planned if held.get(pk) != stamps[pk]}


def tell_of_late_layers() -> None:
    """Also has the day's overviews ready before anyone asks. What is left waits for next time."""
    stop_at = time.monotonic() + CHORE_S
    planned = Project.objects.filter(pk__in=PlanRevision.objects.values("project"))
    for project in planned.filter(archived_at=None).order_by("?"):
        if time.monotonic() > stop_at:
            return
        for late in overviews_of([project])[project.pk].late:
            _tell(project, late)


def lateness(late: dict[str, Any]) -> str:
    days = late["days"]
    return f"{late['layer']} on {late['site']} is {counted(days, 'working day')} behind."


def progress_path(project: Project, late: dict[str, Any]) -> str:
    return f"{reverse('progress', args=[project.pk])}?site={late['site_id']}"


def _tell(project: Project, late: dict[str, Any]) -> None:
    """Once for a layer and its planned finish, rather than on every day that it stays late."""
    key = f"late {late['site_id']} {late['finish']} {late['layer']}"[:100]
    path = progress_path(project, late)
    told = [*managers_of(project), *contractors_of(project)]
    notify(project, told, lateness(late), path, key=key, once=True)


def _planned(projects: Sequence[Project]) -> set[int]:
    return {pk for (pk,) in _rows(_with_plans, projects)}


def _stamps(projects: Sequence[Project], planned: set[int]) -> dict[int, str]:
    parts: dict[Any, list[Any]] = {it.pk: [it.pk in planned and today(it)] for it in projects}
    for pk, *facts in (*_rows(_works_tokens, projects), *_rows(_site_editions, projects)):
        parts[pk].append(facts)
    return {pk: hashlib.sha256(repr(facts).encode()).hexdigest() for pk, facts in parts.items()}


def _rows(query: Prepared, projects: Sequence[Project]) -> list[Any]:
    return query.rows(*(project.pk for project in projects))


@prepared
def _overviews(*ids: int) -> QuerySet[Overview]:
    return Overview.objects.filter(project__in=ids)


@prepared
def _held_stamps(*ids: int) -> QuerySet[Overview, Any]:
    return Overview.objects.filter(project__in=ids).values_list("project", "stamp")


@prepared
def _with_plans(*ids: int) -> QuerySet[PlanRevision, Any]:
    return PlanRevision.objects.filter(project__in=ids).values_list("project")


@prepared
def _works_tokens(*ids: int) -> QuerySet[WorksVersion, Any]:
    return WorksVersion.objects.filter(project__in=ids).values_list("project", "token")


@prepared
def _site_editions(*ids: int) -> QuerySet[Site, Any]:
    return Site.objects.filter(project__in=ids).values_list("project", "name", "revision")


def _lines(projects: Sequence[Project]) -> dict[int, list[dict[str, Any]]]:
    lines = defaultdict(list)
    drawn: Any = Site.objects.filter(project__in=projects, centreline__isnull=False)
    for project_id, pk, stored in drawn.values_list("project", "pk", "centreline").iterator(20):
        line = Centreline.from_json(stored)
        count = min(MOST_POINTS, 2 + int(line.length_m / LEAST_STEP_M))
        lon, lat = line.position(np.linspace(0, line.length_m, count))
        points = np.column_stack([np.unwrap(lon, period=360), lat]).round(5).tolist()
        lines[project_id].append({"site": pk, "length_m": line.length_m, "points": points})
    return lines


def _late(project: Project) -> list[dict[str, Any]]:
    return [
        {
            "layer": layer.name,
            "site": site.name,
            "site_id": site.site_id,
            "days": round(schedule.days_behind),
            "finish": schedule.planned_finish.isoformat(),
        }
        for site in figures_of(Study(project))[1]
        for layer in site.layers
        if (schedule := layer.schedule)
        and not schedule.is_complete
        and schedule.days_behind > LATE_FROM_DAYS
    ]


def _keep(overviews: list[Overview]) -> None:
    if not overviews:
        return
    with transaction.atomic():
        # A sample may have been removed meanwhile.
        there = Project.objects.only("pk").in_bulk([each.project_id for each in overviews])
        Overview.objects.bulk_create(
            [each for each in overviews if each.project_id in there],
            update_conflicts=True,
            unique_fields=["project"],
            update_fields=["stamp", "lines", "late"],
        )
