from roadqa.surveys.models.extents import ConfirmedSurvey, SurveyExtent, SurveyStep
from roadqa.surveys.models.paving import PavingRecord, Sheet
from roadqa.surveys.models.plan import PlanItem, PlanRevision, Weighting, WorkCalendar
from roadqa.surveys.models.run import SurveyEnd, SurveyLabels
from roadqa.surveys.models.version import WorksVersion

__all__ = [
    "ConfirmedSurvey",
    "PavingRecord",
    "PlanItem",
    "PlanRevision",
    "Sheet",
    "SurveyEnd",
    "SurveyExtent",
    "SurveyLabels",
    "SurveyStep",
    "Weighting",
    "WorkCalendar",
    "WorksVersion",
]
