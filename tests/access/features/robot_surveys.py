from tests.access.rules import NOBODY, TECHNICIAN, VIEWER
from tests.access.world import SECRET
from tests.surveys.runs import days

RULES = [
    (VIEWER, NOBODY, "surveys survey"),
    (VIEWER, TECHNICIAN, "api-surveys api-survey-pass api-survey-labels"),
    (TECHNICIAN, TECHNICIAN, "survey-read survey-file survey-place survey-withdraw"),
    (TECHNICIAN, TECHNICIAN, "api-survey-files api-survey-confirmation"),
]


def add(project, people, send):
    survey = send(f"{SECRET} survey.csv", days.log(3))
    return {"survey_id": survey.pk, "number": 1}, {}
