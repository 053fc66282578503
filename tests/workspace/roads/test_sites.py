import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.projects.models import Project
from roadqa.workspace.roads.chainage import same_station
from roadqa.workspace.roads.sites import add_site
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.roads import START, north_of_start, straight_site
from workers.geometry.stations import Equation, Stationing


def rows(prefix, *given):
    fields = {f"{prefix}-{n}-{key}": it for n, row in enumerate(given) for key, it in row.items()}
    return {f"{prefix}-TOTAL_FORMS": len(given), f"{prefix}-INITIAL_FORMS": 0, **fields}


def test_equations_are_stated_as_back_and_ahead(api):
    equations = [
        {"back_m": 1500, "ahead_m": 5000, "increasing": True},
        {"back_m": 5200, "ahead_m": 900, "increasing": False},
    ]
    body = {"name": "A1", "start_station_m": 1000, "end_station_m": 800, "equations": equations}
    site = api("post", "sites/", body).json()
    assert (site["length_m"], site["end_station_m"]) == (500 + 200 + 100, 800)
    assert (site["equations"], site["has_centreline"]) == (equations, False)
    assert api("get", f"sites/{site['id']}/centreline/").status_code == 404


def test_a_drawn_line_comes_back_as_it_went(api):
    coordinates = [START, north_of_start(750)]
    site = api("post", "sites/", {"name": "A1", "coordinates": coordinates}).json()
    assert site["length_m"] == pytest.approx(750)
    stored = api("get", f"sites/{site['id']}/centreline/").json()["coordinates"]
    assert stored == [pytest.approx(pair, abs=1e-9) for pair in coordinates]
    assert api("delete", f"sites/{site['id']}/").status_code == 204
    assert api("get", "sites/").json()["count"] == 0


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "either"),
        ({"end_station_m": -5}, "must come after 0+000.0"),
        ({"end_station_m": "nan"}, "valid number"),
        ({"end_station_m": 9e6}, "the limit is 5,000 km"),
        ({"coordinates": [START, START]}, "two different points"),
        ({"coordinates": [START, [10, 95]]}, "latitude"),
        ({"coordinates": [START, [-170, -50]]}, "the limit is 5,000 km"),
        ({"end_station_m": 900, "equations": [{"back_m": -1, "ahead_m": 0}]}, "does not come"),
        ({"end_station_m": 900, "name": "a 01"}, "already has a site called “A1”"),
    ],
)
def test_a_bad_site_is_refused_with_the_cause(api, site, body, words):
    response = api("post", "sites/", {"name": "New", **body})
    assert response.status_code == 400
    assert words in response.json()["error"]["message"]


def test_a_station_in_a_gap_goes_to_its_equation():
    old, new = Stationing(1000), Stationing(1000, 0, (Equation(400, 600),))
    assert [same_station(m, old, new) for m in (300, 500, 700)] == [300, 400, 500]


def test_the_chainage_form_is_in_feet_for_a_us_project(project, site, manager):
    Project.objects.update(units="us")
    client, url = signed_in(manager), f"/projects/{project.pk}/road/sites/{site.pk}/"
    typed = {"form": "chainage", "start_station_m": "10+00"}
    equation = {"back_m": "20+00", "ahead_m": "25+00"}
    page = client.post(url, typed | rows("equations", {}, equation), follow=True)
    site.refresh_from_db()
    assert site.start_station_m == pytest.approx(304.8)
    assert site.equations[0]["distance_m"] == pytest.approx(304.8)
    assert 'value="25+00"' in page.text

    past = client.post(url, typed | rows("equations", equation | {"back_m": "99+00"}))
    assert "past the end" in past.text
    assert 'value="99+00"' in past.text

    client.post(url, typed | rows("equations", {}) | {"equations-INITIAL_FORMS": 1})
    site.refresh_from_db()
    assert site.equations == []


@pytest.mark.parametrize("coordinates", ["", "[[10, 50]]", '{"a": 1}', '[[10, 50], ["x", 1]]', "["])
def test_the_drawing_page_asks_for_a_proper_line(project, manager, coordinates):
    typed = {"name": "A1", "start_station_m": "0", "coordinates": coordinates}
    page = signed_in(manager).post(f"/projects/{project.pk}/road/draw/", typed)
    assert "at least two points" in page.text


def test_only_managers_change_the_road(project, site, technician, stranger):
    url = f"/api/v1/projects/{project.pk}/sites/{site.pk}/"
    assert api_as(technician).get(url).status_code == 200
    assert api_as(technician).delete(url).status_code == 403
    assert api_as(stranger).get(url).status_code == 404
    page = f"/projects/{project.pk}/road/sites/{site.pk}/"
    assert "Rename" not in signed_in(technician).get(page).text
    assert signed_in(technician).post(page, {"form": "name", "name": "B"}).status_code == 403


def test_another_projects_site_is_not_found(api, agency):
    foreign = straight_site(Project.objects.create(organisation=agency, name="Other"))
    for address in ("", "centreline/", "lanes/", "carriageways/"):
        assert api("get", f"sites/{foreign.pk}/{address}").status_code == 404


@pytest.mark.parametrize("address", ["/projects/{}/road/", "/api/v1/projects/{}/sites/"])
def test_more_sites_take_no_more_queries(project, site, manager, address):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert client.get(address.format(project.pk)).status_code == 200
        return len(captured)

    client = signed_in(manager)
    before = queries()
    for name in "BCD":
        add_site(project, manager, name, 0, 100)
    assert queries() == before
