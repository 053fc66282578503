"""The page that sets photos against sand patches."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.display import Shown, shown
from roadqa.projects.models import Project
from roadqa.specimens.photos import validating
from roadqa.specimens.photos.agreement_api import SubjectSerializer, comparison_of
from roadqa.specimens.photos.comparing import REACH, Comparison
from roadqa.training.rights import why_not_manage_models
from roadqa.training.versions import version_in_use, versions_of
from roadqa.ui.feedback import refusals_on
from roadqa.workspace.learning.rerunning import awaiting_rerun
from workers.texture.quantities import MTD

PAIRS_A_PAGE = 50


class ToleranceForm(forms.Form):
    tolerance = forms.FloatField(help_text="The largest RMS error of MTD that you accept.")

    def __init__(self, data: Any, depth: Shown):
        super().__init__(data)
        self.fields["tolerance"].label = f"Tolerance ({depth.unit})"


@project_page()
def agreement(request: ProjectRequest, project: Project) -> HttpResponse:
    if not (asked := SubjectSerializer(data=request.GET)).is_valid():
        raise Http404
    comparison, depth = comparison_of(project, **asked.validated_data), shown(project, MTD)
    form = ToleranceForm(request.POST or None, depth)
    if form.is_valid():
        with refusals_on(form):
            tolerance_mm = form.cleaned_data["tolerance"] / depth.factor
            validating.validate(request.access, tolerance_mm, asked.validated_data["version"])
            messages.success(request, "The model is validated. Earlier results are unchanged.")
            return redirect(request.get_full_path())
    context = {
        "project": project,
        "of": asked.validated_data["of"],
        "form": form,
        "depth": depth,
        "versions": versions_of(project.organisation, "photo"),
        "in_use": version_in_use(project.organisation, "photo"),
        "why_not": why_not_manage_models(request.access),
        "outdated_count": awaiting_rerun(project, "photo").count(),
        "fewest_points": validating.FEWEST_POINTS,
        "most_days": REACH.point_days,
        **(_findings(request, comparison, depth) if comparison else {}),
    }
    return render(request, "photos/agreement.html", context)


def _findings(request: ProjectRequest, comparison: Comparison, depth: Shown) -> dict[str, Any]:
    return {
        "comparison": comparison,
        "obstacle": validating.obstacle(comparison),
        "validation": validating.validation_of(comparison),
        "page": Paginator(comparison.pairs, PAIRS_A_PAGE).get_page(request.GET.get("page")),
        "chart": _chart(comparison, depth),
    }


def _chart(comparison: Comparison, depth: Shown) -> dict[str, Any]:
    series = [
        {
            "name": mix,
            "photo": [each.mtd_mm for each in pairs],
            "patch": [each.sand_patch_mm for each in pairs],
            "points": [each.point for each in pairs],
        }
        for mix, pairs in comparison.by_mix.items()
    ]
    overall, fit = comparison.overall, comparison.calibration
    return {
        "look": asdict(depth),
        "label": comparison.method.capitalize(),
        "series": series,
        "overall": overall and asdict(overall),
        "line": fit and asdict(fit),
    }
