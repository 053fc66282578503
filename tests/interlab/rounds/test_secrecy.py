import logging
import re

import pytest
from django.test import Client

from roadqa.accounts.models import Membership
from roadqa.interlab.models import Participant, Round
from roadqa.interlab.rounds import links
from roadqa.interlab.rounds.pages import link as link_page
from roadqa.jobs.models import Event, Job
from tests.fixtures.people import api_as, make_user
from tests.interlab.rounds.steps import COVERAGE, Guest, Run, ok, refusal
from tests.pdfs import text_of

PAGES = ("", "results/", "own-report/", "report/", "edit/")
API = ("", "results/", "laboratories/", "record/", "files/", "sheet.csv", "report/", "own-report/")
PDFS = ("report/report.pdf", "own-report/report.pdf")


def everything_seen(run, lab):
    item = f"items/{run.items[0]}/"
    pages = [run.page(rest) for rest in (*PAGES, item, f"{item}homogeneity/")]
    answers = [lab.pages.get(page) for page in (*pages, lab.url("rounds/"))]
    answers += [run.get(rest, lab) for rest in (*API, f"{item}tests/", f"{item}homogeneity/")]
    answers.append(lab.api.get(lab.api_url("rounds/")))
    texts = [(answer.serialize_headers() + answer.content).decode() for answer in answers]
    for answer in (run.get(rest, lab) for rest in PDFS):
        texts.append(text_of(answer.content) if answer.status_code == 200 else answer.text)
    return re.sub(r'(data-csrf|name="csrfmiddlewaretoken" value)="\w+"', "", "\n".join(texts))


def test_what_others_send_changes_nothing_that_anyone_sees_until_it_closes(labs):
    run = Run(labs[0])
    guest = run.guest("Quarry")
    ok(run.send(labs[1], [11]))
    ok(run.send(guest, [12]))

    def seen():
        views = [everything_seen(run, lab) for lab in (labs[0], labs[2])]
        return [*views, guest.get().text, guest.get("report/").text, Event.objects.count()]

    def without_stamps(views):
        return [re.sub(r"Expires: .*|X-Request-ID: [0-9a-f]{16}", "", str(view)) for view in views]

    before = seen()
    ok(run.send(labs[1], [71.125, 72.375], uncertainty=3.625))
    ok(run.send(guest, [61.125, 62.375]))
    assert without_stamps(seen()) == without_stamps(before)
    assert "71.125" in everything_seen(run, labs[1])


def test_fixed_values_and_homogeneity_are_hidden_until_closing_and_frozen_once_open(labs):
    run = Run(labs[0], COVERAGE | {"assigned": 83.25, "sd": 4.75})
    item = f"items/{run.items[0]}/"
    ok(labs[0].api.put(run.url(f"{item}homogeneity/"), {"results": [[81.75, 82]] * 3}, "json"))
    guest = run.guest("Quarry")
    seen = everything_seen(run, labs[1]) + guest.get().text + Client().get(guest.page).text
    assert not re.search(r"83\.25|4\.75|81\.75", seen)
    assert "frozen" in refusal(labs[0].api.patch(run.url(item), {"assigned": 70}, "json"))
    assert "frozen" in refusal(labs[0].api.patch(run.url(), {"replicates": 5}, "json"))
    run.close()
    assert ok(run.get("", labs[1]))["items"][0]["assigned"] == 83.25


def test_a_draft_is_the_coordinators_alone(labs):
    run = Run(labs[0], is_open=False)
    assert "Spring round" not in everything_seen(run, labs[1])
    assert run.send(labs[1], [80]).status_code == 404


def test_a_closed_round_never_reopens_or_takes_results(labs):
    run = Run(labs[0])
    guest = run.guest("Quarry")
    run.close()
    assert "closed" in refusal(run.post("open/"))
    assert "cannot be set" in refusal(labs[0].api.patch(run.url(), {"state": "open"}, "json"))
    assert "closed" in refusal(run.send(labs[0], [80]))
    assert "closed" in refusal(run.send(guest, [80]))
    assert "closed" in refusal(labs[0].api.delete(run.url()))
    assert "closed" in refusal(run.upload("files/", "a.csv", "x", laboratory=f"guest-{guest.id}"))
    assert Round.objects.get().is_closed


def test_neither_a_kept_link_nor_a_new_one_shows_open_values(labs):
    run = Run(labs[0], COVERAGE, COVERAGE | {"sample": "B"})
    old = run.guest("Quarry")
    ok(run.send(old, [61.125]))
    assert "61.125" not in Client().get(old.page).text
    new = Guest(ok(run.post(f"guests/{old.id}/link/")))
    answers = [new.get(rest) for rest in ("", "sheet.csv", "report/", "report/report.pdf")]
    answers += [Client().get(new.page), run.send(new, [], [50])]
    answers += [Client().post(new.page, {f"value-{run.items[1]}-1": it}) for it in ("50", "x")]
    assert [it.status_code for it in answers] == [200, 200, 404, 404, 200, 200, 200, 200]
    assert not any("61.125" in answer.text for answer in answers)
    assert old.get().status_code == Client().get(old.page).status_code == 404
    assert [act["text"] for act in ok(run.get("record/"))].count("Made a link for Quarry.") == 2


