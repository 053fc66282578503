"""Results over bottles and times: all of them, and some side by side."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from roadqa.coating.api.results import CoatingSeriesSerializer
from roadqa.coating.series import MOST_COMPARED, SOURCES, current_trays, differences, series_of
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project

PAGE_SIZE = 30


@project_page()
def results(request: ProjectRequest, project: Project) -> HttpResponse:
    named = current_trays(project).exclude(series="").values_list("series", flat=True)
    page = Paginator(list(dict.fromkeys(named)), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "results": series_of(project, list(page)),
        "undescribed_count": current_trays(project).filter(series="").count(),
        "most": MOST_COMPARED,
    }
    return render(request, "coating/results.html", context)


@project_page()
def compare(request: ProjectRequest, project: Project) -> HttpResponse:
    keys = [key for key in dict.fromkeys(request.GET.getlist("series")) if key.isalnum()]
    source = request.GET["by"] if request.GET.get("by") in SOURCES else "best"
    chosen = series_of(project, keys, source) if len(keys) <= MOST_COMPARED else []
    if not chosen:
        messages.error(request, f"Tick from 1 to {MOST_COMPARED} results.")
        return redirect("coating-results", project.pk)
    # An additive is judged against the binder without it, unless another baseline is asked for.
    baseline = request.GET.get("baseline")
    chosen.sort(key=lambda series: (series.key != baseline, bool(series.first.additive)))
    judges = {it.is_by_eye for series in chosen for point in series.points for it in point.members}
    context = {
        "project": project,
        "results": chosen,
        "differences": differences(chosen),
        "has_other_procedures": len({series.first.procedure for series in chosen}) > 1,
        "is_mixed": len(judges) > 1,
        "plotted": CoatingSeriesSerializer(chosen, many=True).data,
        "source": source,
        "sources": SOURCES,
    }
    return render(request, "coating/compare.html", context)
