from django.urls import path

from roadqa.acceptance.lots import api as lots_api
from roadqa.acceptance.lots import exports, lot_page
from roadqa.acceptance.lots import pages as lots_pages
from roadqa.acceptance.specifications import api as limits_api
from roadqa.acceptance.specifications import pages as limits_pages

LOT = "lots/<int:lot_id>/"
pages = [
    path(f"projects/<int:project_id>/{address}", view, name=name)
    for address, view, name in (
        ("lots/", lots_pages.lots, "lots"),
        ("lots/cut/", lots_pages.cut, "lots-cut"),
        ("lots/comparison/", lots_pages.comparison, "lots-comparison"),
        ("lots/limits/", limits_pages.specification, "specification"),
        (
            "lots/limits/versions/<int:version>/",
            limits_pages.specification,
            "specification-version",
        ),
        ("lots/limits/new/", limits_pages.limit, "limit-new"),
        ("lots/limits/<int:number>/", limits_pages.limit, "limit-edit"),
        (LOT, lot_page.lot, "lot"),
        (f"{LOT}edit/", lots_pages.edit, "lot-edit"),
        (f"{LOT}decisions/<int:decision_id>/", lot_page.decision, "lot-decision"),
        (f"{LOT}draws/", lot_page.draw, "lot-draw"),
        (f"{LOT}draws/<int:draw_id>/points/", lot_page.points, "lot-points"),
    )
]
api = [
    path(f"projects/<int:project_id>/{address}", view.as_view(), name=f"api-{name}")
    for address, view, name in (
        ("specifications/", limits_api.Specifications, "specifications"),
        ("specifications/<int:version>/", limits_api.SpecificationDetail, "specification"),
        ("limits/", limits_api.Limits, "limits"),
        ("limits/presets/", limits_api.Presets, "limit-presets"),
        ("limits/lines/", lots_api.LimitLines, "limit-lines"),
        ("limits/<int:number>/", limits_api.LimitDetail, "limit"),
        ("lots/", lots_api.Lots, "lots"),
        ("lots/outlines/", lots_api.Outlines, "lot-outlines"),
        ("lots/accept/", lots_api.AcceptPassing, "lots-accept"),
        ("lots/comparison/", lots_api.Verification, "lots-comparison"),
        (LOT, lots_api.LotDetail, "lot"),
        (f"{LOT}verdict/", lots_api.FreshVerdict, "lot-verdict"),
        (f"{LOT}decisions/", lots_api.Decisions, "lot-decisions"),
        (f"{LOT}decisions/<int:decision_id>/", lots_api.FrozenVerdict, "lot-decision"),
        (f"{LOT}draws/", lots_api.Draws, "lot-draws"),
        (f"{LOT}draws/<int:draw_id>/points/", lots_api.DrawPoints, "lot-points"),
        ("lots.csv", exports.LotsCsv, "lots-csv"),
        ("lots.xlsx", exports.LotsWorkbook, "lots-xlsx"),
    )
]
