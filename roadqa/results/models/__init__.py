from roadqa.results.models.act import Act, HistoryEnd
from roadqa.results.models.measurement import Measurement, OwnQuantity
from roadqa.results.models.review import Review
from roadqa.results.models.rig import Rig
from roadqa.results.models.rollup import Block, Redraw, Summary
from roadqa.results.models.submission import Submission, SubmissionFile
from roadqa.results.models.test import Analysis, Change, Test

__all__ = [
    "Act",
    "Analysis",
    "Block",
    "Change",
    "HistoryEnd",
    "Measurement",
    "OwnQuantity",
    "Redraw",
    "Review",
    "Rig",
    "Submission",
    "SubmissionFile",
    "Summary",
    "Test",
]
