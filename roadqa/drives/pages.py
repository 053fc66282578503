from dataclasses import asdict
from typing import Any

from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from roadqa.drives import comparing, surfaces, validating
from roadqa.drives.calibrating import calibrations_of, drive_rigs
from roadqa.drives.describing import analysed_drives, drives_of, rows_of
from roadqa.drives.forms import AnalysisForm, ClassForm, ToleranceForm
from roadqa.drives.models import SurfaceClass
from roadqa.drives.placing import legs_of
from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.display import LENGTH, SPEED, shown
from roadqa.projects.models import Project, Role
from roadqa.projects.road import station_unit_of
from roadqa.results.classes import colour_at
from roadqa.results.submitting import resubmit
from roadqa.training.rights import require_model_manager, why_not_manage_models
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted
from workers.acoustics.comparison import AGREE_DB
from workers.acoustics.spec import CPX, CPX_DBFS
from workers.contract import Quantity
from workers.geometry.units import METRES_PER_UNIT

PAGE_SIZE, CALIBRATIONS_SHOWN = 50, 3
DISTANCE = Quantity("distance_m", "Distance", "Distance", "m", 0, "ft", LENGTH.us_factor)


@project_page()
@require_GET
def drives(request: ProjectRequest, project: Project) -> HttpResponse:
    page = Paginator(drives_of(project), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "rows": [_with_distance(project, row) for row in rows_of(page)],
        "rigs": drive_rigs(request.access),
        "calibrations": calibrations_of(project)[:CALIBRATIONS_SHOWN],
    }
    return render(request, "drives/list.html", context)


@project_page(write=Role.TECHNICIAN)
def drive(request: ProjectRequest, project: Project, drive_id: int) -> HttpResponse:
    submission = get_object_or_404(drives_of(project), pk=drive_id)
    form = AnalysisForm(submission, posted(request))
    if form.is_valid():
        with refusals_on(form):
            resubmit(submission, request.user, **form.amendments)
            return redirect("drive", project.pk, drive_id)
    analysed = analysed_drives(project).defer("segment_rows").filter(submission=drive_id).first()
    site_ids = set(project.sites.values_list("pk", flat=True))
    context = {
        "project": project,
        "submission": submission,
        "drive": analysed,
        "has_new_sites": analysed and analysed.has_track and site_ids - set(analysed.site_ids),
        "row": _with_distance(project, rows_of([submission])[0]),
        "legs": legs_of(submission),
        "files": submission.files.select_related("upload"),
        "form": form,
        "units": {it.key: asdict(shown(project, it)) for it in (SPEED, DISTANCE)},
    }
    return render(request, "drives/drive.html", context)


@project_page()
@require_GET
def comparison(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    first = get_object_or_404(comparing.comparable_legs(project), pk=test_id)
    repeats, named = comparing.repeats_of(first), request.GET.getlist("with")
    others = comparing.chosen_among(repeats, named)
    compared, unit = comparing.comparison_of(first, others), station_unit_of(project, first.site)
    context = {
        "project": project,
        "first": first,
        "repeats": repeats,
        "chosen": [leg["test"] for leg in compared["legs"]],
        "compared": compared,
        "unit": (CPX if compared["quantity"] == CPX.key else CPX_DBFS).unit,
        "axis": {"unit": shown(project, LENGTH).unit, "factor": 1 / METRES_PER_UNIT[unit]},
        "agree_db": AGREE_DB,
    }
    return render(request, "drives/comparison.html", context)


@project_page(write=Role.TECHNICIAN)
def classes(request: ProjectRequest, project: Project) -> HttpResponse:
    own = surfaces.classes_in(project)
    form = ClassForm(posted(request), initial={"colour": colour_at(len(own))})
    if form.is_valid():
        with refusals_on(form):
            surfaces.add_class(request.access, **form.cleaned_data)
            return redirect("surface-classes", project.pk)
    context = {"classes": own, "why_not": why_not_manage_models(request.access), "form": form}
    return render(request, "drives/classes.html", context | {"project": project})


@technicians_page
@require_POST
def presets(request: ProjectRequest, project: Project) -> HttpResponse:
    with announced(request, "The usual classes are there now."):
        surfaces.add_presets(request.access)
    return redirect("surface-classes", project.pk)


@project_page(read=Role.MANAGER)
def edit_class(request: ProjectRequest, project: Project, class_id: int) -> HttpResponse:
    surface = _class_or_404(project, class_id)
    require_model_manager(request.access)
    form, name = ClassForm(posted(request), initial=model_to_dict(surface)), surface.name
    if form.is_valid():
        with refusals_on(form):
            surfaces.edit_class(request.access, surface, **form.cleaned_data)
            return redirect("surface-classes", project.pk)
    return render(request, "drives/class.html", {"project": project, "name": name, "form": form})


@project_page(read=Role.MANAGER)
@require_POST
def delete_class(request: ProjectRequest, project: Project, class_id: int) -> HttpResponse:
    surface = _class_or_404(project, class_id)
    with announced(request, f"{surface} was deleted."):
        surfaces.delete_class(request.access, surface)
    return redirect("surface-classes", project.pk)


@project_page()
def validation(request: ProjectRequest, project: Project) -> HttpResponse:
    if (form := ToleranceForm(posted(request))).is_valid():
        require_model_manager(request.access)
        with refusals_on(form):
            validating.validate(request.access, **form.cleaned_data)
            return redirect("drive-validation", project.pk)
    agreement = validating.agreement_of(project)
    context = {
        "agreement": agreement,
        "form": form,
        "why_not": why_not_manage_models(request.access),
    }
    return render(request, "drives/validation.html", context | _matrix(project, agreement))


def _matrix(project: Project, agreement: validating.Agreement) -> dict[str, Any]:
    looks, counts = surfaces.looks_of(project), agreement.counts
    columns = [pk for pk in looks if any(pk in pair for pair in counts)]
    rows = [
        (looks[pk].name, [(counts[pk, it], it == pk) for it in columns], 100 * counts[pk, pk] / n)
        for pk, n in sorted(agreement.labelled.items())
    ]
    return {"project": project, "columns": [looks[pk].name for pk in columns], "rows": rows}


def _with_distance(project: Project, row: dict[str, Any]) -> dict[str, Any]:
    return row | {"distance": shown(project, DISTANCE).text(row["values"].get("distance_m"))}


def _class_or_404(project: Project, class_id: int) -> SurfaceClass:
    return get_object_or_404(project.organisation.surface_classes, pk=class_id)
