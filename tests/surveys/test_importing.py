import pytest

from roadqa.results.submitting import resubmit
from roadqa.surveys import paving
from roadqa.surveys.models import PlanItem
from roadqa.surveys.sheets.methods import submit_pasted
from tests.fixtures.people import api_as, signed_in
from tests.surveys.conftest import Works
from workers.geometry.stations import Equation, Stationing

HEAD = "Date,Layer,Lane,From,To,Width,Tonnes,Mix\n"
DAY = "2025-03-03,base,r1,0+000,0+200,3.5,310,AC 32\n"


def recorded(project):
    return list(project.paving_records.current().order_by("pk"))


def test_a_dropped_sheet_waits_with_its_faults_by_row(works, send):
    rows = (
        "2025-03-04,BC,R1,0+000,0+100,,,\n2025-03-04,Base,R1,0+900,1+200,,,\nsoon,Base,R1,0,9,,,\n"
    )
    submission = send("week.csv", HEAD + DAY + rows, accept_proposals=False)
    address = f"submissions/{submission.pk}/sheet/"
    preview = works.get(address)
    assert [(row["place"], len(row["faults"])) for row in preview["rows"]] == [
        *(("Row 2", 0), ("Row 3", 1), ("Row 4", 1), ("Row 5", 1))
    ]
    assert preview["unknown_names"] == ["layer:BC"]
    refused = works.api.post(works.url(address), {}, format="json").json()["error"]
    assert "Row 4: 1+200 is not on the site" in refused["message"]
    assert recorded(works.project) == []
    page = f"/projects/{works.project.pk}/progress/imports/{submission.pk}/?layer:BC=Binder course"
    client = signed_in(works.user)
    assert (
        "Check and import"
        in client.get(f"/projects/{works.project.pk}/files/{submission.pk}/").text
    )
    assert "Import 2 rows, and leave out 2" in client.get(page).text
    client.post(page, {"skip_faults": "true"})
    assert works.lengths(4) == [200, 100, 0]
    assert recorded(works.project)[0].mix.name == "AC 32"


def test_a_sheet_that_grows_by_the_day_counts_once_and_corrects(works, send):
    send("monday.csv", HEAD + DAY)
    tuesday = "2025-03-04,Base,L1+R1,0+400,0+200,7,600,AC 32\n"
    send("tuesday.csv", HEAD + DAY + tuesday)
    last = send("again.csv", HEAD + DAY.replace("310", "320") + tuesday)
    assert last.sheet.outcome == "1 row corrected, 1 row already recorded."
    found = [(each.ends_m, each.width_m, each.tonnes) for each in recorded(works.project)]
    assert found == [((400, 200), 3.5, 300)] * 2 + [((0, 200), 3.5, 320)]
    assert works.project.paving_records.count() == 4


def test_an_import_can_be_taken_back_and_never_undoes_a_person(works, send):
    send("monday.csv", HEAD + DAY)
    wrong = send("wrong.csv", HEAD + DAY.replace("310", "31") + DAY.replace("r1", "L1"))
    undone = works.api.delete(works.url(f"submissions/{wrong.pk}/sheet/")).json()
    assert undone["outcome"] == "2 rows withdrawn."
    assert [each.tonnes for each in recorded(works.project)] == [310]
    paving.withdraw_records(works.project, works.user, recorded(works.project), "Not laid")
    send("tuesday.csv", HEAD + DAY + DAY.replace("r1", "L1"))
    assert [each.lane for each in recorded(works.project)] == [works.left]


def test_us_units_and_a_station_that_occurs_twice(project, manager, send):
    project.units = "us"
    project.save()
    # 10+00 back is 8+00 ahead.
    Works(project, manager, stationing=Stationing(1000.0, 0, (Equation(304.8, 243.84),)))
    head = "Date,Course,Lane,Begin Sta,End Sta,Width,Tons\n"
    assert (
        "occur 2 times"
        in send("a.csv", f"{head}3/13/2025,Base,R1,9+00,12+00,12,200\n").problem["message"]
    )
    send("b.csv", f"{head}3/13/2025,Base,R1,9+00 BK,12+00,12,200\n")
    (record,) = recorded(project)
    expected = (900 * 0.3048, 1400 * 0.3048, 12 * 0.3048, 200 * 0.90718474)
    assert (record.from_m, record.to_m, record.width_m, record.tonnes) == pytest.approx(expected)


