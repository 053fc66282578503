from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.display import shown
from roadqa.projects.models import Project, Role
from roadqa.results.registry import quantities_of
from roadqa.specimens.models import ColumnMapping
from roadqa.specimens.settings import methods, quantities
from roadqa.specimens.settings.forms import LaserForm, PendulumForm, QuantityForm
from roadqa.specimens.settings.own_line import fit_own_line
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.settings_form import choice_label, plain_settings
from roadqa.ui.us_fields import FAHRENHEIT, INCHES
from workers.refusals import Refusal
from workers.texture.quantities import MTD
from workers.texture.readings.columns import IGNORE, ROLES
from workers.texture.readings.spec import ReadingsSettings

MAPPINGS_A_PAGE = 20


@project_page()
def method_settings(request: ProjectRequest, project: Project) -> HttpResponse:
    """The `fit` and `preset` buttons fill in part of the form, and save nothing."""
    typed = request.POST.copy() if request.method == "POST" else None
    action, context = request.POST.get("action", "save"), {}
    if typed is not None and action == "fit":
        context = _fill_in_own_line(project, typed)
    if typed is not None and action == "preset":
        _fill_in_preset(project, typed)
    present = methods.method_settings(project)
    laser = LaserForm(typed, present, project.units)
    pendulum = PendulumForm(typed, present, project.units)
    if action == "save" and laser.is_valid() and pendulum.is_valid():
        methods.save_method_settings(project, laser.cleaned_data | pendulum.cleaned_data)
        messages.success(request, "The settings are saved. Earlier results are unchanged.")
        return redirect("project-methods", project.pk)
    context |= {
        "project": project,
        "laser": laser,
        "pendulum": pendulum,
        "action": action if typed is not None else "",
        "is_preset": present["temperature_table"] == methods.method_defaults()["temperature_table"],
        "outdated_count": len(methods.outdated_files(project)),
    }
    return render(request, "specimens/settings/methods.html", context)


@project_page()
@require_POST
def rerun(request: ProjectRequest, project: Project) -> HttpResponse:
    with announced(request, "The files that used other settings will be analysed again."):
        methods.rerun_outdated_files(project, request.user)
    return redirect("project-methods", project.pk)


def _fill_in_own_line(project: Project, typed: QueryDict) -> dict[str, Any]:
    try:
        line = fit_own_line(project)
    except Refusal as refusal:
        return {"no_own_line": refusal.message}
    typed["mtd_conversion"] = "own"
    write = INCHES.text if project.units == Project.Units.US else str
    typed["mtd_intercept_mm"], typed["mtd_slope"] = write(line.intercept_mm), str(line.slope)
    depth = shown(project, MTD)
    errors_mm = {"own": line.error_mm, **line.published_errors_mm}
    return {
        "own_line": line,
        "errors": {name: depth.text(error_mm) for name, error_mm in errors_mm.items()},
        "mpd_range": " to ".join(map(depth.text, line.mpd_range_mm)),
    }


def _fill_in_preset(project: Project, typed: QueryDict) -> None:
    temperatures_c, corrections = zip(*methods.method_defaults()["temperature_table"], strict=True)
    write = FAHRENHEIT.text if project.units == Project.Units.US else str
    typed.setlist("temperature_table_degrees", [write(each) for each in temperatures_c])
    typed.setlist("temperature_table_bpn", list(map(str, corrections)))


@project_page()
def own_quantities(request: ProjectRequest, project: Project) -> HttpResponse:
    preset = request.POST.get("preset", "")
    form = QuantityForm(request.POST if request.method == "POST" and not preset else None)
    if preset in quantities.PRESETS:
        return _add_preset(request, project, preset)
    if form.is_valid():
        with refusals_on(form):
            quantity = quantities.add_quantity(request.access, **form.cleaned_data)
            return _added(request, project, str(quantity))
    context = {"project": project, "form": form, **_lists(request, project)}
    return render(request, "specimens/settings/quantities.html", context)


@project_page(read=Role.MANAGER)
def edit_quantity(request: ProjectRequest, project: Project, quantity_id: int) -> HttpResponse:
    quantity = get_object_or_404(project.organisation.quantities, pk=quantity_id)
    quantities.require_list_rights(request.access)
    form = QuantityForm(request.POST or None, initial=model_to_dict(quantity))
    if quantities.keys_in_use([quantity]):
        form.fields["unit"].disabled = True
        form.fields["unit"].help_text = "It has measurements, so its unit stays."
    context = {"project": project, "form": form, "name": quantity.label}
    if form.is_valid():
        with refusals_on(form):
            quantities.edit_quantity(request.access, quantity, **form.cleaned_data)
            messages.success(request, f"{quantity} is saved.")
            return redirect("project-quantities", project.pk)
    return render(request, "specimens/settings/quantity.html", context)


@project_page()
@require_POST
def delete_quantity(request: ProjectRequest, project: Project, quantity_id: int) -> HttpResponse:
    quantity = get_object_or_404(project.organisation.quantities, pk=quantity_id)
    with announced(request, f"{quantity} is deleted."):
        quantities.delete_quantity(request.access, quantity)
    return redirect("project-quantities", project.pk)


@project_page()
@require_POST
def forget_mapping(request: ProjectRequest, project: Project, mapping_id: int) -> HttpResponse:
    mapping = get_object_or_404(quantities.mappings_of(project), pk=mapping_id)
    with announced(request, "It is forgotten. The next such table will be asked about."):
        quantities.forget_mapping(request.access, mapping)
    return redirect("project-quantities", project.pk)


def _add_preset(request: ProjectRequest, project: Project, key: str) -> HttpResponse:
    try:
        quantity = quantities.add_quantity(request.access, key, **quantities.PRESETS[key])
    except (ValidationError, Refusal) as error:
        faults = error.messages if isinstance(error, ValidationError) else [error.message]
        messages.error(request, " ".join(faults))
        return redirect("project-quantities", project.pk)
    return _added(request, project, str(quantity))


def _added(request: ProjectRequest, project: Project, name: str) -> HttpResponse:
    messages.success(request, f"{name} is added. Tables sent from now on can hold it.")
    return redirect("project-quantities", project.pk)


def _lists(request: ProjectRequest, project: Project) -> dict[str, Any]:
    own = list(project.organisation.quantities.all())
    taken = {name.casefold() for each in own for name in (each.key, each.label)}
    lists: dict[str, Any] = {
        "quantities": own,
        "can_change": quantities.can_change_lists(request.access),
    }
    if lists["can_change"]:
        # Headings and use come from the organisation's other projects too.
        page = Paginator(quantities.mappings_of(project), MAPPINGS_A_PAGE).get_page(
            request.GET.get("page")
        )
        labels = {key: each.label for key, each in quantities_of(project).items()} | ROLES
        lists |= {
            "in_use": quantities.keys_in_use(own),
            "presets": {
                k: it
                for k, it in quantities.PRESETS.items()
                if not {k, it["label"].casefold()} & taken
            },
            "page": page,
            "mappings": [(each, _columns(each, labels)) for each in page],
        }
    return lists


def _columns(remembered: ColumnMapping, labels: dict[str, str]) -> list[tuple[str, str]]:
    roles = [(name, labels.get(role or IGNORE, role)) for name, role in remembered.mapping.items()]
    settings = plain_settings(ReadingsSettings)
    answers = remembered.answers.items()
    return roles + [(settings[name]["title"], choice_label(str(it))) for name, it in answers]
