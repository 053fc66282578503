"""The pages of the plan."""

from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.surveys import planning
from roadqa.surveys.changes import today
from roadqa.surveys.models import PlanItem, WorkCalendar
from roadqa.surveys.pages.forms import CalendarForm, PasteForm, PlanItemForm, RevisionForm
from roadqa.surveys.pages.scope import Scope
from roadqa.surveys.sheets.methods import submit_pasted, waiting_sheets
from roadqa.ui.feedback import announced, refusals_on

PER_PAGE = 200


@project_page()
def plan(request: ProjectRequest, project: Project) -> HttpResponse:
    scope, user = Scope(request), request.user

    def sent(field: str) -> Any:
        return request.POST if field in request.POST else None

    paste, site = PasteForm(sent("rows")), scope.entry_site
    revising = RevisionForm(sent("effective_on"), initial={"effective_on": today(project)})
    calendar = CalendarForm(sent("weighting"), initial=model_to_dict(WorkCalendar.of(project)))
    form = site and PlanItemForm(sent("start_on"), site)
    if paste.is_valid():
        submission = submit_pasted(project, user, "plan", paste.cleaned_data["rows"], scope.site)
        return redirect("sheet-import", project.pk, submission.pk)
    writes = (
        (
            form,
            lambda **it: planning.change_plan(project, user, planning.drafts_of(**it)),
            "planned",
        ),
        (revising, partial(planning.revise_plan, project, user), "a new revision, ready to change"),
        (calendar, partial(planning.save_calendar, project), "how progress is counted"),
    )
    for each, write, outcome in writes:
        if each and each.is_valid():
            with refusals_on(each):
                write(**each.cleaned_data)
                return scope.done("paving-plan", f"That is now {outcome}.")
    forms = {"form": form, "paste": paste, "revising": revising, "calendar": calendar}
    return scope.page("plan", "paving-plan", **forms, **_listing(scope))


@project_page(read=Role.MANAGER)
def one_item(request: ProjectRequest, project: Project, item_id: int) -> HttpResponse:
    item = get_object_or_404(PlanItem, pk=item_id, revision__project=project)
    scope = Scope(request, item.layer.site)
    if "remove" in request.POST:
        with announced(request, "The row is out of the plan."):
            planning.change_plan(project, request.user, remove=[item])
        return scope.done("paving-plan")
    initial = model_to_dict(item) | dict(zip(("from_m", "to_m"), item.ends_m, strict=True))
    initial["lanes"] = [item.lane_id]
    form = PlanItemForm(request.POST or None, item.layer.site, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            drafts = planning.drafts_of(**form.cleaned_data)
            planning.change_plan(project, request.user, drafts, [item])
            return scope.done("paving-plan", "The row is changed.")
    title = f"{item.layer} in {item.lane}, {item.revision}"
    return scope.page("edit", "paving-plan", form=form, title=title, removal="Take out of the plan")


@project_page()
@require_POST
def discard(request: ProjectRequest, project: Project, revision_id: int) -> HttpResponse:
    revision = get_object_or_404(project.plan_revisions, pk=revision_id)
    with announced(request, f"{revision} is discarded."):
        planning.discard_revision(revision)
    return Scope(request).done("paving-plan")


def _listing(scope: Scope) -> dict[str, Any]:
    revisions = list(scope.project.plan_revisions.select_related("created_by"))
    named = [each for each in revisions if each.number == scope.when.get("plan")]
    shown = next(reversed(named or revisions), None)
    items = PlanItem.objects.filter(revision=shown) if shown else PlanItem.objects.none()
    items = items.filter(layer__site=scope.site) if scope.site else items
    items = items.select_related("lane").prefetch_related("layer__site__project")
    return {
        "revisions": revisions,
        "shown": shown,
        "is_latest": shown is None or shown == revisions[-1],
        "page": Paginator(items, PER_PAGE).get_page(scope.request.GET.get("page")),
        "waiting": waiting_sheets(scope.project, "plan"),
    }
