from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from roadqa.projects.access import Access
from roadqa.results.editing import edit_tests
from roadqa.results.review.reviewing import approve
from roadqa.results.submitting import submit
from roadqa.uploads.store import store_upload
from tests.acceptance.lots import make_lot, patches, set_limit, verdict_of
from tests.fixtures.people import api_as, signed_in
from workers.refusals import Refusal


def typed(site, user, purpose):
    entry = {"reading": {"mtd_mm": 1.2}, "details": {"purpose": purpose}}
    response = api_as(user).post(f"/api/v1/projects/{site.project_id}/readings/", entry, "json")
    return site.project.tests.get(pk=response.json()["id"])


def test_a_contractors_acceptance_tests_decide_a_lot_only_once_approved(
    project, site, manager, site_engineer, run_jobs
):
    set_limit(project, manager)
    lot, head = make_lot(site, manager), "Chainage (m),Lane,Date,Purpose,MTD (mm)\n"
    rows = "".join(f"{at},R1,2025-06-10,Acceptance,1.3\n" for at in (10, 20, 30))
    upload, _ = store_upload(project, "own.csv", (head + rows).encode(), site_engineer)
    sheet, _ = submit(project, site_engineer, [(upload, "own.csv")], accept_proposals=True)
    run_jobs()
    assert verdict_of(lot).test_ids == set()
    assert manager.notices.get().text == "Results are waiting for review."

    client, first = signed_in(manager), sheet.tests.first()
    assert "Approve all 3" in client.get(f"/projects/{project.pk}/review/").text
    assert 'value="approve"' in client.get(f"/projects/{project.pk}/tests/{first.pk}/").text
    approve(Access(manager, project), [test.pk for test in sheet.tests.all()])
    assert verdict_of(lot).outcome == "pass"
    with pytest.raises(Refusal, match="does not ask for approval"):
        approve(Access(manager, project), [patches(site, 1.0, start_m=50)[0].pk])


@pytest.mark.parametrize("purpose", ["acceptance", "referee", ""])
def test_nor_does_a_change_of_purpose_get_round_it(project, site, site_engineer, purpose):
    test = typed(site, site_engineer, "control")
    assert project.tests.counting().exists()
    edit_tests(project, [test], site_engineer, purpose=purpose)
    assert not project.tests.counting().exists()


def test_upgrading_marks_the_earlier_ones(project, site, site_engineer, technician):
    theirs, ours = (typed(site, user, "acceptance") for user in (site_engineer, technician))
    project.tests.update(by_contractor=False)
    step = import_module("roadqa.results.migrations.0010_contractors_tests")
    step.mark_earlier(apps, connection.schema_editor())
    assert (project.tests.awaiting_review().get(), project.tests.counting().get()) == (theirs, ours)
