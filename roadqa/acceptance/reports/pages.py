from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from roadqa.acceptance.models import Letterhead, Report
from roadqa.acceptance.reports import drafting
from roadqa.acceptance.reports.approval import obstacle_to
from roadqa.acceptance.reports.forms import DraftForm, LetterheadForm, WordsForm
from roadqa.acceptance.reports.letterhead import may_set_letterhead, require_owner, set_letterhead
from roadqa.acceptance.reports.listing import reports_of
from roadqa.acceptance.reports.subjects import changes_of, named, subject_of
from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.models import Project, Role
from roadqa.results.models import Test
from roadqa.results.records.changing import selected_tests
from roadqa.surveys.changes import today
from roadqa.ui.feedback import announced, refusals_on
from workers.refusals import Refusal

PER_PAGE, TESTS_SHOWN = 50, 12
WORDS = ("title", "customer", "remarks")


@project_page()
@require_safe
def reports(request: ProjectRequest, project: Project) -> HttpResponse:
    page = Paginator(reports_of(project), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "reports/list.html", {"project": project, "page": page})


@technicians_page
def new(request: ProjectRequest, project: Project, kind: str) -> HttpResponse:
    if kind not in Report.Kind.values:
        raise Http404
    chosen = [it.pk for it in selected_tests(request, project)] if kind == Report.Kind.TEST else []
    tests = project.tests.filter(pk__in=chosen[: drafting.MOST_TESTS + 1])
    initial = {"until": today(project), "since": today(project).replace(day=1)}
    given = {name: request.GET[name] for name in ("lot", "site", "until") if request.GET.get(name)}
    customer = {"customer": drafting.usual_customer(request.access)}
    return _draft(request, kind, list(tests.select_related("analysis")), initial | given | customer)


@technicians_page
def amend(request: ProjectRequest, project: Project, report_id: int) -> HttpResponse:
    old = get_object_or_404(project.reports.exclude(reference=""), pk=report_id)
    tests = project.tests.filter(pk__in=old.items.values("test")).select_related("analysis")
    initial = {name: getattr(old, name) for name in (*WORDS, "lot", "site", "since", "until")}
    return _draft(request, old.kind, list(tests), initial, old)


def _draft(
    request: ProjectRequest,
    kind: str,
    tests: list[Test],
    initial: dict[str, Any],
    old: Report | None = None,
) -> HttpResponse:
    project = request.access.project
    form = DraftForm(request.POST or None, project, kind, old is not None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            said: dict[str, Any] = {**form.cleaned_data, "tests": tests, "amends": old}
            return redirect(drafting.draft_report(request.access, kind, **said))
    context = {"project": project, "form": form, "kind": Report.Kind(kind), "old": old}
    context |= {"count": len(tests), "named": named(tests), "most": drafting.MOST_TESTS}
    return render(request, "reports/new.html", context)


@project_page()
@require_safe
def page(request: ProjectRequest, project: Project, report_id: int) -> HttpResponse:
    report = get_object_or_404(reports_of(project), pk=report_id)
    context: dict[str, Any] = {"project": project, "report": report}
    if report.sha256 and not report.is_busy:
        subject = subject_of(report)
        context["changes"] = changes_of(report, subject)
        context["obstacle"] = None if report.is_issued else obstacle_to(report, subject)
    context["items"] = report.items.select_related("test").order_by("pk")[:TESTS_SHOWN]
    context["more"] = max(report.items.count() - TESTS_SHOWN, 0)
    return render(request, "reports/report.html", context)


@technicians_page
def edit(request: ProjectRequest, project: Project, report_id: int) -> HttpResponse:
    report = get_object_or_404(project.reports, pk=report_id)
    initial = {name: getattr(report, name) for name in WORDS}
    form = WordsForm(request.POST or None, report.kind, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            return redirect(drafting.draft_again(request.access, report, **form.cleaned_data))
    return render(
        request, "reports/edit.html", {"project": project, "report": report, "form": form}
    )


@technicians_page
@require_POST
def again(request: ProjectRequest, project: Project, report_id: int) -> HttpResponse:
    report = get_object_or_404(project.reports, pk=report_id)
    try:
        drafting.draft_again(request.access, report)
    except Refusal as refusal:
        messages.error(request, refusal.message)
    return redirect(report)


@project_page(Role.MANAGER)
@require_POST
def issue(request: ProjectRequest, project: Project, report_id: int) -> HttpResponse:
    report = get_object_or_404(project.reports, pk=report_id)
    with announced(request, "You have authorised this report."):
        drafting.issue_report(request.access, report, request.POST.get("seen", ""))
    return redirect(report)


@technicians_page
@require_POST
def discard(request: ProjectRequest, project: Project, report_id: int) -> HttpResponse:
    with announced(request, "The draft is discarded."):
        drafting.discard_draft(request.access, get_object_or_404(project.reports, pk=report_id))
    return redirect("reports", project.pk)


@project_page()
def letterhead(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        require_owner(request.access)
    head = Letterhead.of(project.organisation)
    form = LetterheadForm(request.POST or None, request.FILES or None, instance=head)
    if not head.logo:
        del form.fields["remove_logo"]
    if form.is_valid():
        with refusals_on(form):
            said = dict(form.cleaned_data)
            set_letterhead(request.access, said.pop("new_logo"), **said)
            messages.success(request, "Saved. Reports already issued stay as they are.")
            return redirect("letterhead", project.pk)
    context: dict[str, Any] = {"project": project, "head": head, "form": form}
    context["can_set"] = may_set_letterhead(request.access)
    return render(request, "reports/letterhead.html", context)
