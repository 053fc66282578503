from datetime import date

import pytest

from roadqa.results.editing import edit_tests, move_tests, reinstate_tests
from roadqa.results.review.retests import mark_retest
from roadqa.results.submitting import resubmit

HEAD = "Point,Date,Chainage,MTD (mm)\n"
FIRST = HEAD + "P1,2025-06-10,10,1.1\nP2,2025-06-10,20,0.2\n"
AGAIN = HEAD + "P1,2025-06-10,10,1.1\nP2,2025-06-10,20,1.2\nP3,2025-06-11,30,1.3\n"
RETEST = HEAD + "P2,2025-06-10,20,0.9\n"
FIVE = [1.1, 1.2, 1.3, 1.4, 1.5]


def counted(project):
    depths = project.measurements.current().filter(quantity="mtd_mm")
    return sorted(depths.values_list("value", flat=True))


def unnamed(depths, day="2025-06-10", first_m=10):
    rows = [f"{day},{first_m + 10 * n},{it}\n" for n, it in enumerate(depths)]
    return "Date,Chainage,MTD (mm)\n" + "".join(rows)


def survey(depths, first_m=0):
    rows = [f"{first_m + 10 * n},{first_m + 10 * n + 10},{it}\n" for n, it in enumerate(depths)]
    return "From (m),To (m),MTD (mm)\n" + "".join(rows)


def test_a_corrected_and_longer_sheet_leaves_one_test_for_each_row(
    project, site, send, client, files, technician
):
    first = send("sand.csv", FIRST)
    edit_tests(project, first.tests.filter(name="P1"), technician, tested_on=date(2025, 6, 9))
    swings = send("swings.csv", "Point,Date,Chainage,BPN20\nP1,2025-06-10,10,55\n")
    again = send("sand, corrected.csv", AGAIN)

    depths = project.measurements.current().filter(quantity="mtd_mm").order_by("from_m")
    kept = list(depths.values_list("value", "test__submission"))
    assert kept == [(1.1, first.pk), (1.2, again.pk), (1.3, again.pk)]
    assert swings.tests.get().is_current
    assert project.tests.count() == 6, "nothing is erased"
    page = client.get(f"{files}{again.pk}/").text
    assert "2 tests also came in sand.csv, and 1 of them changed" in page
    assert "Keep one of each" not in page

    send("third.csv", AGAIN.replace("1.3", "1.4") + "P1,2025-06-10,10,1.0\n")
    assert counted(project) == [1.0, 1.1, 1.2, 1.4]


@pytest.mark.parametrize(
    ("first", "name", "second", "wanted"),
    [
        (unnamed([1.1, 0.2]), "b.csv", unnamed([1.1, 1.2]), [1.1, 1.2]),
        (unnamed([0.2]), "a.csv", unnamed([1.2]), [1.2]),
        (unnamed(FIVE), "b.csv", unnamed(FIVE, day="2025-06-11"), FIVE),
        (survey([1.1, 0.2, 1.3]), "b.csv", survey([1.1, 1.2, 1.3]), [1.1, 1.2, 1.3]),
        (unnamed([1.1, 1.2]), "a.csv", unnamed([1.1, 1.3], day="2025-06-11"), [1.1, 1.1, 1.2, 1.3]),
        (unnamed([1, 2, 3]), "b.csv", unnamed([1, 2.1, 3.1]), [1, 1, 2, 2.1, 3, 3.1]),
        (survey([1.1, 1.2]), "a.csv", survey([1.3, 1.4], first_m=20), [1.1, 1.2, 1.3, 1.4]),
    ],
    ids=["slip", "one row", "wrong date", "survey", "next day", "repeats", "next stretch"],
)
def test_editions_count_once_and_repeats_stand(project, site, send, first, name, second, wanted):
    send("a.csv", first)
    send(name, second)
    assert counted(project) == wanted


def test_a_retest_stands_and_follows_the_correction_of_its_first(project, site, send, technician):
    first, retest = send("sand.csv", FIRST), send("retest.csv", RETEST).tests.get()
    mark_retest(retest, first.tests.get(name="P2"), technician)
    again = send("sand.csv", FIRST.replace("0.2", "0.3"))
    assert counted(project) == [0.3, 0.9, 1.1]
    assert again.tests.get(name="P2").retests.get() == retest


def test_a_corrected_row_keeps_its_move_and_edits_unless_the_sheet_changes_them(
    project, site, send, technician
):
    sheet = "Date,Chainage,MTD (mm),Remarks\n" + "".join(
        f"2025-06-10,{at},1.{at},dry\n" for at in (10, 20, 30, 40, 50, 60)
    )
    first = send("sand.csv", sheet)
    for test in first.tests.all():
        move_tests(project, [test], technician, station_m=test.station_m + 100)
    edit_tests(project, first.tests.all(), technician, purpose="referee", remarks="windy")
    fixed = sheet.replace("1.10", "1.15").replace(",20,", ",25,").replace("1.30,dry", "1.30,wet")
    again = send("sand.csv", fixed)

    counting = again.tests.current().order_by("pk")
    assert list(counting.values_list("distance_m", "purpose", "remarks")) == [
        (110, "referee", "windy"),
        (25, "referee", "windy"),
        (130, "referee", "wet"),
    ]
    depths = project.measurements.current().filter(quantity="mtd_mm").order_by("from_m")
    assert list(depths.values_list("from_m", "value")[:3]) == [(25, 1.2), (110, 1.15), (130, 1.3)]
    assert depths.count() == 6


def test_a_reinstated_repeat_outlasts_a_rerun(project, site, send, technician, run_jobs):
    send("sand.csv", FIRST)
    again = send("sand.csv", AGAIN)
    reinstate_tests(project, again.tests.all(), technician)
    resubmit(again, technician)
    run_jobs()
    assert counted(project) == [1.1, 1.1, 1.2, 1.3]


def test_a_person_can_call_repeats_corrections(project, site, send, client, files):
    send("sand.csv", FIRST)
    again = send("row.csv", RETEST)
    assert "already has 1 of these tests" in client.get(f"{files}{again.pk}/").text
    client.post(f"{files}{again.pk}/retract/", {"copies": "yes"})
    assert counted(project) == [0.9, 1.1]


def test_a_second_test_of_a_point_that_day_does_not_replace_the_first(
    project, site, send, client, files
):
    send("sand.csv", FIRST)
    again = send("sand.csv", FIRST + "P2,2025-06-10,20,1.2\n")
    assert counted(project) == [0.2, 1.1, 1.2]
    client.post(f"{files}{again.pk}/retract/", {"copies": "yes"})
    assert counted(project) == [0.2, 1.1, 1.2]
