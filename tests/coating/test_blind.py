import re

import pytest

from roadqa.coating import recording
from roadqa.coating.confirmed import confirmed_results
from roadqa.jobs.models import Event
from roadqa.results.submitting import resubmit
from tests.coating.trays import address, fresh, photographed, photos
from tests.fixtures.people import api_as, signed_in

PAGES = (
    *("coating/", "coating/trays/{test}/", "coating/results/", "coating/validation/"),
    "coating/results/compare/?series={series}",
    *("tests/", "tests/{test}/", "tests/{test}/panel/", "files/", "files/{file}/"),
    "files/tray/?ids={file}",
)
API = (
    *("coating/trays/", "coating/trays/{test}/review/", "coating/results/", "tests/{test}/"),
    *("submissions/{file}/", "measurements.geojson", "measurements.csv"),
)


def showing(tray, user, figure):
    """The addresses whose answers hold the figure, rounded or not."""
    ids = {"test": tray.pk, "file": tray.test.submission_id, "series": tray.series}
    base, client = f"/projects/{tray.project_id}/", signed_in(user)
    addresses = [base + each for each in PAGES] + [f"/api/v1{base}{each}" for each in API]
    spellings = re.compile(rf"(?<![\d.:]){figure:.1f}(?!\d)|{str(figure)[:7]}")
    answers = {each: client.get(each.format(**ids), follow=True) for each in addresses}
    assert {each.status_code for each in answers.values()} <= {200, 400}
    return [it for it, answer in answers.items() if spellings.search(b"".join(answer).decode())]


def test_no_page_shows_a_held_figure_or_a_colleagues_estimate(project, technician, send, run_jobs):
    recording.set_blind_operators(project, 2)
    tray = send(*photos(1)[0], method="coating").tests.get().tray
    recording.describe_trays([tray], technician, {"aggregate": "Limestone"})
    recording.add_estimate(tray, technician, "Operator A", 61.7)
    resubmit(tray.test.submission, technician)
    run_jobs()
    tray = fresh(tray)
    figure = tray.automatic.values["coverage_pct"]
    assert showing(tray, technician, figure) == showing(tray, technician, 61.7) == []
    assert str(figure) not in str(list(Event.objects.values_list("data")))
    assert not any(analysis.artefacts for analysis in tray.test.analyses.all())
    assert api_as(technician).get(address(tray, "maps/automatic.png")).status_code == 400
    assert api_as(technician).get(address(tray, "photo.jpg")).status_code == 200
    assert confirmed_results([project]) == []

    recording.add_estimate(tray, technician, "Operator B", 70.3)
    assert len(showing(tray, technician, figure)) >= 12
    recording.add_estimate(tray, technician, "Operator C", 60)
    assert [each.is_blind for each in tray.estimates.all()] == [True, True, False]
    visual = tray.test.measurements.current().get(quantity="visual_coverage_pct")
    assert (visual.value, visual.basis) == (pytest.approx(64), "measured")


def test_ending_blind_entry_early_goes_into_the_history(project, technician):
    tray = photographed(project, technician, 1, held_for=2)
    api = api_as(technician)
    assert "coverage_pct" in api.post(address(tray, "show/")).json()["values"]
    assert "0 of 2" in tray.test.history.get().reason
    answer = api.post(address(tray, "estimates/"), {"coverage_pct": 0}, format="json")
    [estimate] = answer.json()["estimates"]
    assert (estimate["operator"], estimate["is_blind"]) == ("Technician", False)


def test_a_test_by_eye_needs_no_photo_and_no_road(project, technician):
    client, base = signed_in(technician), f"/projects/{project.pk}/coating/"
    record = {"aggregate": "Basalt", "procedure": "jtg_t0616", "time": 3, "time_unit": "min"}
    page = client.post(f"{base}new/", {**record, "held_for": 1}).url
    assert "Give the coverage" in client.post(page, {"operator": "A"}).text
    client.post(page, {"operator": "A", "coverage_pct": 92, "rating": "4"})
    assert "has given an estimate" in client.post(page, {"operator": "a", "rating": "5"}).text
    [result] = confirmed_results([project])
    assert (result.method, result.basis, result.values) == (
        "visual",
        "measured",
        {"coverage_pct": 92},
    )
    assert (result.aggregate, result.scale, result.conditioning_h) == ("Basalt", "jtg_t0616", 0.05)
    assert 'value="3"' in client.get(f"{base}describe/?tray={result.test.pk}").text

    estimate = result.test.tray.estimates.get()
    client.post(f"{page}estimates/{estimate.pk}/withdraw/")
    assert not project.measurements.current().exists()
    assert "Withdrawn" in client.get(page).text


@pytest.mark.parametrize(
    "said", [{"coverage_pct": 101}, {"coverage_pct": "nan"}, {"rating": "good"}, {"cover": 5}, {}]
)
def test_a_bad_estimate_is_refused(project, technician, said):
    tray = recording.record_tray(project, technician, {}, 0)
    answer = api_as(technician).post(address(tray, "estimates/"), said, format="json")
    assert answer.status_code == 400
    assert not tray.estimates.exists()


def test_a_tray_leads_to_the_next_that_waits_and_then_round_to_the_first(project, technician):
    first, _, last = (recording.record_tray(project, technician, {}, held) for held in (1, 0, 1))

    def after(tray):
        page = signed_in(technician).get(f"/projects/{project.pk}/coating/trays/{tray.pk}/")
        return page.context["next_tray"]

    assert (after(first), after(last)) == (last, first)
