from django.urls import include, path

from roadqa.results.records import evidence
from roadqa.results.records.api import evidence as evidence_api

TESTS = "projects/<int:project_id>/tests/"

_test = [
    path("", evidence.page, name="test"),
    path("panel/", evidence.panel, name="test-panel"),
    path("rerun/", evidence.rerun, name="test-rerun"),
]
pages = [path(f"{TESTS}<int:test_id>/", include(_test))]

_test_api = [
    path("along/", evidence_api.Along.as_view(), name="api-test-along"),
    path(
        "analyses/<int:analysis_id>/<str:name>",
        evidence_api.Artefact.as_view(),
        name="api-test-artefact",
    ),
]
api = [path(f"{TESTS}<int:test_id>/", include(_test_api))]
