import pytest

from roadqa.results.editing import edit_tests, move_tests, reinstate_tests, retract_tests
from roadqa.results.models import Analysis
from roadqa.results.submitting import resubmit, submit
from roadqa.uploads.store import store_upload
from tests.fixtures.results import sine_profile
from workers.refusals import Refusal

SHEET = "Point,Chainage,MTD (mm)\nP1,0+100,1.1\nP2,0+200,1.3\n"


def current(project, quantity):
    chosen = project.measurements.current().filter(quantity=quantity)
    return list(chosen.order_by("value").values_list("value", flat=True))


def test_the_same_file_twice_counts_once(project, site, send):
    first, second = send("a.csv", SHEET), send("copy of a.csv", SHEET)
    assert (first.pk, first.job_id) == (second.pk, second.job_id)
    assert current(project, "mtd_mm") == [1.1, 1.3]


def test_new_settings_supersede_and_erase_nothing(project, send):
    send("run.csv", sine_profile(10))
    submission = send("run.csv", sine_profile(10), settings={"mtd_conversion": "iso"})
    [mpd_mm] = current(project, "mpd_mm")
    assert current(project, "mtd_mm") == pytest.approx([1.1 * mpd_mm])
    analyses = project.tests.get().analyses.all()
    assert [each.state for each in analyses] == ["current", "superseded"]
    assert analyses[0].input_hashes == [submission.files.get().upload.sha256]
    assert project.measurements.count() == 4


def test_a_refused_rerun_leaves_the_earlier_result(project, send):
    send("run.csv", sine_profile(10))
    submission = send("run.csv", sine_profile(10), settings={"start_mm": 50_000})
    assert submission.job.problem["code"] == "too_short"
    assert len(current(project, "mpd_mm")) == 1


def test_a_rerun_keeps_what_people_did(project, site, send, technician, run_jobs):
    submission = send("a.csv", SHEET)
    moved, retracted = project.tests.order_by("name")
    move_tests(project, [moved], technician, station_m=150)
    edit_tests(project, [moved], technician, operator="Crew B")
    retract_tests(project, [retracted], technician, "Wet surface")
    resubmit(submission, technician)
    run_jobs()
    measurement = project.measurements.current().get()
    assert (measurement.from_m, measurement.test.operator) == (pytest.approx(150), "Crew B")


def test_retracting_can_be_undone_and_both_are_in_the_history(project, send, technician):
    send("a.csv", SHEET)
    test = project.tests.get(name="P1")
    retract_tests(project, [test], technician, "Wrong sand")
    assert current(project, "mtd_mm") == [1.3]
    assert Analysis.objects.get(test=test).state == "retracted"
    reinstate_tests(project, [test], technician)
    assert current(project, "mtd_mm") == [1.1, 1.3]
    assert [change.action for change in test.history.all()] == ["reinstated", "retracted"]


@pytest.mark.parametrize(
    ("content", "code"), [(b"", "empty_file"), (bytes(range(256)) * 9, "unknown_kind")]
)
def test_a_bad_file_is_kept_and_others_go_on(project, send, content, code):
    refused = send("bad.dat", content)
    assert (refused.job.state, refused.job.problem["code"]) == ("failed", code)
    assert refused.files.get().upload.local_path.read_bytes() == content
    assert send("a.csv", SHEET).job.state == "succeeded"


def test_a_workbook_that_is_cut_short_is_refused_as_that(send):
    cut = send("sheet.xlsx", b"PK\x03\x04" + bytes(range(256)))
    assert cut.problem["code"] == "bad_workbook"


def test_a_mapping_is_confirmed_once(project, send, technician, run_jobs):
    asked = send("monday.csv", "Spot,Reading\nP1,1.1\n", accept_proposals=False)
    assert (asked.job.state, asked.job.problem["setting"]) == ("needs_answer", "mapping")
    mapping = {"Spot": "point", "Reading": "mtd_mm"}
    resubmit(asked, technician, settings={"mapping": mapping})
    run_jobs()
    send("tuesday.csv", "READING;spot\n1,4;P2\n", accept_proposals=False)
    assert current(project, "mtd_mm") == [1.1, 1.4]


def test_unknown_details_are_refused_by_name(send):
    with pytest.raises(Refusal, match="colour"):
        send("a.csv", SHEET, details={"colour": "red"})


def test_a_drop_of_many_files_leaves_the_quick_queue_free(project, technician, run_jobs):
    for number in range(10):
        upload, _ = store_upload(project, "a.csv", f"{SHEET}P3,0+30{number},1\n".encode(), None)
        submit(project, technician, [(upload, "a.csv")], accept_proposals=True)
    queues = [job.queue for job in run_jobs() if job.kind == "analyse"]
    assert queues == ["quick"] * 4 + ["batch"] * 6


def test_a_rows_warning_is_on_its_own_test(project, send):
    send("a.csv", "Point,BPN,Temperature (°C)\nP1,60,20\nP2,60,55\n")
    warned = {test.name: len(test.analysis.warnings) for test in project.tests.all()}
    assert warned == {"P1": 0, "P2": 1}
