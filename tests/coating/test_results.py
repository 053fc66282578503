import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from scipy import stats

from roadqa.coating import recording
from roadqa.coating.series import series_of
from roadqa.results.editing import retract_tests
from tests.coating.trays import by_eye, confirmed, photographed
from tests.fixtures.people import api_as, signed_in

ROLLED = {"aggregate": "Granite", "procedure": "rolling_bottle", "conditioning_h": 24}
PLAIN, DOSED = (40, 50, 45), (80, 85, 95)


def test_bottles_roll_up_and_an_additive_is_compared_by_welchs_interval(project, technician):
    plain, *_ = [by_eye(project, technician, value, **ROLLED) for value in PLAIN]
    dosed, *_ = [by_eye(project, technician, it, additive="Amine", **ROLLED) for it in DOSED]
    by_eye(project, technician, 70, **ROLLED | {"aggregate": " granite", "conditioning_h": 6})
    retract_tests(project, [by_eye(project, technician, 0, **ROLLED).test], technician, "Spilt")
    query = f"?series={plain.series}&series={dosed.series}"
    said = api_as(technician).get(f"/api/v1/projects/{project.pk}/coating/results/{query}").json()

    early, late = said["results"][0]["points"]
    assert early["coverage_pct"] == {"value": 70, "low": None, "high": None}
    # Student's t for two degrees of freedom is 4.303, and the standard error 5 / √3.
    assert late["coverage_pct"] == pytest.approx(
        {"value": 45, "low": 32.58, "high": 57.42}, abs=0.01
    )
    assert (late["reported"], late["basis"]) == ("45 % covered", "measured")
    low, high = stats.ttest_ind(DOSED, PLAIN, equal_var=False).confidence_interval()
    [difference] = said["differences"]
    assert difference["points_pct"] == pytest.approx({"value": 125 / 3, "low": low, "high": high})
    query = f"?series={dosed.series}&series={plain.series}"
    page = signed_in(technician).get(f"/projects/{project.pk}/coating/results/compare/{query}").text
    assert all(words in page for words in ("+41.7", "Better coated", "asks for 2 more"))


def test_two_trays_of_one_bottle_are_no_replicates(project, technician):
    for bottle, value in (("1", 40), ("1", 60), ("2", 80)):
        by_eye(project, technician, value, bottle=bottle, **ROLLED)
    by_eye(project, technician, 10, sample="Another delivery", **ROLLED)
    other, series = series_of(project, None)
    assert (series.points[0].bottles_pct, other.points[0].bottles_pct) == ([50, 80], [10])


def test_a_result_has_the_basis_of_its_weakest_tray(project, technician):
    by_eye(project, technician, 50, **ROLLED)
    tray = photographed(project, technician, 1, ROLLED)

    def standing(source):
        [point] = series_of(project, None, source)[0].points
        return point.basis, [member.is_by_eye for member in point.members]

    assert standing("best") == ("indicative", [True, False])
    recording.add_estimate(tray, technician, "Operator A", 60)
    assert standing("best") == ("measured", [True, True])
    assert standing("photo") == ("indicative", [False])
    confirmed(tray, technician)
    assert standing("best") == ("measured", [True, False])


def test_describing_many_changes_only_what_is_typed(project, technician):
    trays = [by_eye(project, technician, 50, bottle=bottle) for bottle in "12"]
    page = f"/projects/{project.pk}/coating/describe/?tray={trays[0].pk}&tray={trays[1].pk}"
    signed_in(technician).post(page, {"aggregate": "Granite", "time": 6, "operator": "Operator A"})
    said = project.trays.order_by("pk").values_list("bottle", "conditioning_h", "test__operator")
    assert list(said) == [("1", 6, "Operator A"), ("2", 6, "Operator A")]
    assert "Aggregate: Granite." in trays[0].test.history.last().reason


def test_no_pages_queries_grow_with_its_trays(project, manager):
    client, base = signed_in(manager), f"/projects/{project.pk}/coating/"
    series = confirmed(photographed(project, manager, 1, ROLLED), manager).series
    pages = [base + it for it in ("", "results/", f"results/compare/?series={series}", "grades/")]
    pages += [f"{base}validation/", f"/api/v1{base}trays/", f"/api/v1{base}results/"]

    def query_count():
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(page).status_code for page in pages} == {200}
        return len(queries)

    few = query_count()
    confirmed(photographed(project, manager, 2, ROLLED), manager)
    for number in range(4):
        by_eye(project, manager, 50, **ROLLED | {"binder": "50/70" * (number % 2)})
    assert query_count() == few


def test_one_time_is_one_point_however_it_was_rounded(project, technician):
    for value, hours in ((40, 10 / 60), (60, 0.16667)):
        by_eye(project, technician, value, **ROLLED | {"conditioning_h": hours})
    ((point,),) = (series.points for series in series_of(project, None))
    assert (point.time, point.coverage.value) == ("10 min", 50)


def test_an_edit_of_the_record_is_in_the_projects_history(project, technician):
    tray = by_eye(project, technician, 40, **ROLLED)
    recording.describe_trays([tray], technician, {"aggregate": "Basalt"})
    assert project.acts.get(kind="edited").summary == "Aggregate: Basalt, was Granite."
