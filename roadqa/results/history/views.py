"""Reading the history. No route changes it."""

from typing import Any

import django_filters as filters
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView, ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.results.history.acts import check_history
from roadqa.results.models import Act

PAGE_SIZE = 50
# A view checks this many of the latest entries, unless it is asked to check them all.
MOST_CHECKED = 1000


class ActFilter(filters.FilterSet):
    q = filters.CharFilter(method="search", max_length=200, label="Words, or a person's name")

    class Meta:
        model = Act
        fields = ["kind", "about"]

    def search(self, acts: QuerySet[Act], name: str, text: str) -> QuerySet[Act]:
        said = Q(summary__icontains=text) | Q(about__icontains=text)
        return acts.filter(said | Q(person__icontains=text))


class ActSerializer(s.ModelSerializer):
    class Meta:
        model = Act
        exclude = ("id", "project")


class HistoryCheckSerializer(s.Serializer):
    count = s.IntegerField(help_text="Of the entries that are as they were written.")
    last_digest = s.CharField()
    broken_at = s.IntegerField(allow_null=True, help_text="The first entry that is not.")


@project_page()
@require_safe
def history(request: ProjectRequest, project: Project) -> HttpResponse:
    found = ActFilter(request.GET, project.acts.all()).qs
    older = project.acts.all()[MOST_CHECKED : MOST_CHECKED + 1]
    trusted = None if request.GET.get("check") == "all" else older.first()
    context = {
        "project": project,
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        "kinds": project.acts.order_by("kind").values_list("kind", flat=True).distinct(),
        "check": check_history(project, trusted),
        "latest_checked": trusted and MOST_CHECKED,
    }
    return render(request, "history/page.html", context)


class Acts(ProjectApiView, generics.ListAPIView):
    """The latest first. docs/review.md says how to work a digest out."""

    queryset = Act.objects.none()
    serializer_class = ActSerializer
    filterset_class = ActFilter

    def get_queryset(self) -> Any:
        return self.project.acts.all()


class HistoryCheck(ProjectApiView):
    @extend_schema(responses=HistoryCheckSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        return Response(check_history(self.project)._asdict())
