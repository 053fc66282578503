"""The Tests page."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Mix, Project
from roadqa.results.models import Test
from roadqa.results.records.backdrop import Backdrop
from roadqa.results.records.listing import Sieve, unplaced_count
from roadqa.results.records.rows import entries_of, table_of
from roadqa.results.registry import METHODS
from roadqa.web.prepared import fetched, prepared

PAGE_SIZE = 50


@project_page()
def tests(request: ProjectRequest, project: Project) -> HttpResponse:
    found, sieve = _sifted(request, project)
    page = Paginator(found.values_list("pk", flat=True), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    backdrop = Backdrop.of(project)
    context = {
        "project": project,
        "sieve": sieve,
        "page": page,
        "unplaced_count": unplaced_count(project.pk),
        "newest_id": next((pk for (pk,) in fetched(_newest(project.pk))), None),
        "sites": list(backdrop.sites.values()),
        **table_of(entries_of(list(page), backdrop), backdrop),
        **_choices(project, sieve.cleaned_data if sieve else {}),
    }
    return render(request, "records/list.html", context)


def _sifted(request: ProjectRequest, project: Project) -> tuple[QuerySet[Test], Any]:
    """The tests and the filter's form, which is slow to make and so is made only when used."""
    every = Test.objects.filter(project=project.pk)
    if request.GET.keys().isdisjoint(Sieve.base_filters):
        return every, None
    sieve = Sieve(request.GET, every)
    return sieve.qs if sieve.is_valid() else every.none(), sieve.form


def _choices(project: Project, chosen: dict[str, Any]) -> dict[str, Any]:
    used = {method for (method,) in fetched(_methods(project.pk))}
    submission, point = chosen.get("submission"), chosen.get("point")
    return {
        "methods": [(name, each.spec.label) for name, each in METHODS.items() if name in used],
        "mixes": fetched(_mixes(project.pk)),
        "review_states": Test.ReviewState.choices,
        "submission": submission and project.submissions.filter(pk=submission).first(),
        "point": point and project.test_points.filter(pk=point).first(),
    }


@prepared
def _newest(project_id: int) -> QuerySet[Test, Any]:
    return Test.objects.filter(project=project_id).values_list("pk")[:1]


@prepared
def _methods(project_id: int) -> QuerySet[Test, Any]:
    return Test.objects.filter(project=project_id).order_by().values_list("method").distinct()


@prepared
def _mixes(project_id: int) -> QuerySet[Mix, Any]:
    return Mix.objects.filter(project=project_id).values_list("pk", "name")
