import pytest

from roadqa.results.models import OwnQuantity
from roadqa.results.submitting import resubmit

MAPPING = {"Point": "point", "Date": "date", "D1 (mm)": "diameter", "D2 (mm)": "diameter"}


def sheet(point, date="2025-04-20"):
    return f"Point,Date,D1 (mm),D2 (mm)\n{point},{date},200,200\n"


@pytest.fixture
def answer(technician, run_jobs):
    def answer_with(submission, **settings):
        resubmit(submission, technician, settings=settings)
        run_jobs()
        submission.refresh_from_db()

    return answer_with


def test_waiting_tables_with_the_same_headings_go_on_once_one_is_confirmed(send, answer):
    options = {"accept_proposals": False, "settings": {"volume_ml": 25}}
    first, second = (send(f"{point}.csv", sheet(point), **options) for point in ("P1", "P2"))
    other = send("other.csv", "Point,MTD (mm)\nP3,0.8\n", **options)
    answer(first, mapping=MAPPING)
    for each in (second, other):
        each.refresh_from_db()
    assert second.job.state == "succeeded"
    assert other.problem["code"] == "confirm_mapping"


def test_an_answer_about_the_layout_is_used_again_and_shown(send, answer):
    settings = {"volume_ml": 25, "mapping": MAPPING}
    first = send("first.csv", sheet("P1", "03/04/2025"), settings=settings)
    answer(first, date_order="day_first")
    second = send("second.csv", sheet("P2", "05/04/2025"), settings={"volume_ml": 25})
    assert second.tests.get().tested_on.isoformat() == "2025-04-05"
    assert any("Date order: day first" in each["message"] for each in second.result["warnings"])
    third = send("third.csv", sheet("P3", "04/25/2025"), settings={"volume_ml": 25})
    assert third.tests.get().tested_on.isoformat() == "2025-04-25"


def test_the_volume_of_sand_is_never_carried_over(send):
    send("first.csv", sheet("P1"), settings={"volume_ml": 25, "mapping": MAPPING})
    assert send("second.csv", sheet("P2")).problem["setting"] == "volume_ml"


def test_a_column_with_no_quantity_yet_is_reported_and_not_left_out_for_good(project, send):
    table = "From (m),To (m),MPD (mm),IRI (m/km)\n0,100,0.9,{}\n"
    first = send(
        "april.csv",
        table.format(1.5),
        settings={"mapping": {"IRI (m/km)": "ignore", "MPD (mm)": "mpd_mm"}},
    )
    assert [each["code"] for each in first.result["warnings"]] == ["column_left_out"]
    OwnQuantity.objects.create(
        organisation=project.organisation, key="iri", label="IRI", unit="m/km"
    )
    second = send("may.csv", table.format(2.5))
    assert second.tests.get().analysis.values["iri"] == 2.5
