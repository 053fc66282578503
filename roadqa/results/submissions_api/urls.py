from django.urls import URLPattern, path

from roadqa.results.submissions_api import views

ALL = "projects/<int:project_id>/submissions/"
ONE = f"{ALL}<int:submission_id>/"

pages: list[URLPattern] = []
api = [
    path("methods/", views.MethodList.as_view(), name="api-methods"),
    path(ALL, views.SubmissionList.as_view(), name="api-submissions"),
    path(ONE, views.SubmissionDetail.as_view(), name="api-submission"),
    path(f"{ONE}analyse/", views.SubmissionAnalyse.as_view(), name="api-submission-analyse"),
    path(f"{ONE}cancel/", views.SubmissionCancel.as_view(), name="api-submission-cancel"),
    path(f"{ONE}retry/", views.SubmissionRetry.as_view(), name="api-submission-retry"),
]
