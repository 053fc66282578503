from collections import Counter, defaultdict
from typing import Any

from django.db.models import F, Func, OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.response import Response
from rest_framework.views import APIView

from roadqa.acceptance.lots.standing import outdated_projects
from roadqa.accounts.models import Installation
from roadqa.accounts.sign_in import UserRequest
from roadqa.projects.access import roles_of
from roadqa.projects.models import Project, Site
from roadqa.results.models import Analysis, Test
from roadqa.workspace.home.needs import CATCHING_UP, HEADINGS, Need, needs_of
from roadqa.workspace.home.overviews import overviews_of, with_outdated_schedules
from roadqa.workspace.models import Overview

MOST_LISTED = 5


def home(request: UserRequest) -> HttpResponse:
    standing = Test.objects.exclude(analysis__state=Analysis.State.RETRACTED)
    visible = Project.objects.visible(request.user).select_related("organisation")
    every: list[Project] = list(
        visible.annotate(site_count=_count(Site.objects.all()), test_count=_count(standing))
    )
    projects = [it for it in every if not it.archived_at]
    waiting = set() if "caught_up" in request.GET else _left_for_later(projects)
    ready = [it for it in projects if it.pk not in waiting]
    roles, overviews = roles_of(request.user, projects), overviews_of(ready)
    needs = needs_of(request.user, ready, roles, overviews)
    by_project = defaultdict(list)
    for need in needs:
        by_project[need.project.pk].append(need)
    drawn = [_drawn(it, overviews[it.pk], by_project[it.pk]) for it in ready]
    context = {
        "waiting": len(waiting),
        "cards": [(it, roles[it.pk], _tally(by_project[it.pk])) for it in projects],
        "archived": [it for it in every if it.archived_at],
        "groups": _groups(needs, request.GET.get("all")),
        "map": {
            "projects": [each for each in drawn if each["lines"]],
            "basemap": Installation.current().basemap_config(),
            "units": "us" if {it.units for it in projects} == {"us"} else "metric",
        },
        "is_member": request.user.memberships.exists(),
        "has_sample": any(project.is_sample for project in every),
    }
    return render(request, "workspace/home.html", context)


def _left_for_later(projects: list[Project]) -> set[int]:
    """Catching up with a changed project takes queries, so a request waits for only one."""
    with_lots = outdated_projects([project.pk for project in projects])
    return set(sorted(with_outdated_schedules(projects) | with_lots.keys())[1:])


def _count(rows: QuerySet) -> Subquery:
    """Joining two counted tables would multiply their rows."""
    own = rows.filter(project=OuterRef("pk")).order_by()
    return Subquery(own.values(count=Func(F("pk"), function="COUNT")))


def _tally(needs: list[Need]) -> dict[str, int]:
    tally: Counter[str] = Counter()
    for need in needs:
        tally[need.kind] += need.count
    return dict(tally)


def _groups(needs: list[Need], whole_kind: str | None) -> list[dict[str, Any]]:
    groups = []
    for kind, heading in HEADINGS.items():
        if own := [need for need in needs if need.kind == kind]:
            listed = own if kind == whole_kind else own[:MOST_LISTED]
            more = len(own) - len(listed)
            groups.append({"kind": kind, "heading": heading, "needs": listed, "more": more})
    return groups


def _drawn(project: Project, overview: Overview, needs: list[Need]) -> dict[str, Any]:
    return {
        "id": project.pk,
        "name": project.name,
        "needs": len(needs),
        "lines": overview.lines,
        "lots": [(*need.place, need.path) for need in needs if need.place],
    }


class NeedSerializer(s.Serializer):
    kind = s.CharField(help_text=f"One of {', '.join([*HEADINGS, CATCHING_UP])}.")
    project = s.IntegerField(source="project.pk")
    text = s.CharField()
    detail = s.CharField()
    count = s.IntegerField()
    path = s.CharField(help_text="Of the page to go to.")


class WaitingSerializer(s.Serializer):
    caught_up = s.BooleanField(default=False, help_text="Wait for every project that has changed.")


class Needs(APIView):
    @extend_schema(parameters=[WaitingSerializer], responses=NeedSerializer(many=True))
    def get(self, request: Any) -> Response:
        """What waits for you in all your projects."""
        projects = list(Project.objects.visible(request.user).filter(archived_at=None))
        (asked := WaitingSerializer(data=request.query_params)).is_valid(raise_exception=True)
        waiting = set() if asked.validated_data["caught_up"] else _left_for_later(projects)
        ready = [it for it in projects if it.pk not in waiting]
        roles, overviews = roles_of(request.user, projects), overviews_of(ready)
        needs = needs_of(request.user, projects, roles, overviews)
        return Response(NeedSerializer(needs, many=True).data)
