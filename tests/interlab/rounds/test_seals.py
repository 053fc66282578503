"""The coordinator keeps every link that it has made, and still learns no guest's code."""

import re

from django.test import Client

from tests.interlab.rounds.steps import COVERAGE, Guest, Run, ok, refusal

TWO_SAMPLES = (COVERAGE, COVERAGE | {"sample": "B"})
SCORED = COVERAGE | {"assigned": 80, "sd": 5}
OTHER = "c" * 32


def report_statuses(holder):
    answers = [holder.get("report/"), holder.get("report/report.pdf"), Client().get(holder.page)]
    return {answer.status_code for answer in answers}


def test_neither_a_kept_link_nor_a_new_one_opens_the_report(labs):
    run = Run(labs[0])
    guest = run.guest("Quarry")
    ok(run.send(guest, [61.125]))
    run.close()
    assert report_statuses(guest) == {200}
    assert report_statuses(Guest(guest.issued, "")) == {404}
    renewed = ok(run.post(f"guests/{guest.id}/link/"))
    assert report_statuses(Guest(renewed, "")) == report_statuses(Guest(renewed, OTHER)) == {404}
    assert report_statuses(Guest(renewed)) == {200}


def test_a_kept_link_cannot_plant_a_value_beside_the_guests(labs):
    run = Run(labs[0], *TWO_SAMPLES)
    guest = run.guest("Quarry")
    ok(run.send(guest, [61.125]))
    assert "secret of your own" in refusal(run.send(Guest(guest.issued, ""), [], [33]))
    assert "every sample" in refusal(run.send(Guest(guest.issued, OTHER), [], [33]))
    assert ok(guest.get())["received"] == run.items[:1]


def test_a_value_planted_first_does_not_stay_beside_the_guests(labs):
    run = Run(labs[0], *TWO_SAMPLES)
    guest = run.guest("Quarry")
    planter = Guest(guest.issued, OTHER)
    ok(run.send(planter, [], [33]))
    assert "every sample" in refusal(run.send(guest, [61]))
    ok(run.send(guest, [61], [62]))
    run.close()
    assert (report_statuses(guest), report_statuses(planter)) == ({200}, {404})
    assert "replaced without its own link" in run.get("record/").text


def test_an_imported_value_cannot_mark_a_guests_own_results(labs):
    run = Run(labs[0], *TWO_SAMPLES)
    guest = run.guest("Quarry")
    sheet = f"Sample,Lab,Result\nR{run.id}-{run.items[0]},Quarry,33.125\n"
    ok(run.upload("files/", "a.csv", sheet, laboratory=f"guest-{guest.id}"))
    run.outcome()
    assert "give your code away" in refusal(run.send(guest, [], [70]))
    run.close()
    assert report_statuses(Guest(guest.issued, "")) == {200}


def test_inviting_the_same_name_again_shows_no_earlier_score(labs):
    for value, secret in ((85, "s" * 32), (70, OTHER)):
        run = Run(labs[0], SCORED)
        holder = run.guest("Quarry", secret=secret)
        ok(run.send(holder, [value]))
        ok(run.send(run.guest("Another"), [10]))
        run.close()
    assert [line["score"] for line in ok(holder.get("report/"))["history"]] == [-2]


def test_the_page_seals_with_the_browsers_secret_and_never_with_one_it_was_handed(labs):
    run, browser = Run(labs[0]), Client()
    handed = run.guest("Quarry")
    browser.get(handed.page)
    receipt = browser.post(handed.page, {f"value-{run.items[0]}-1": "61.125"}).text
    own_link = re.search(r'id="own-link" value="([^"]+)"', receipt)[1]
    run.close()
    assert report_statuses(handed) == {404}
    assert "61.125" in browser.get(handed.issued["link"]).text
    assert "61.125" in Client().get(own_link).text
