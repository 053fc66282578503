from django.urls import path

from roadqa.surveys.api import entries, progress, stacks
from roadqa.surveys.pages import imports, layers, planning, recording, viewing

PAGE = "projects/<int:project_id>/progress/"
STACK = f"{PAGE}layers/<int:site_id>/"
pages = [
    path(PAGE, viewing.overview, name="progress"),
    path(f"{PAGE}diagrams/", viewing.diagrams, name="progress-diagrams"),
    path(f"{PAGE}quantities/", viewing.quantities, name="progress-quantities"),
    path(f"{PAGE}checks/", viewing.to_check, name="progress-checks"),
    path(f"{PAGE}record/", recording.record, name="paving-record"),
    path(f"{PAGE}record/<int:record_id>/", recording.one_record, name="paving-row"),
    path(f"{PAGE}plan/", planning.plan, name="paving-plan"),
    path(f"{PAGE}plan/<int:item_id>/", planning.one_item, name="plan-row"),
    path(f"{PAGE}plan/revisions/<int:revision_id>/discard/", planning.discard, name="plan-discard"),
    path(f"{PAGE}imports/<int:submission_id>/", imports.sheet_import, name="sheet-import"),
    path(f"{PAGE}layers/", layers.every_stack, name="layer-stacks"),
    path(STACK, layers.one_stack, name="layer-stack"),
    path(f"{STACK}new/", layers.layer_page, name="layer-new"),
    path(f"{STACK}<int:layer_id>/", layers.layer_page, name="layer-edit"),
    path(f"{STACK}sections/new/", layers.section_page, name="layer-section-new"),
    path(f"{STACK}sections/<int:section_id>/", layers.section_page, name="layer-section-edit"),
]

SITE = "sites/<int:site_id>/"
REVISION = "plan/revisions/<int:revision_id>/"
api = [
    path(f"projects/<int:project_id>/{address}", view.as_view(), name=f"api-{name}")
    for address, view, name in (
        ("progress/", progress.ProgressView, "progress"),
        ("progress/checks/", progress.ChecksView, "progress-checks"),
        ("progress/history/", progress.HistoryView, "progress-history"),
        ("progress/quantities.xlsx", progress.WorkbookView, "progress-workbook"),
        ("submissions/<int:submission_id>/sheet/", progress.SheetView, "sheet"),
        ("paving/", entries.Records, "paving-rows"),
        ("paving/<int:record_id>/", entries.RecordDetail, "paving-row"),
        ("paving/<int:record_id>/withdraw/", entries.WithdrawRecord, "paving-withdraw"),
        ("plan/items/", entries.Items, "plan-rows"),
        ("plan/items/<int:item_id>/", entries.ItemDetail, "plan-row"),
        ("plan/revisions/", entries.Revisions, "plan-revisions"),
        (REVISION, entries.RevisionDetail, "plan-revision"),
        (f"{REVISION}items/", entries.RevisionItems, "plan-revision-rows"),
        ("plan/calendar/", entries.Calendar, "work-calendar"),
        (f"{SITE}layers/", stacks.Layers, "stack-layers"),
        (f"{SITE}layers/start/", stacks.StartStack, "stack-start"),
        (f"{SITE}layers/<int:layer_id>/", stacks.LayerDetail, "stack-layer"),
        (f"{SITE}layer-sections/", stacks.Sections, "layer-sections"),
        (f"{SITE}layer-sections/<int:section_id>/", stacks.SectionDetail, "layer-section"),
    )
]
