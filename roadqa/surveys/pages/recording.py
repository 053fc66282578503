"""The pages of the daily paving record."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.surveys import paving
from roadqa.surveys.changes import today
from roadqa.surveys.models import PavingRecord
from roadqa.surveys.pages.forms import PasteForm, RecordForm, WithdrawForm
from roadqa.surveys.pages.scope import Scope
from roadqa.surveys.progress.checks import WORDING, flags_of
from roadqa.surveys.progress.study import Study
from roadqa.surveys.sheets.methods import submit_pasted, waiting_sheets
from roadqa.surveys.stretches import LAST_DATE
from roadqa.ui.feedback import refusals_on

PER_PAGE = 100
# What stays the same from one row to the next. The next starts where this one ended.
KEPT = ("date", "work", "layer", "width_m", "mix")


@project_page(write=Role.TECHNICIAN)
def record(request: ProjectRequest, project: Project) -> HttpResponse:
    scope, is_paste = Scope(request), "rows" in request.POST
    paste, form = PasteForm(request.POST if is_paste else None), None
    if paste.is_valid():
        submission = submit_pasted(
            project, request.user, "paving", paste.cleaned_data["rows"], scope.site
        )
        return redirect("sheet-import", project.pk, submission.pk)
    if site := scope.entry_site:
        form = RecordForm(
            None if is_paste else request.POST or None, site, initial=_initial(request)
        )
        if form.is_valid():
            with refusals_on(form):
                paving.add_records(project, request.user, paving.drafts_of(**form.cleaned_data))
                return scope.done("paving-record", "The row is recorded.", **_next(request))
    page = Paginator(_listed(scope), PER_PAGE).get_page(request.GET.get("page"))
    waiting = waiting_sheets(project, "paving")
    context = {"form": form, "paste": paste, "page": page, "waiting": waiting}
    return scope.page("record", "paving-record", rows=_with_flags(scope, list(page)), **context)


@project_page(write=Role.TECHNICIAN)
def one_record(request: ProjectRequest, project: Project, record_id: int) -> HttpResponse:
    row = get_object_or_404(_detailed(project.paving_records.all()), pk=record_id)
    scope, is_withdrawal = Scope(request, row.layer.site), "reason" in request.POST
    withdrawal = WithdrawForm(request.POST if is_withdrawal else None)
    initial = model_to_dict(row) | dict(zip(("from_m", "to_m"), row.ends_m, strict=True))
    typed = None if is_withdrawal else request.POST or None
    form = RecordForm(typed, row.layer.site, initial=initial | {"lanes": [row.lane_id]})
    if withdrawal.is_valid():
        with refusals_on(withdrawal):
            paving.withdraw_records(project, request.user, [row], **withdrawal.cleaned_data)
            return scope.done("paving-record", "The row is withdrawn, and no longer counts.")
    if form.is_valid():
        with refusals_on(form):
            drafts = paving.drafts_of(**form.cleaned_data, corrects=row)
            paving.add_records(project, request.user, drafts)
            return scope.done("paving-record", "The row is corrected. The old one is kept.")
    correction = project.paving_records.filter(corrects=row).first()
    context = {"row": row, "form": form, "withdrawal": withdrawal, "correction": correction}
    return scope.page("one_record", "paving-record", **context)


def _initial(request: ProjectRequest) -> dict[str, Any]:
    kept = {name: request.GET[name] for name in (*KEPT, "from_m") if name in request.GET}
    return {"date": today(request.access.project), "lanes": request.GET.getlist("lanes"), **kept}


def _next(request: ProjectRequest) -> dict[str, Any]:
    kept = {name: request.POST.get(name, "") for name in KEPT}
    return kept | {"lanes": request.POST.getlist("lanes"), "from_m": request.POST["to_m"]}


def _detailed(records: QuerySet[PavingRecord]) -> QuerySet[PavingRecord]:
    related = records.select_related("lane", "mix", "created_by", "ended_by")
    return related.prefetch_related("layer__site__project")


def _listed(scope: Scope) -> QuerySet[PavingRecord]:
    records = PavingRecord.objects.filter(project=scope.project)
    records = records.filter(layer__site=scope.site) if scope.site else records
    return _detailed(records if "ended" in scope.request.GET else records.current())


def _with_flags(scope: Scope, records: list[PavingRecord]) -> list[tuple[PavingRecord, list[str]]]:
    titles: dict[int, list[str]] = {record.pk: [] for record in records}
    study = Study(scope.project, scope.site, on=LAST_DATE)
    for _, flag in flags_of(study) if records else ():
        for pk in titles.keys() & flag.record_ids:
            titles[pk].append(WORDING[flag.doubt][0])
    return [(record, sorted(set(titles[record.pk]))) for record in records]
