import pytest
from django.template.loader import render_to_string
from pyproj import Transformer

from roadqa.projects.access import Access
from roadqa.projects.road import road_of
from roadqa.results.submitting import resubmit
from roadqa.workspace.roads.importing import waiting_files
from roadqa.workspace.roads.sites import add_site
from tests.fixtures.people import signed_in
from tests.outside_data import outside
from tests.workspace.roads.files import UTM_32, design, track
from tests.workspace.roads.test_method import BROKEN

DESIGN_START = Transformer.from_crs(UTM_32, 4326, always_xy=True).transform(500_000, 5_540_000)


def address(submission):
    return f"road-imports/{submission.pk}/"


def test_a_file_lists_its_alignments_and_what_it_could_not_read(api, drop):
    url = address(
        drop("road.xml", design("A", "B").replace("</Alignments>", f"{BROKEN}</Alignments>"))
    )
    file = api("get", url).json()
    assert [(each["name"], each["chainage"]) for each in file["alignments"]] == [
        ("A", "1+000.0 to 1+500.0"),
        ("B", "1+000.0 to 1+500.0"),
    ]
    assert "Broken" in file["refusals"][0]


def test_the_tray_counts_a_road_file_as_to_import_until_it_is(api, drop, project, manager):
    file = drop("road.xml", design("A"))
    client, tray = signed_in(manager), f"/projects/{project.pk}/files/tray/?ids={file.pk}"
    assert "data-to-import" in client.get(tray).text
    api("post", address(file), {"crs": UTM_32, "sites": [{"alignment": "A", "name": "A1"}]})
    card = client.get(tray).text
    assert 'data-state="succeeded"' in card
    assert "data-to-import" not in card


def test_a_preview_shows_where_a_line_would_lie_and_saves_nothing(api, drop, project):
    url = address(drop("road.xml", design("A")))
    (line,) = api("post", f"{url}preview/", {"crs": UTM_32, "alignments": ["A"]}).json()
    assert line["coordinates"][0] == pytest.approx(DESIGN_START, abs=1e-7)
    assert "Germany" in line["system"]["area"]
    assert line["system"]["note"] == ""
    (line,) = api("post", f"{url}preview/", {"crs": "27700", "alignments": ["A"]}).json()
    assert "far outside" in line["problem"]
    assert not project.sites.exists()


def test_a_system_that_puts_the_road_outside_its_own_area_is_doubted(api, drop):
    """Zone 32's southern half is tolerated this near the equator, but is not meant for it."""
    url = address(drop("road.xml", design("A").replace("5540", "10150")))
    (line,) = api("post", f"{url}preview/", {"crs": "EPSG:32732", "alignments": ["A"]}).json()
    assert line["coordinates"][0][1] > 1
    assert "outside the area" in line["system"]["note"]


def test_systems_are_found_by_words_by_a_place_and_from_the_project(api, drop):
    def codes(text=""):
        return [each["code"] for each in api("get", f"{url}systems/?q={text}").json()]

    url = address(drop("road.xml", design("A", "B")))
    assert codes() == []
    assert UTM_32 in codes("wgs 84 utm 32N")
    assert "EPSG:25832" in codes("50.0, 9.0")
    api("post", url, {"crs": UTM_32, "sites": [{"alignment": "A"}]})
    assert codes()[0] == UTM_32


def test_alignments_become_new_sites_or_give_geometry(api, drop, project, manager, sheet):
    old = add_site(project, manager, "Old", 1200, 1400)
    (test,) = sheet("Chainage", "1+300")
    url = address(drop("road.xml", design("A", "B")))
    sites = [{"alignment": "A", "site": old.pk}, {"alignment": "B", "name": "Ramp"}]
    made = api("post", url, {"crs": UTM_32, "sites": sites}).json()
    assert [(each["name"], each["length_m"]) for each in made] == [("Old", 500), ("Ramp", 500)]
    assert test.measurements.get().from_m == 300
    again = api("post", url, {"crs": UTM_32, "sites": [{"alignment": "B", "name": "Twice"}]})
    assert "already imported" in again.json()["error"]["message"]


def test_a_file_sent_for_a_site_is_proposed_for_it(api, drop, site):
    url = address(drop("new.geojson", track("Other", 1900), settings={"site": "A1"}))
    assert api("get", url).json()["alignments"][0]["proposed_site"] == site.pk
    assert api("get", f"sites/{site.pk}/").json()["length_m"] == pytest.approx(2000)


def test_a_second_alignment_does_not_take_the_first_ones_site(post, project):
    post("road.xml", design("A", "B"), settings={"name": "A", "crs": UTM_32, "site": "Main"})
    post("road.xml", design("A", "B"), settings={"name": "B"})
    assert [site.name for site in project.sites.all()] == ["Main", "B"]


def test_a_file_waits_on_the_road_page_only_until_it_is_first_imported(api, drop, project):
    submission = drop("road.xml", design("A"))
    assert list(waiting_files(project)) == [submission]
    body = {"crs": UTM_32, "sites": [{"alignment": "A"}]}
    (site,) = api("post", address(submission), body).json()
    api("delete", f"sites/{site['id']}/")
    assert not waiting_files(project)


def test_an_import_is_all_or_nothing(api, drop, project):
    url = address(drop("road.xml", design("A", "B")))
    sites = [{"alignment": "A", "name": "Same"}, {"alignment": "B", "name": "same"}]
    assert api("post", url, {"crs": UTM_32, "sites": sites}).status_code == 400
    assert not project.sites.exists()


def test_a_track_keeps_the_start_chainage_of_the_site_it_is_given_to(api, drop, project, manager):
    site = add_site(project, manager, "A1", 5000, 7010)
    url = address(drop("a1.geojson", track()))
    choice = {"alignment": "A1", "site": site.pk}
    assert api("post", url, {"sites": [choice]}).json()["error"]["code"] == "lengths_differ"
    (made,) = api("post", url, {"sites": [choice | {"keep_length": True}]}).json()
    assert (made["start_station_m"], made["end_station_m"]) == (5000, 7010)


def test_a_rerun_does_not_undo_a_system_corrected_on_the_import_page(
    api, post, project, manager, run_jobs
):
    submission = post("road.xml", design("A"), settings={"crs": "EPSG:32633"})
    choice = {"alignment": "A", "site": project.sites.get().pk}
    api("post", address(submission), {"crs": UTM_32, "sites": [choice]})
    resubmit(submission, manager)
    run_jobs()
    assert project.sites.get().crs == UTM_32


def test_stn02_keeps_its_equation_as_a_chainage_only_site(api, drop, project):
    url = address(drop("stn02.xml", outside("roads/stn02/Alignment_STN02.xml").read_bytes()))
    name = api("get", url).json()["alignments"][0]["name"]
    api("post", url, {"crs": "none", "sites": [{"alignment": name}]})
    stationing = road_of(project.sites.get()).stationing
    assert stationing.station_at(353.1) == pytest.approx(200, abs=0.01)
    assert stationing.station_at(1109.3721) == pytest.approx(5430, abs=0.01)


def test_the_summary_offers_the_import_to_managers_only(rf, drop, project, manager, technician):
    def summary(user, submission):
        request = rf.get("/")
        request.access = Access(user, project)
        context = {"submission": submission, "request": request}
        return render_to_string("roads/submission_summary.html", context)

    waiting = drop("road.xml", design("A"))
    assert "Import the road" in summary(manager, waiting)
    assert "Only a manager" in summary(technician, waiting)
    assert "2,000.0 m" in summary(manager, drop("a1.geojson", track()))
