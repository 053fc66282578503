from django.urls import include, path

from roadqa.results.review import api as endpoints
from roadqa.results.review import pages as views

PROJECT = "projects/<int:project_id>/"

_pages = [
    path("review/", views.review, name="review"),
    path("settings/review/", views.setting, name="review-setting"),
    path("tests/<int:test_id>/submit/", views.submit_again, name="test-submit"),
    path("tests/<int:test_id>/retest/", views.retest, name="test-retest"),
]
pages = [path(PROJECT, include(_pages))]

_api = [
    path("review/", endpoints.Setting.as_view(), name="api-review"),
    path("review/approve/", endpoints.Approve.as_view(), name="api-approve"),
    path("review/send-back/", endpoints.SendBack.as_view(), name="api-send-back"),
    path("tests/<int:test_id>/submit/", endpoints.SubmitAgain.as_view(), name="api-test-submit"),
    path("tests/<int:test_id>/retest/", endpoints.Retest.as_view(), name="api-test-retest"),
]
api = [path(PROJECT, include(_api))]
