"""The pages of the layer stacks."""

from typing import Any

from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Layer, LayerSection, Project, Role
from roadqa.projects.models.layer import USUAL_DENSITY_T_M3
from roadqa.surveys import stacks
from roadqa.surveys.pages.forms import LayerForm, SectionForm, StartForm
from roadqa.surveys.pages.scope import Scope
from roadqa.ui.feedback import announced, refusals_on

TAB = "layer-stacks"


@project_page()
@require_safe
def every_stack(request: ProjectRequest, project: Project) -> HttpResponse:
    return _stacks_page(Scope(request))


@project_page()
def one_stack(request: ProjectRequest, project: Project, site_id: int) -> HttpResponse:
    scope = Scope(request, site := get_object_or_404(project.sites, pk=site_id))
    form = StartForm(request.POST or None, scope.stacked)
    if form.is_valid():
        with refusals_on(form):
            stacks.start_stack(site, **form.answer())
            return scope.done(TAB, f"{site} has its layers. Check them against the drawings.")
    return _stacks_page(scope, form)


@project_page(read=Role.MANAGER)
def layer_page(
    request: ProjectRequest, project: Project, site_id: int, layer_id: int | None = None
) -> HttpResponse:
    scope = Scope(request, site := get_object_or_404(project.sites, pk=site_id))
    layer = Layer() if layer_id is None else get_object_or_404(site.layers, pk=layer_id)
    if layer_id and "remove" in request.POST:
        with announced(request, f"{layer} is removed."):
            stacks.remove_layer(layer)
        return scope.done(TAB)
    new = {"density_t_m3": USUAL_DENSITY_T_M3, "extra_width_m": 0.0}
    form = LayerForm(request.POST or None, site, initial=model_to_dict(layer) if layer_id else new)
    title = f"{layer.name or 'New layer'}, {site}"
    if form.is_valid():
        with refusals_on(form):
            return scope.done(
                TAB, f"{stacks.save_layer(site, layer, **form.cleaned_data)} is saved."
            )
    return scope.page("edit", TAB, form=form, title=title, removal=layer_id and "Remove the layer")


@project_page(read=Role.MANAGER)
def section_page(
    request: ProjectRequest, project: Project, site_id: int, section_id: int | None = None
) -> HttpResponse:
    scope = Scope(request, site := get_object_or_404(project.sites, pk=site_id))
    section = section_id and get_object_or_404(LayerSection, pk=section_id, layer__site=site)
    if section and "remove" in request.POST:
        stacks.remove_section(section)
        return scope.done(TAB, "The section is removed.")
    initial: dict[str, Any] = {"is_gap": "gap" in request.GET}
    if section:
        initial = model_to_dict(section) | {
            "layers": [section.layer_id],
            "lane_id": section.lane_id,
        }
    form = SectionForm(request.POST or None, site, initial=initial)
    if form.is_valid():
        sections = [LayerSection(layer=each) for each in form.cleaned_data.pop("layers")]
        sections[0].pk = section_id
        with refusals_on(form):
            stacks.save_sections(site, sections, **form.cleaned_data)
            return scope.done(TAB, "The section is saved.")
    title, removal = f"Where the design differs, {site}", section_id and "Remove the section"
    return scope.page("edit", TAB, form=form, title=title, removal=removal)


def _stacks_page(scope: Scope, start: StartForm | None = None) -> HttpResponse:
    sites = [site for site in scope.sites if scope.site in (None, site)]
    layers = Layer.objects.filter(site__in=sites).select_related("mix").reverse()
    sections = LayerSection.objects.filter(layer__site__in=sites).order_by(
        "from_m", "-layer__order"
    )
    sections = sections.select_related("layer", "lane", "mix")
    listed: dict[int, Any] = {
        site.pk: {"site": site, "layers": [], "sections": []} for site in sites
    }
    for layer in layers:
        listed[layer.site_id]["layers"].append(layer)
    for section in sections:
        listed[section.layer.site_id]["sections"].append(section)
    start = start or StartForm(None, scope.stacked)
    return scope.page("stacks", TAB, stacks=list(listed.values()), start=start, study=scope.study())
