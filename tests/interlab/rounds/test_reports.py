import math

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from roadqa.interlab.rounds.sample import add_sample_round
from tests.interlab.rounds.steps import COVERAGE, Run, ok, photo_with_exif, refusal
from tests.pdfs import text_of

ODD_NAMES = ("=1+1", "<script>", '#import "x"', "Łódź 道路")


def by_mean(item):
    return {each["mean"]: each for each in item["laboratories"]}


def test_precision_and_scores_meet_their_closed_forms(labs):
    run = Run(labs[0], COVERAGE | {"assigned": 72, "sd": 5, "assigned_uncertainty": 1})
    for lab, values in zip(labs, ([59, 61], [69, 71], [79, 81]), strict=True):
        ok(run.send(lab, values, uncertainty=4))
    [item] = run.close()["items"]
    assert (item["m"], item["s_r"], item["s_R"]) == pytest.approx(
        (70, math.sqrt(2), math.sqrt(101))
    )
    low = by_mean(item)[60]
    expected = {"z": -2.4, "z_prime": -12 / 26**0.5, "zeta": -12 / 5**0.5, "En": -12 / 20**0.5}
    assert {name: low[name] for name in expected} == pytest.approx(expected)
    assert (low["h"], low["k"], low["signal"]) == (pytest.approx(-1), pytest.approx(1), "warning")


def test_tied_results_flag_the_40_and_only_a_person_excludes_it(labs):
    run = Run(labs[0], replicates=1)
    guests = run.guests_send(*([[value]] for value in (80, 80, 80, 80, 80, 75, 85, 70, 40)))
    [item] = run.close()["items"]
    assert all(math.isfinite(each["z"]) for each in item["laboratories"])
    assert [it["mean"] for it in item["laboratories"] if it["signal"] == "action"] == [40]
    assert "Grubbs' test: outlier" in by_mean(item)[40]["flags"]
    assert (item["p"], item["s_r"]) == (9, None)
    assert "needs replicates" in item["notes"][0]
    choice = {"item": run.items[0], "code": by_mean(item)[40]["code"]}
    assert "reason" in refusal(run.post("exclusions/", choice | {"reason": " "}))
    [after] = ok(run.post("exclusions/", choice | {"reason": "Bottle leaked"}))["items"]
    assert (after["p"], after["m"], by_mean(after)[40]["signal"]) == (8, 78.75, "action")
    assert "Bottle leaked" in Client().get(guests[-1].page).text
    assert "Bottle leaked" not in Client().get(guests[0].page).text
    labs[0].pages.post(run.page("report/"), choice | {"reason": "It did not", "reinstate": ""})
    assert ok(run.get("report/"))["items"][0]["p"] == 9
    page = labs[0].pages.get(run.page("report/")).text
    assert "Reason: Bottle leaked" in page
    assert "Reason: It did not" in page


@pytest.mark.parametrize(
    ("results", "note", "scores"),
    [
        ([[80, 80]] * 3, "All results are equal", {0}),
        ([[0, 0]] * 3, "All results are equal", {0}),
        ([[80, 81], [70]], "a consensus needs at least 3 laboratories", {None}),
        ([[80, 81]], "Reproducibility needs at least 2", {None}),
        ([], "No result counts here", set()),
    ],
)
def test_odd_rounds_say_what_they_cannot_give(labs, results, note, scores):
    run = Run(labs[0])
    guests = run.guests_send(*([values] for values in results))
    [item] = run.close()["items"]
    assert {each["z"] for each in item["laboratories"]} == scores
    assert note in labs[0].pages.get(run.page("report/")).text
    assert all("Your scores" in Client().get(guest.page).text for guest in guests[:1])


def test_two_tied_pairs_do_not_flag_each_other(labs):
    run = Run(labs[0], replicates=1)
    run.guests_send([[80]], [[80]], [[85]], [[85]])
    assert [each["flags"] for each in run.close()["items"][0]["laboratories"]] == [[]] * 4


def test_unlike_times_and_procedures_are_never_pooled_or_paired(labs):
    unlike = ({"reading_h": 6}, {"reading_h": 24}, {"reading_h": 24, "procedure": "Boiling"})
    run = Run(labs[0], *(COVERAGE | each for each in unlike), replicates=1)
    run.guests_send(*([[90 + step], [60 + step], [30 + step]] for step in (-1, 0, 1)))
    assert [item["m"] for item in run.close()["items"]] == [90, 60, 30]
    assert "A Youden plot needs" in labs[0].pages.get(run.page("report/")).text


