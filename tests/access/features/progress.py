import datetime as dt

from roadqa.projects.models import Layer, LayerSection
from roadqa.projects.road import road_of
from roadqa.projects.sites import create_site
from roadqa.surveys import paving, planning, stacks
from tests.access.rules import MANAGER, TECHNICIAN, VIEWER
from tests.access.world import SECRET, for_routes
from workers.geometry.stations import Stationing

RULES = [
    (
        VIEWER,
        MANAGER,
        """progress progress-diagrams progress-quantities progress-checks paving-plan plan-discard
        layer-stacks layer-stack api-progress api-progress-checks api-progress-history
        api-progress-workbook api-plan-rows api-plan-row api-plan-revisions api-plan-revision
        api-plan-revision-rows api-work-calendar api-stack-layers api-stack-start api-stack-layer
        api-layer-sections api-layer-section""",
    ),
    (
        VIEWER,
        TECHNICIAN,
        "paving-record paving-row api-paving-rows api-paving-row api-paving-withdraw",
    ),
    (TECHNICIAN, TECHNICIAN, "sheet-import api-sheet"),
    (MANAGER, MANAGER, "plan-row layer-new layer-edit layer-section-new layer-section-edit"),
]


def add(project, people, send):
    # A site of its own, since one with records cannot be deleted.
    site = create_site(project, f"{SECRET} works", Stationing(500.0))
    layer = stacks.save_layer(site, Layer(), name=SECRET, thickness_mm=40)
    section, day = LayerSection(layer=layer), dt.date(2025, 3, 3)
    stacks.save_sections(site, [section], name=SECRET, from_m=200, to_m=220, is_gap=True)
    where = layer, list(road_of(site).lanes.values())[:1], 0, 100
    records, items = paving.drafts_of(*where, date=day), planning.drafts_of(*where, day, day)
    paving.add_records(project, people["technician"], records)
    planning.change_plan(project, people["manager"], items)
    rows = f"Date,Layer,Lane,From,To,Tonnes\n2025-03-04,{SECRET},R1,0,100,35\n"
    sheet = send(f"{SECRET} paving.csv", rows, accept_proposals=False)
    on_site = """layer-stack layer-new layer-edit layer-section-new layer-section-edit
        api-stack-layers api-stack-start api-stack-layer api-layer-sections api-layer-section"""
    planned = "plan-row plan-discard api-plan-row api-plan-revision api-plan-revision-rows"
    return {}, {
        **for_routes(on_site, site_id=site.pk, layer_id=layer.pk, section_id=section.pk),
        **for_routes(planned, item_id=items[0].pk, revision_id=items[0].revision_id),
        **for_routes("paving-row api-paving-row api-paving-withdraw", record_id=records[0].pk),
        **for_routes("sheet-import api-sheet", submission_id=sheet.pk),
    }
