from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from rest_framework.exceptions import ValidationError

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project
from roadqa.specimens.regression.chart import chart_of
from roadqa.specimens.regression.fitting import Fit
from roadqa.specimens.regression.layer import PREDICTED, layer_of, layer_study, save_layer_options
from roadqa.specimens.regression.study import Study
from roadqa.specimens.regression.table import pair_rows
from roadqa.specimens.regression.wording import controls, worded
from roadqa.ui.feedback import announced
from workers.refusals import Refusal
from workers.texture.quantities import MTD

PAIRS_A_PAGE = 50
NAMED_TESTS = 8
BAD_OPTIONS = "Some options in the address are not valid, so the project's own are used."


@project_page()
@require_safe
def friction(request: ProjectRequest, project: Project) -> HttpResponse:
    study = mapped = layer_study(project).shared()
    context: dict[str, Any] = {"project": project}
    try:
        study = replace(mapped, options=mapped.options.amended(request.GET)).shared()
    except ValidationError:
        context["complaint"] = BAD_OPTIONS
    try:
        context |= _results(request, study) | _map_layer(study, mapped)
    except Refusal as refusal:
        context["refusal"] = refusal
    context |= {
        "controls": controls(project, study.options),
        "query": urlencode(asdict(study.options)),
    }
    part = "results" if "HX-Request" in request.headers else "page"
    response = render(request, f"friction/{part}.html", context)
    # The browser's history must not take the part for the page.
    response["Vary"] = "HX-Request"
    return response


@project_page()
@require_POST
def use_on_map(request: ProjectRequest, project: Project) -> HttpResponse:
    page = reverse("friction", args=[project.pk])
    try:
        options = layer_study(project).options.amended(request.GET)
    except ValidationError:
        messages.error(request, BAD_OPTIONS)
        return redirect(page)
    with announced(request, "The map now uses these options, and this page opens with them."):
        save_layer_options(project, options)
    return redirect(f"{page}?{urlencode(asdict(options))}")


def _results(request: ProjectRequest, study: Study) -> dict[str, Any]:
    project, fit = study.project, study.fit_of(request.GET.get("group", ""))
    return {
        "study": study,
        "shown": worded(project, fit),
        "fits": [worded(project, each) for each in (study.overall, *study.groups)],
        "others": [
            item for item in study.pair_counts.items() if item[0] != study.source and item[1]
        ],
        "chart": chart_of(study, fit) if fit.line or (fit.n and len(fit.predictors) == 1) else None,
        "unpaired": [
            (each, each.tests.head(NAMED_TESTS).select("test", "name").rows())
            for each in study.unpaired
        ],
        **_table(project, fit, request.GET.get("page")),
    }


def _table(project: Project, fit: Fit, number: str | None) -> dict[str, Any]:
    page = Paginator(range(fit.n), PAIRS_A_PAGE).get_page(number)
    depth, length = shown(project, MTD), shown(project, LENGTH)
    rows = [
        row | {"mtd": depth.number(row["mtd_mm"]), "gap": length.text(row["gap_m"])}
        for row in pair_rows(project, fit.rows[list(page)])
    ]
    return {"page": page, "rows": rows, "depth_unit": depth.unit}


def _map_layer(study: Study, mapped: Study) -> dict[str, Any]:
    return {
        "is_on_map": study.options.overall == mapped.options,
        "layer": layer_of(mapped),
        "layer_key": PREDICTED.key,
    }
