"""A laboratory's own grade tree, and the validation of its model."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from roadqa.coating import trees, validating
from roadqa.coating.pages.forms import ToleranceForm
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.training.rights import why_not_manage_models
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted
from workers.coating.scales import GRADE_CUTOFFS_PCT, GRADES


@project_page()
def grades(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        _change_trees(request)
        return redirect("coating-grades", project.pk)
    found = list(trees.trees_of(project.organisation))
    asked = [tree for tree in found if str(tree.number) == request.GET.get("tree")]
    shown = next(iter(asked or found), None)
    context = {
        "project": project,
        "trees": found,
        "shown": shown,
        "root": trees.branches_of(shown) if shown else None,
        "in_use": next((tree for tree in found if tree.is_in_use), None),
        "graded": trees.graded_stones(request.access),
        "job": project.jobs.filter(kind=trees.FIT_JOB).order_by("pk").last(),
        "cut_offs": list(zip(GRADES, (0, *GRADE_CUTOFFS_PCT), strict=True)),
        "why_not": why_not_manage_models(request.access),
    }
    return render(request, "coating/grades.html", context)


@project_page()
def validation(request: ProjectRequest, project: Project) -> HttpResponse:
    form = ToleranceForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            validating.validate(request.access, form.cleaned_data["tolerance_pct"])
            messages.success(request, "Validated. Earlier results keep their basis until rerun.")
            return redirect(request.get_full_path())
    comparison = validating.Comparison(project)
    context = {
        "project": project,
        "comparison": comparison,
        "plotted": [[p.reference_pct, p.automatic_pct, p.tray.test.name] for p in comparison.pairs],
        "form": form,
        "why_not": why_not_manage_models(request.access),
    }
    return render(request, "coating/validation.html", context)


def _change_trees(request: ProjectRequest) -> None:
    number = request.POST.get("use")
    if number is None:
        # The page follows the job, which may already have failed.
        with announced(request, ""):
            trees.start_fit(request.access)
        return
    with announced(request, "In use. This project's unconfirmed trays are being graded again."):
        trees.use_tree(request.access, int(number[:9]) if number.isdecimal() else None)
