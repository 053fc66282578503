from django.urls import include, path

from roadqa.results.records import changing, evidence, table
from roadqa.results.records.api import tests
from roadqa.results.records.api.evidence import Along, Artefact

TESTS = "projects/<int:project_id>/tests/"

_pages = [
    path("", table.tests, name="tests"),
    path("edit/", changing.edit_many, name="tests-edit"),
    path("retract/", changing.retract, name="tests-retract"),
    path("<int:test_id>/", evidence.page, name="test"),
    path("<int:test_id>/panel/", evidence.panel, name="test-panel"),
    path("<int:test_id>/rerun/", evidence.rerun, name="test-rerun"),
    path("<int:test_id>/edit/", changing.edit, name="test-edit"),
    path("<int:test_id>/move/", changing.move, name="test-move"),
    path("<int:test_id>/retract/", changing.retract, name="test-retract"),
    path("<int:test_id>/reinstate/", changing.reinstate, name="test-reinstate"),
]
pages = [path(TESTS, include(_pages))]

_api = [
    path("", tests.Tests.as_view(), name="api-tests"),
    path("<int:test_id>/", tests.TestDetail.as_view(), name="api-test"),
    path("<int:test_id>/move/", tests.Move.as_view(), name="api-test-move"),
    path("<int:test_id>/retract/", tests.Retract.as_view(), name="api-test-retract"),
    path("<int:test_id>/reinstate/", tests.Reinstate.as_view(), name="api-test-reinstate"),
    path("<int:test_id>/along/", Along.as_view(), name="api-test-along"),
    path(
        "<int:test_id>/analyses/<int:analysis_id>/<str:name>",
        Artefact.as_view(),
        name="api-test-artefact",
    ),
]
api = [path(TESTS, include(_api))]
