import pytest

from roadqa.projects.road import road_of
from roadqa.results.submitting import resubmit
from roadqa.workspace.roads.sites import add_site, delete_site, edit_site
from tests.outside_data import outside
from tests.workers.geometry.road.files import alignment, landxml, line
from tests.workspace.roads.files import UTM_32, design, track

BROKEN = alignment(line("0 0", "0 100") + line("0 150", "0 300"), "Broken")


def test_a_file_that_leaves_nothing_open_becomes_a_site(drop, project):
    submission = drop("m3.xml", outside("roads/m3/M3_RS-CL.tg.xml").read_bytes())
    site = project.sites.get()
    assert submission.result["values"]["length_m"] == pytest.approx(1266.246, abs=0.01)
    assert site.crs == "EPSG:3875"
    assert road_of(site).centreline.position(0) == pytest.approx((21.5616, 61.1520), abs=1e-4)


def test_a_design_in_survey_feet_keeps_its_foot(post, project):
    post("indot.xml", outside("roads/indot/twin_branch.xml").read_bytes(), settings={"crs": "none"})
    site = project.sites.get()
    assert site.foot == "us_ft"
    assert site.length_m == pytest.approx(2796.679 * 1200 / 3937, abs=0.01)


@pytest.mark.parametrize(
    ("names", "given", "asked"),
    [(["A"], {}, "crs"), (["A", "B"], {"crs": UTM_32}, "name"), (["A"], {"crs": "4326"}, "crs")],
)
def test_an_open_point_is_a_question_for_a_program_only(drop, project, names, given, asked):
    in_browser = drop("road.xml", design(*names), settings=given)
    assert in_browser.job.state == "succeeded"
    by_program = drop("road.xml", design(*names), settings=given, accept_proposals=True)
    assert by_program.job.problem["setting"] == asked
    assert not project.sites.exists()


def test_settings_name_the_alignment_and_its_system(post, project):
    post("road.xml", design("A", "B"), settings={"name": "b", "crs": UTM_32})
    site = project.sites.get()
    assert (site.name, site.length_m, site.start_station_m) == ("B", 500, 1000)


def test_a_site_without_geometry_takes_an_explicit_answer(post, project, manager, run_jobs):
    submission = post("road.xml", design("A"), settings={"crs": "none"})
    assert project.sites.get().centreline is None
    resubmit(submission, manager, settings={"crs": UTM_32})
    run_jobs()
    assert road_of(project.sites.get()).centreline.position(0)[0] == pytest.approx(9)


def test_the_same_file_and_a_rerun_never_double_a_site(post, project, manager, run_jobs):
    submission = post("a1.geojson", track())
    edit_site(project.sites.get(), manager, name="Renamed")
    post("again.geojson", track())
    resubmit(submission, manager)
    assert [job.state for job in run_jobs()] == ["succeeded"]
    assert project.sites.get().name == "Renamed"


def test_a_deleted_site_comes_back_with_its_file(drop, project, manager):
    drop("a1.geojson", track())
    delete_site(project.sites.get(), manager)
    drop("a1.geojson", track())
    assert project.sites.get().name == "A1"


def test_a_site_of_the_same_name_is_replaced_only_when_told(post, project, manager):
    add_site(project, manager, "a-1", 5000, 7010)
    assert post("a1.geojson", track()).job.problem["setting"] == "site"
    told = {"site": "A1"}
    assert post("a1.geojson", track(), settings=told).job.problem["setting"] == "keep_length"
    post("a1.geojson", track(), settings={"keep_length": "false"})
    site = project.sites.get()
    assert (site.start_station_m, site.length_m) == pytest.approx((5000, 2000))


def test_a_person_is_asked_whether_a_line_is_for_a_site_that_has_none(drop, project, manager):
    add_site(project, manager, "Main road", 0, 2000)
    assert drop("a1.geojson", track()).job.state == "succeeded"
    assert project.sites.get().centreline is None


def test_a_technicians_file_waits_for_a_manager(send, drop, project):
    submission = send("a1.geojson", track())
    assert [each["code"] for each in submission.result["warnings"]] == ["waits_for_manager"]
    assert not project.sites.exists()
    drop("a1.geojson", track())
    assert project.sites.count() == 1


def test_a_file_of_broken_alignments_fails_with_the_cause(drop):
    submission = drop("road.xml", landxml(BROKEN))
    assert submission.job.state == "failed"
    assert "Broken" in submission.job.problem["message"]
