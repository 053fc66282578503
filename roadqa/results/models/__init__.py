from roadqa.results.models.measurement import Measurement, OwnQuantity
from roadqa.results.models.submission import Submission, SubmissionFile
from roadqa.results.models.test import Analysis, Change, Test

__all__ = [
    "Analysis",
    "Change",
    "Measurement",
    "OwnQuantity",
    "Submission",
    "SubmissionFile",
    "Test",
]
