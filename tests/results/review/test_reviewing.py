import datetime as dt

import pytest
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.projects.access import Access
from roadqa.results.editing import edit_tests, move_tests, resettle, retract_tests
from roadqa.results.review.retests import mark_retest
from roadqa.results.review.reviewing import approve, send_back, set_needs_approval
from tests.fixtures.measurements import record, spot
from tests.fixtures.people import api_as, signed_in
from workers.refusals import Refusal


def counts(test):
    return test.project.tests.counting().filter(pk=test.pk).exists()


def test_a_result_needs_approval_only_where_the_project_asks(project, manager, result):
    assert counts(result)
    access = Access(manager, project)
    set_needs_approval(access, True)
    assert not counts(result)
    assert approve(access, [result.pk]) == 1
    assert counts(result)


CHANGES = {
    "date": lambda t, u: edit_tests(t.project, [t], u, tested_on=dt.date(2026, 3, 2)),
    "purpose": lambda t, u: edit_tests(t.project, [t], u, purpose="referee"),
    "move": lambda t, u: move_tests(t.project, [t], u, station_m=300.0),
    "rerun": lambda t, u: record(
        t.project, spot(0.9, key="a", site="A1", station="0+100"), again=t.submission
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_of_what_decides_needs_a_new_approval(reviewer, result, technician, change):
    approve(reviewer, [result.pk])
    CHANGES[change](result, technician)
    assert not counts(result)
    assert result.acts.filter(kind="review lapsed").count() == 1


def test_a_remark_or_the_same_place_worked_out_again_keeps_it(reviewer, result, technician):
    approve(reviewer, [result.pk])
    edit_tests(result.project, [result], technician, remarks="Windy")
    resettle(result.project, result.project.tests.all())
    assert counts(result)


@pytest.mark.parametrize("hand", ["recorded", "edited", "analysed"])
def test_nobody_approves_their_own_work(reviewer, result, owner, hand):
    if hand == "recorded":
        result.project.tests.update(created_by=reviewer.user)
    elif hand == "edited":
        edit_tests(result.project, [result], reviewer.user, operator="Crew 2")
    else:
        result.analyses.update(created_by=reviewer.user)
    with pytest.raises(Refusal, match="another manager"):
        approve(reviewer, [result.pk])
    assert approve(Access(owner, result.project), [result.pk]) == 1


def test_what_changed_since_it_was_seen_or_was_retracted_is_refused(reviewer, result, technician):
    seen_at = timezone.now()
    CHANGES["rerun"](result, technician)
    with pytest.raises(Refusal, match="changed after"):
        approve(reviewer, [result.pk], seen_at)
    retract_tests(result.project, [result], technician, "Wrong sand")
    with pytest.raises(Refusal, match="retracted"):
        approve(reviewer, [result.pk])


def test_sending_back_tells_the_sender_and_holds_until_it_is_resubmitted(
    reviewer, result, technician
):
    with pytest.raises(Refusal, match="Say why"):
        send_back(reviewer, [result.pk], " ")
    send_back(reviewer, [result.pk], "One diameter is missing")
    set_needs_approval(reviewer, False)
    assert not counts(result)
    assert "One diameter is missing" in technician.notices.get().text
    client, base = signed_in(technician), f"/projects/{result.project_id}/tests/"
    assert "Sent back" in client.get(base, {"review": "returned"}).text
    assert "One diameter is missing" in client.get(f"{base}{result.pk}/panel/").text
    client.post(f"{base}{result.pk}/submit/")
    assert counts(result)


def test_the_page_approves_all_but_ones_own(reviewer, result, project):
    record(project, spot(0.5, name="Other"), spot(0.6, name="Mine"))
    project.tests.filter(name="Mine").update(created_by=reviewer.user)
    client, address = signed_in(reviewer.user), f"/projects/{project.pk}/review/"
    page = client.get(address)
    assert "&lt;script&gt;P1" in page.text
    assert "Approve all 2" in page.text
    client.post(address, {"act": "approve_all", "seen_at": page.context["seen_at"]})
    assert [test.name for test in project.tests.awaiting_review()] == ["Mine"]


def test_the_page_lists_ones_own_last_and_says_who_can_approve_them(
    reviewer, result, project, owner
):
    project.tests.update(created_by=reviewer.user)
    record(project, spot(0.5, name="Other"))
    client, address = signed_in(reviewer.user), f"/projects/{project.pk}/review/"
    page = client.get(address)
    assert [row.test.name for row in page.context["rows"]] == ["Other", result.name]
    assert "Your own 1 is for another manager" in page.text
    User.objects.exclude(pk=reviewer.user.pk).update(is_active=False)
    assert "has no other manager to approve it" in client.get(address).text


def test_the_api_approves_only_the_projects_own_tests(reviewer, result, project, agency):
    foreign = record(agency.projects.create(name="Other"), spot(1.0)).tests.get()
    api, address = api_as(reviewer.user), f"/api/v1/projects/{project.pk}/review/approve/"
    assert api.post(address, {"tests": [result.pk, foreign.pk]}, format="json").status_code == 400
    assert not counts(result)
    assert api.post(address, {"tests": [result.pk]}, format="json").json() == {"count": 1}


def test_a_retest_hides_nothing_and_cannot_go_in_a_circle(result, project, technician):
    retest = record(project, spot(1.1, name="Again", site="A1", station="0+101")).tests.get()
    client, base = signed_in(technician), f"/projects/{project.pk}/tests/"
    client.post(f"{base}{retest.pk}/retest/", {"first": result.pk})
    assert counts(result)
    assert project.measurements.current().count() == 2
    assert "Retested as" in client.get(f"{base}{result.pk}/").text
    assert "A retest of" in client.get(f"{base}{retest.pk}/").text
    with pytest.raises(Refusal, match="its retest"):
        mark_retest(result, retest, technician)


@pytest.mark.parametrize(
    ("date", "first_as", "retest_as"),
    [
        ("2025-06-12", "P6 (10 Jun 2025)", "P6 (12 Jun 2025)"),
        ("2025-06-10", "P6 (10 Jun 2025, recorded first)", "P6 (10 Jun 2025, recorded second)"),
    ],
)
def test_a_retest_of_the_same_name_is_told_apart(project, technician, date, first_as, retest_as):
    first, retest = (
        record(project, spot(1.1, name="P6", date=day)).tests.get() for day in ("2025-06-10", date)
    )
    mark_retest(retest, first, technician)
    client, base = signed_in(technician), f"/projects/{project.pk}/"
    assert f"Marked as a retest of {first_as}." in client.get(f"{base}history/").text
    assert f">{first_as}</a>" in client.get(f"{base}tests/{retest.pk}/").text
    assert f">{retest_as}</a>" in client.get(f"{base}tests/{first.pk}/").text


def test_the_review_tab_stays_in_settings(project, manager, viewer):
    client, tab = signed_in(manager), f"/projects/{project.pk}/settings/review/"
    assert f'href="{tab}"' in client.get(f"/projects/{project.pk}/settings/people/").text
    assert "<h1>Settings</h1>" in client.get(tab).text
    assert client.post(tab, {"needs_approval": "on"}).url == tab
    assert "only once it is approved" in signed_in(viewer).get(tab).text
    client.post(tab)
    assert "as soon as they are recorded" in signed_in(viewer).get(tab).text