def test_rows_pasted_without_headings(works, technician, run_jobs):
    client, rows = signed_in(technician), "3 Mar 2025\tBase\tR1\t0+000\t0+200\t3,5\t310,5\r\n"
    page = client.post(f"/projects/{works.project.pk}/progress/record/", {"rows": rows}).url
    assert "Reading the rows" in client.get(page).text
    run_jobs()
    client.post(page, {"skip_faults": "false"})
    assert [(each.to_m, each.tonnes) for each in recorded(works.project)] == [(200, 310.5)]


def test_only_a_manager_imports_a_plan_and_a_second_is_a_revision(works, send, technician):
    plan = "Activity,From,To,Start,Finish\nBase,0+000,1+000,2025-03-03,2025-03-{}\n"
    first, second = (send(f"plan {day}.csv", plan.format(day)) for day in ("07", "14"))
    address = works.url(f"submissions/{first.pk}/sheet/")
    assert api_as(technician).post(address, {}, format="json").status_code == 403
    assert not PlanItem.objects.exists()
    works.api.post(address, {}, format="json")
    address = works.url(f"submissions/{second.pk}/sheet/")
    works.api.post(address, {"revise_on": "2025-03-05"}, format="json")
    finishes = [works.figures(day)["schedule"]["planned_finish"] for day in (4, 5)]
    assert (finishes, PlanItem.objects.count()) == (["2025-03-07", "2025-03-14"], 4)


def test_managers_hear_of_a_plan_that_waits_for_them(works, technician, run_jobs):
    rows = "Layer\tFrom\tTo\tStart\tFinish\nBase\t0+000\t1+000\t2025-03-03\t2025-03-07\n"
    submission = submit_pasted(works.project, technician, "plan", rows)
    run_jobs()
    assert works.user.notices.get().path.endswith(f"/imports/{submission.pk}/")


def test_an_unknown_name_is_asked_once_until_that_import_is_taken_back(works, send):
    def address(submission):
        return f"/projects/{works.project.pk}/progress/imports/{submission.pk}/"

    client, day = signed_in(works.user), DAY.replace("base,r1", "CBM,RHS")
    monday = send("monday.csv", HEAD + day, accept_proposals=False)
    client.post(f"{address(monday)}?layer:CBM=Base&lane:RHS=R1", {"skip_faults": "false"})
    more = day.replace("0+000,0+200", "0+200,0+300")
    tuesday = send("tuesday.csv", HEAD + day + more)
    assert tuesday.sheet.outcome == "1 row added, 1 row already recorded."
    assert '<option value="R1" selected>' in client.get(address(tuesday)).text
    client.post(address(monday), {"set_aside": "", "skip_faults": "false"})
    assert works.get(f"submissions/{tuesday.pk}/sheet/")["unknown_names"] == ["layer:CBM"]


def take_back(works, submission):
    return works.api.delete(works.url(f"submissions/{submission.pk}/sheet/"))


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_no_row_outlasts_the_taking_back_of_its_own_import(works, send, order):
    sheets = [send(f"{n}.csv", HEAD + DAY.replace("310", n)) for n in ("310", "320", "330")]
    for number in order:
        take_back(works, sheets[number])
    assert [each.tonnes for each in recorded(works.project)] == [310]


def test_reading_an_imported_sheet_again_never_undoes_a_person(works, send, run_jobs):
    submission = send("monday.csv", HEAD + DAY)
    paving.withdraw_records(works.project, works.user, recorded(works.project), "Not laid")
    resubmit(submission, works.user)
    run_jobs()
    assert recorded(works.project) == []


def test_a_sheet_read_another_way_does_not_count_twice(works, send, run_jobs):
    rows = HEAD + DAY.replace("2025-03-03", "04/03/2025")
    submission = send("tuesday.csv", rows, accept_proposals=False)
    address = works.url(f"submissions/{submission.pk}/sheet/")
    for date_order in ("month_first", "day_first"):
        resubmit(submission, works.user, settings={"date_order": date_order})
        run_jobs()
        answer = works.api.post(address, {}, format="json")
    assert "Take that import back" in answer.json()["error"]["message"]
    page = f"/projects/{works.project.pk}/progress/imports/{submission.pk}/"
    assert "Take the import back" in signed_in(works.user).get(page).text
    take_back(works, submission)
    works.api.post(address, {}, format="json")
    assert [(str(it.date), it.tonnes) for it in recorded(works.project)] == [("2025-03-04", 310)]