def test_a_member_cannot_be_given_a_link(labs):
    run = Run(labs[0])
    ok(run.send(labs[1], [80]))
    assert run.post(f"guests/{Participant.objects.get().pk}/link/").status_code == 404
    namesake = run.guest(labs[1].organisation.name)
    run.close()
    assert namesake.get("report/").status_code == 404


def test_a_sheet_cannot_replace_what_a_laboratory_sent_itself(labs):
    run, line = Run(labs[0]), f"member-{labs[1].organisation.pk}"
    sheet = f"Sample,Lab,Result\nR{run.id}-{run.items[0]},Ours,33.125\n"
    ok(run.upload("files/", "late.csv", sheet, laboratory=line))
    ok(run.send(labs[1], [71.125]))
    assert "has sent its own" in run.outcome()["fault"]
    assert "71" not in refusal(run.upload("files/", "again.csv", sheet, laboratory=line))
    assert ok(run.get("results/", labs[1]))[0]["values"] == [71.125]
    public = str(
        [*Job.objects.values("label", "payload", "problem"), *Event.objects.values("data")]
    )
    assert not re.search("late|Eastern|33.125", public)


def test_an_imported_value_cannot_mark_a_members_own_results(labs):
    run = Run(labs[0], COVERAGE, COVERAGE | {"sample": "B"})
    sheet = f"Sample,Lab,Result\nR{run.id}-{run.items[0]},Ours,33.125\n"
    ok(run.upload("files/", "a.csv", sheet, laboratory=f"member-{labs[1].organisation.pk}"))
    run.outcome()
    assert "give your code away" in refusal(run.send(labs[1], [], [70]))
    assert {each["source"] for each in ok(run.send(labs[1], [60], [70]))} == {"typed"}


def test_after_closing_nobody_is_named_and_each_has_only_its_own_code(labs):
    run = Run(labs[0])
    for lab, value in zip(labs, (51.125, 61.125, 71.125), strict=True):
        ok(run.send(lab, [value, 60]))
    report = run.close()
    codes = [ok(run.get("own-report/", lab))["code"] for lab in labs]
    assert [each["code"] for each in report["items"][0]["laboratories"]] == sorted(codes)
    seen = everything_seen(run, labs[1])
    assert codes[1] in seen
    assert "61.125" in seen
    assert not re.search(rf"Western|\b{codes[0]}\b|\b{codes[2]}\b|51\.125|71\.125", seen)
    whole = [labs[0].pages.get(run.page("report/")).text, run.get("report/").text]
    assert not re.search("Eastern|Western", "".join([*whole, text_of(run.get(PDFS[0]).content)]))
    other = run.url(f"own-report/?laboratory={labs[2].organisation.pk}")
    assert labs[0].api.get(other).status_code == 404
    again = Run(labs[0])
    ok(again.send(labs[1], [60]))
    assert again.close()["items"][0]["laboratories"][0]["code"] not in codes


def test_only_the_coordinating_owner_and_members_get_in(labs, stranger):
    run = Run(labs[0])
    run.close()
    colleague = api_as(make_user("colleague", labs[0].organisation))
    assert colleague.get(run.url("report/")).status_code == 403
    assert api_as(stranger).get(run.url()).status_code == 404
    Membership.objects.filter(user=labs[1].owner).delete()
    assert run.get("", labs[1]).status_code == 404


def test_a_link_is_hashed_revocable_and_kept_from_referrers(labs):
    run = Run(labs[0])
    guest = run.guest("Quarry")
    ok(run.send(guest, [80]))
    key, secret = guest.key.split(".")
    assert len(key) >= 43
    assert not re.search(f"{key}|{secret}", str(list(Participant.objects.values())))
    for answer in (Client().get(guest.page), guest.get()):
        assert answer["Referrer-Policy"] == "strict-origin"
        assert "no-store" in answer["Cache-Control"]
    ok(labs[0].api.delete(run.url(f"guests/{guest.id}/link/")))
    assert guest.get().status_code == 404
    assert Client().get("/interlab/round-link/?key=").status_code == 404


def test_a_link_stays_out_of_the_log(labs, caplog, monkeypatch):
    guest = Run(labs[0]).guest("Quarry")
    monkeypatch.setattr(link_page, "_entry", lambda *unused: 1 / 0)
    with caplog.at_level(logging.INFO):
        assert Client(raise_request_exception=False).get(guest.page).status_code == 500
    assert "round-link" in caplog.text
    assert guest.key not in caplog.text


@pytest.mark.parametrize("limit", ["MOST_MISSES", "MOST_READS"])
def test_a_link_is_rate_limited_and_guesses_lock_nobody_out(labs, monkeypatch, limit):
    monkeypatch.setattr(links, limit, 2)
    guest = Run(labs[0]).guest("Quarry")
    address = guest.page.replace("key=", "key=" + "x" * (limit == "MOST_MISSES"))
    assert [Client().get(address).status_code == 429 for _ in range(3)] == [False, False, True]
    assert guest.get().status_code == (200 if limit == "MOST_MISSES" else 429)
