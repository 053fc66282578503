from roadqa.acceptance.models.lot import Decision, Draw, Lot, LotsVersion, Outcome
from roadqa.acceptance.models.report import Letterhead, Report, ReportItem, ReportNumber
from roadqa.acceptance.models.specification import Limit, Specification

__all__ = [
    "Decision",
    "Draw",
    "Letterhead",
    "Limit",
    "Lot",
    "LotsVersion",
    "Outcome",
    "Report",
    "ReportItem",
    "ReportNumber",
    "Specification",
]
