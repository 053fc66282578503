from roadqa.acceptance.models.lot import Decision, Draw, Lot, LotsVersion, Outcome
from roadqa.acceptance.models.nonconformance import Disposition, NonConformance, NonConformancePhoto
from roadqa.acceptance.models.report import Letterhead, Report, ReportItem, ReportNumber
from roadqa.acceptance.models.specification import Limit, Specification

__all__ = [
    "Decision",
    "Disposition",
    "Draw",
    "Letterhead",
    "Limit",
    "Lot",
    "LotsVersion",
    "NonConformance",
    "NonConformancePhoto",
    "Outcome",
    "Report",
    "ReportItem",
    "ReportNumber",
    "Specification",
]
