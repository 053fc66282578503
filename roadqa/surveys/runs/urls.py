from django.urls import path

from roadqa.surveys.runs import api as endpoints
from roadqa.surveys.runs import pages as views

SURVEYS = "projects/<int:project_id>/surveys/"
SURVEY = f"{SURVEYS}<int:survey_id>/"
PASS = f"{SURVEY}passes/<int:number>/"

pages = [
    path(SURVEYS, views.surveys, name="surveys"),
    path(SURVEY, views.survey, name="survey"),
    path(f"{SURVEY}read/", views.read_again, name="survey-read"),
    path(f"{SURVEY}files/", views.add_file, name="survey-file"),
    path(f"{PASS}place/", views.place, name="survey-place"),
    path(f"{PASS}withdraw/", views.withdraw, name="survey-withdraw"),
]
api = [
    path(SURVEYS, endpoints.Surveys.as_view(), name="api-surveys"),
    path(f"{SURVEY}labels/", endpoints.Labels.as_view(), name="api-survey-labels"),
    path(f"{SURVEY}files/", endpoints.Files.as_view(), name="api-survey-files"),
    path(PASS, endpoints.OnePass.as_view(), name="api-survey-pass"),
    path(f"{PASS}confirmation/", endpoints.Confirmation.as_view(), name="api-survey-confirmation"),
]
