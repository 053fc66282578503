"""The list of lots, and the pages that cut and change them."""

from collections import Counter
from collections.abc import Iterable

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from roadqa.acceptance.lots import cutting
from roadqa.acceptance.lots.deciding import accept_passing
from roadqa.acceptance.lots.forms import CutForm, LotForm, layer_names
from roadqa.acceptance.lots.listing import LotSieve, briefs_of, listed, sifted
from roadqa.acceptance.lots.standing import lots_of
from roadqa.acceptance.lots.verifying import verify
from roadqa.acceptance.models import Lot, Outcome
from roadqa.acceptance.specifications.layers import stray_limits
from roadqa.acceptance.specifications.versions import limits_in_force
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role, Site
from roadqa.projects.road import road_of, sites_in
from roadqa.ui.feedback import announced, refusals_on
from roadqa.wording import counted

PER_PAGE = 100


@project_page()
def lots(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        _act_on(request, LotSieve(request.GET, lots_of([project])).qs)
        return redirect(reverse("lots", args=[project.pk], query=request.GET))
    every, limits = briefs_of(project), limits_in_force(project)
    chosen = sifted(project, request.GET, every)
    page = Paginator(chosen, PER_PAGE).get_page(request.GET.get("page"))
    standings = Counter(each.decided or each.outcome for each in every)
    context = {
        "project": project,
        "page": page,
        "lots": listed(project, [each.pk for each in page]),
        "total": len(every),
        "counts": [(outcome, standings[outcome]) for outcome in Outcome],
        "flagged": sum(bool(each.flag) for each in every),
        "layers": sorted({each.layer for each in every} - {""}),
        "sites": sites_in(project),
        "passing": sum(not each.decided and each.outcome == Outcome.PASS for each in chosen),
        "has_limits": bool(limits),
        "stray_limits": stray_limits(project, limits),
    }
    return render(request, "lots/list.html", context)


def _act_on(request: ProjectRequest, chosen: Iterable[Lot]) -> None:
    if "accept" in request.POST:
        with announced(request, "The lots that pass are now decided."):
            accept_passing(request.access, list(chosen))
    elif "delete" in request.POST:
        undecided = [lot for lot in chosen if not lot.decision_id]
        with announced(request, f"Deleted {counted(len(undecided), 'lot')}."):
            cutting.delete_lots(request.access, undecided)


@project_page()
def comparison(request: ProjectRequest, project: Project) -> HttpResponse:
    chosen = list(LotSieve(request.GET, lots_of([project])).qs)
    context = {"project": project, "count": len(chosen), "verifications": verify(project, chosen)}
    return render(request, "lots/comparison.html", context)


@project_page(read=Role.MANAGER)
def cut(request: ProjectRequest, project: Project) -> HttpResponse:
    sites, form = list(project.sites.all()), None
    if site := _site_named(request.GET.get("site", ""), sites):
        lanes = [pk for pk, lane in road_of(site).lanes.items() if lane.kind == "lane"]
        initial = {"from_m": 0.0, "to_m": site.length_m, "lanes": lanes}
        form = CutForm(request.POST or None, site, initial=initial)
    if form and form.is_valid():
        given = dict(form.cleaned_data)
        chosen, length_m = given.pop("lanes") or [None], given.pop("length_m")
        with refusals_on(form):
            made = cutting.cut_lots(request.access, Lot(site=site, **given), chosen, length_m)
            messages.success(request, f"Made {counted(len(made), 'lot')}.")
            return redirect("lots", project.pk)
    context = {"project": project, "sites": sites, "site": site, "layers": layer_names(project)}
    return render(request, "lots/edit.html", context | {"form": form})


def _site_named(text: str, sites: list[Site]) -> Site | None:
    site = next((each for each in sites if text in ("", str(each.pk))), None)
    if text and site is None:
        raise Http404("The project has no such site.")
    return site


@project_page(read=Role.MANAGER)
def edit(request: ProjectRequest, project: Project, lot_id: int) -> HttpResponse:
    lot = get_object_or_404(project.lots, pk=lot_id)
    if "remove" in request.POST:
        with announced(request, f"{lot} is deleted."):
            cutting.delete_lots(request.access, [lot])
        return redirect("lots", project.pk)
    form = LotForm(request.POST or None, lot.site, initial=model_to_dict(lot))
    if lot.decision_id:
        form.fields = {n: it for n, it in form.fields.items() if n in cutting.OPEN_ONCE_DECIDED}
    if form.is_valid():
        with refusals_on(form):
            changed = project.lots.get(pk=lot_id)
            return redirect(cutting.change_lot(request.access, changed, **form.cleaned_data))
    context = {"project": project, "lot": lot, "site": lot.site, "layers": layer_names(project)}
    return render(request, "lots/edit.html", context | {"form": form})
