import pytest

from tests.fixtures.people import signed_in
from tests.fixtures.roads import lane_named, north_of_start


def test_tests_placed_by_name_follow_their_point(api, project, site, sheet):
    (follower,) = sheet("Test point", "P1")
    url = f"test-points/{project.test_points.get().pk}/"
    place = {"station": "0+250", "lane": lane_named(site, "R1").pk, "wheel_path": "right"}
    point = api("patch", url, {"place": place}).json()
    assert (point["test_count"], point["place"]["distance_m"]) == (1, 250)
    value = follower.measurements.get()
    assert (value.lon, value.lat) == pytest.approx(north_of_start(250, 2.625), abs=1e-8)

    renamed = api("patch", url, {"name": "Bridge"}).json()
    assert (renamed["name"], renamed["place"]) == ("Bridge", point["place"])
    assert api("delete", url).json()["error"]["code"] == "point_in_use"


def test_a_name_is_taken_in_any_spelling(api):
    assert api("post", "test-points/", {"name": "P1"}).status_code == 201
    assert "name" in api("post", "test-points/", {"name": "p-01"}).json()["error"]["fields"]


def test_a_technician_adds_a_point_by_a_click_and_deletes_it(project, site, technician, viewer):
    client, url = signed_in(technician), f"/projects/{project.pk}/road/points/"
    lon, lat = north_of_start(300, -2)
    typed = {"name": "P1", "source": "click", "lon": lon, "lat": lat}
    assert signed_in(viewer).post(f"{url}new/", typed).status_code == 403
    page = client.post(f"{url}new/", typed, follow=True)
    assert all(text in page.text for text in ("0+300.0", "L1", "2.00 m L"))
    client.post(f"{url}{project.test_points.get().pk}/delete/")
    assert not project.test_points.exists()
