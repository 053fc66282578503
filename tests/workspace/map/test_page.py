import re

import pytest

from roadqa.jobs.models import Event
from roadqa.results.editing import retract_tests
from roadqa.results.models import OwnQuantity
from tests.fixtures.people import signed_in
from tests.fixtures.roads import straight_site


def text(user, project, path=""):
    response = signed_in(user).get(f"/projects/{project.pk}/{path}")
    assert response.status_code == 200
    return response.content.decode()


@pytest.mark.parametrize(
    ("role", "can_add_road", "can_drop"),
    [("manager", True, True), ("technician", False, True), ("viewer", False, False)],
)
def test_each_role_is_told_only_what_it_can_do(request, project, role, can_add_road, can_drop):
    page = text(request.getfixturevalue(role), project)
    assert ("Add the road" in page) == can_add_road
    assert ("Drop test files" in page) == can_drop
    assert ("/samples/profile.csv" in page) == can_drop


def test_tests_with_no_position_are_counted_as_the_list_counts_them(
    project, site, send, viewer, technician
):
    assert "no position" not in text(viewer, project, "map/unplaced/")
    send("patch.csv", "Point,Chainage,MTD (mm)\nA,0+100,1.1\nB,,1.2\nC,,1.3\n")
    send("survey.csv", "From (m),To (m),Lane,MPD (mm)\n0,10,R1,1.1\n10,20,R1,1.2\n")
    assert "2 tests have no position" in text(viewer, project)
    retract_tests(project, project.tests.filter(name="B"), technician, "Wet surface")
    note = text(viewer, project, "map/unplaced/")
    assert "1 test has no position" in note
    assert f"/projects/{project.pk}/tests/?placed=no" in note


def test_with_no_road_no_test_is_asked_for_a_position(project, send, technician):
    sheet = send("patch.csv", "Point,MTD (mm)\nA,1.1\nB,1.2\n")
    assert sheet.tests.count() == 2
    paths = ("", "tests/", "files/", f"files/{sheet.pk}/")
    shown = "".join(text(technician, project, path) for path in paths)
    asking = ("have no position", "Place it", "No position yet", "No position</div>")
    assert [words for words in asking if words in shown] == []
    straight_site(project)
    assert "2 tests have no position" in text(technician, project)
    assert "Place it" in text(technician, project, "tests/")


@pytest.mark.parametrize("path", ["", "map/unplaced/"])
def test_a_stranger_finds_nothing(project, stranger, path):
    assert signed_in(stranger).get(f"/projects/{project.pk}/{path}").status_code == 404


def test_a_result_says_how_many_tests_have_no_position(project, site, send):
    send("patch.csv", "Point,Chainage,MTD (mm)\nA,0+100,1.1\nB,,1.2\nC,,1.3\n")
    assert Event.objects.filter(topic="results").latest("pk").data["unplaced"] == 2


def test_open_pages_hear_of_new_units_and_names(project, manager):
    def resyncs_after(path, **changes):
        response = signed_in(manager).patch(
            f"/api/v1/projects/{project.pk}/{path}", changes, content_type="application/json"
        )
        assert response.status_code == 200
        return Event.objects.filter(project_id=project.pk, topic="resync").count()

    mix = project.mixes.create(name="SMA")
    iri = OwnQuantity.objects.create(
        organisation=project.organisation, key="iri", label="IRI", unit="m/km"
    )
    assert resyncs_after("", units="us") == 1
    assert resyncs_after(f"mixes/{mix.pk}/", name="SMA 10") == 2
    assert resyncs_after(f"quantities/{iri.pk}/", label="Roughness") == 3


def test_a_browser_may_keep_the_roads_only_under_their_present_version(project, site, viewer):
    def version():
        return re.search(r'"roads-version" content="(\w+)"', text(viewer, project))[1]

    def roads(v):
        return signed_in(viewer).get(f"/api/v1/projects/{project.pk}/map/roads/", {"v": v})

    before = version()
    assert roads(before)["Cache-Control"].startswith("private, max-age=")
    project.sites.update(name="Mill Lane")
    assert version() != before
    assert roads(before).json()["sites"][0]["name"] == "Mill Lane"
    assert "Cache-Control" not in roads(before)