def test_photos_part_the_graders_from_the_test(labs):
    run = Run(labs[0], {"sample": "A", "quantity": "grade"}, is_open=False, replicates=1)
    for _ in range(2):
        ok(run.upload(f"items/{run.items[0]}/photos/", "tray.jpg", photo_with_exif()))
    run.outcome()
    run.items = [item["id"] for item in ok(run.post("open/"))["items"]]
    guests = run.guests_send([[2], [2], [4]], [[3], [2.5], [4.5]], [[4], [3], [5]])
    [parts] = run.close()["grading"]
    figures = [parts[name] for name in ("s_R", "s_grading", "s_test", "grading_share")]
    assert figures == pytest.approx([1, 0.5, math.sqrt(0.75), 0.25])
    # The others' medians are 0.75 above the first grader's, and equal to the second's.
    kappas = [[it["kappa"] for it in ok(guest.get("report/"))["kappa"]] for guest in guests[:2]]
    assert kappas == [[None, pytest.approx(1 - 0.75**2 / (0.75**2 + 2))], [None, 1]]


@pytest.mark.parametrize(("sd", "verdict"), [(10, "homogeneous"), (1, "not_homogeneous")])
def test_homogeneity_has_a_verdict(labs, sd, verdict):
    run = Run(labs[0], COVERAGE | {"sd": sd})
    address = f"items/{run.items[0]}/homogeneity/"
    assert "Line 2: " in labs[0].pages.post(run.page(address), {"results": "1 2\n1 2 3"}).text
    labs[0].pages.post(run.page(address), {"results": "78\t78\n\n80,0; 80,0\n82, 82"})
    check = ok(run.get(address))["check"]
    assert (check["s_s"], check["limit"], check["verdict"]) == (2, pytest.approx(0.3 * sd), verdict)


def test_a_guest_has_its_history_up_to_the_round_of_its_link(labs):
    guests = []
    for name, value in (("Quarry", 85), (" quarry", 70)):
        run = Run(labs[0], COVERAGE | {"assigned": 80, "sd": 5})
        guests.append(run.guest(name))
        ok(run.send(guests[-1], [value]))
        ok(run.send(run.guest("Another"), [10]))
        run.close()
    histories = [[it["score"] for it in ok(guest.get("report/"))["history"]] for guest in guests]
    assert histories == [[1], [1, -2]]


def test_names_stay_text_on_pages_and_in_pdfs(labs):
    items = [{"sample": name, "label": "Loss", "unit": "g"} for name in ODD_NAMES]
    run = Run(labs[0], *items, name="</svg><script>", replicates=1)
    guests = run.guests_send(*([[step + at**2] for at in range(4)] for step in (1, 2, 4)))
    assert "'=1+1" in run.guest("=1+1").get("sheet.csv").text
    run.close()
    for page in (labs[0].pages.get(run.page("report/")), Client().get(guests[0].page)):
        assert "<script>" not in page.text
        assert "&lt;script&gt;</text>" in page.text
    for pdf in (run.get("report/report.pdf"), guests[0].get("report/report.pdf")):
        text = text_of(pdf.content)
        assert all(name in text for name in ODD_NAMES)
        assert "Youden plot" in text


def test_queries_do_not_grow_with_the_laboratories(labs):
    counts = []
    for size in (3, 6):
        run = Run(labs[0], COVERAGE, COVERAGE | {"sample": "B"})
        run.guests_send(*([[50 + at, 52], [60 - at, 61]] for at in range(size)))
        ok(run.send(labs[0], [50], [60]))
        run.close()
        pages = labs[0].pages
        with CaptureQueriesContext(connection) as queries:
            assert {
                pages.get(run.page(it)).status_code for it in ("", "report/", "own-report/")
            } == {200}
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_sample_has_a_history_and_an_outlier_and_goes_with_its_consortium(labs, consortium):
    add_sample_round(consortium, labs[0].owner)
    latest = labs[0].api_url(f"rounds/{consortium.rounds.filter(state='closed').first().pk}/")
    assert len(ok(labs[0].api.get(f"{latest}own-report/"))["history"]) == 6
    first = ok(labs[0].api.get(f"{latest}report/"))["items"][0]
    assert [each["signal"] for each in first["laboratories"]].count("action") == 1
    assert consortium.delete()[1]["interlab.Round"] == 3
