"""The page on which a sheet's rows are checked and imported."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from roadqa.projects.access import ProjectRequest, technicians_page
from roadqa.projects.models import Project
from roadqa.surveys.changes import today
from roadqa.surveys.models import Sheet
from roadqa.surveys.pages.forms import ImportForm
from roadqa.surveys.pages.scope import Scope
from roadqa.surveys.sheets.importing import ROLES, import_sheet, preview_of, set_aside
from roadqa.ui.feedback import refusals_on

TABS = {"paving": "paving-record", "plan": "paving-plan"}
ROWS_SHOWN = 300


@technicians_page
def sheet_import(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    submission = get_object_or_404(project.submissions, pk=submission_id, method__in=TABS)
    scope, tab = Scope(request), TABS[submission.method]
    sheet = Sheet.objects.filter(submission=submission).first()
    answers = {key: name for key, name in request.GET.dict().items() if ":" in key and name}
    form = ImportForm(request.POST or None, initial={"revise_on": today(project)})
    if sheet and form.is_valid():
        request.access.require(ROLES[submission.method])
        with refusals_on(form):
            if "set_aside" in request.POST:
                set_aside(sheet, request.user)
                return scope.done(tab, sheet.outcome)
            import_sheet(sheet, request.user, answers, **form.answer(today(project)))
            return scope.done(tab, sheet.outcome)
    context: dict[str, object] = {"submission": submission, "sheet": sheet, "form": form}
    if sheet:
        preview = preview_of(sheet, answers)
        # Rows that need a person come first, however long the sheet.
        rows = sorted(preview.rows, key=lambda row: (not row.faults, row.standing == "recorded"))
        unknowns = [(key, each, answers.get(key)) for key, each in preview.unknowns.items()]
        unknowns += [(key, *each) for key, each in preview.recalled.items()]
        context |= {"preview": preview, "rows": rows[:ROWS_SHOWN], "unknowns": unknowns[:30]}
    may_import = request.access.has(ROLES[submission.method])
    has_plan = submission.method == "plan" and project.plan_revisions.exists()
    return scope.page(
        "import", tab, answers=answers, may_import=may_import, has_plan=has_plan, **context
    )
