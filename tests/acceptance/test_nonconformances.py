import io

import numpy as np
import pytest
from PIL import Image

from roadqa.acceptance.lots.cutting import delete_lots
from roadqa.acceptance.lots.deciding import decide
from roadqa.acceptance.nonconformances import acts, repeats
from roadqa.projects.access import Access
from roadqa.results.history.acts import check_history
from roadqa.results.review.reviewing import approve, set_needs_approval
from roadqa.uploads.store import store_upload
from roadqa.workspace.samples.removal import remove_sample
from tests.acceptance.lots import failing_lot, make_lot, patches, set_limit, verdict_of
from tests.fixtures.measurements import record, spot
from tests.fixtures.people import api_as, signed_in
from tests.workspace.handover.moving import exported, imported
from workers.formats.photos import jpeg_of
from workers.refusals import Refusal


@pytest.fixture
def access(project, manager):
    return Access(manager, project)


@pytest.fixture
def case(site, manager, owner, access):
    set_limit(site.project, manager, retests="replace")
    lot = make_lot(site, manager)
    patches(site, 1.2, 0.6, 1.3)
    decide(access, lot)
    return lot.nonconformances.get()


def test_a_failed_lot_opens_one_and_tells_the_other_managers(case, manager, owner):
    assert (str(case), case.owner, case.is_open) == ("NC-1", manager, True)
    assert "NC-1" in owner.notices.get().text
    assert not manager.notices.exists()
    assert "NC-1" in signed_in(manager).get(case.lot.get_absolute_url()).text


def test_a_retest_shows_beside_the_first_result_and_lets_it_close(case, site, access, technician):
    with pytest.raises(Refusal, match="does not pass"):
        acts.close(access, case, "retested", "Fine now")
    first = case.project.tests.get(name="Patch 20")
    (retest,) = patches(site, 1.1, start_m=21.0)
    client, address = signed_in(technician), case.get_absolute_url()
    client.post(address, {"act": "retest", "first": first.pk, "retest": retest.pk})
    client.post(address, {"act": "comment", "text": "<script>Łódź 道路"})
    closing = {"act": "close", "disposition": "retested", "reasons": "Damp at first"}
    assert client.post(address, closing).status_code == 403
    page = signed_in(access.user).post(address, closing, follow=True).text
    for words in ("<strong>0.60<", "<strong>1.10<", "&lt;script&gt;Łódź 道路", "Damp at first"):
        assert words in page
    kinds = [act.kind for act in case.course()]
    assert kinds == ["non-conformance opened", "retest linked", "comment", "disposition"]
    assert case.project.lots.get().standing == "fail"
    assert check_history(case.project).broken_at is None


def test_the_api_names_an_owner_closes_and_reopens(case, manager, technician, viewer):
    api, base = api_as(manager), f"/api/v1/projects/{case.project_id}/non-conformances/{case.pk}/"
    assert api.post(f"{base}owner/", {"owner": viewer.pk}).status_code == 404
    assert api.post(f"{base}owner/", {"owner": technician.pk}).json()["owner"] == technician.pk
    assert "now the owner" in technician.notices.get().text
    closing = {"disposition": "reduced", "reasons": "By clause 9"}
    assert api.post(f"{base}close/", closing).json()["disposition"] == "reduced"
    assert api.post(f"{base}close/", closing).json()["error"]["code"] == "closed"
    reopened = api.post(f"{base}reopen/", {"reasons": "Disputed"}).json()
    assert reopened["disposition"] == ""
    assert "By clause 9" in reopened["course"][-2]["summary"]


def test_a_photo_is_shown_from_a_copy_and_goes_with_the_sample(case, technician, run_jobs):
    project, api = case.project, api_as(technician)
    base = f"/api/v1/projects/{project.pk}/non-conformances/{case.pk}/photos/"
    files = {"joint.jpg": jpeg_of(np.zeros((1000, 2000, 3), np.uint8)), "page.jpg": b"<html>"}
    for name, content in files.items():
        api.post(base, {"upload": store_upload(project, name, content, technician)[0].pk})
    run_jobs()
    good, bad = case.photos.all()
    assert Image.open(io.BytesIO(api.get(f"{base}{good.pk}.jpg").getvalue())).size == (1600, 800)
    assert api.get(f"{base}{bad.pk}.jpg").status_code == 404
    assert "page.jpg" in signed_in(technician).get(case.get_absolute_url()).text
    project.is_sample = True
    remove_sample(project)
    assert not technician.notices.exists()


def test_only_a_failing_lot_gets_one_by_hand_and_then_stays(site, manager, access):
    lot, _ = failing_lot(site, manager)
    assert acts.open_for(access, lot) == acts.open_for(access, lot)
    with pytest.raises(Refusal, match="has not failed"):
        acts.open_for(access, make_lot(site, manager, 500.0, 600.0))
    with pytest.raises(Refusal, match="record"):
        delete_lots(access, [lot])


def test_a_handover_keeps_it_with_the_approvals_and_the_history(case, access, owner, run_jobs):
    project = case.project
    set_needs_approval(access, True)
    approve(access, list(project.tests.values_list("pk", flat=True)))
    acts.comment(access, case, "Cores are booked")
    copy, problem = imported(exported(project, access.user, run_jobs), owner, run_jobs)
    assert problem is None
    assert [test.review.still_holds for test in copy.tests.counting()] == [True] * 3
    assert copy.nonconformances.get().course().last().summary == "Cores are booked"
    assert check_history(copy).broken_at is None


def test_the_contractor_hears_that_one_opens_and_closes(
    site, manager, access, site_engineer, technician
):
    case = acts.open_for(access, failing_lot(site, manager)[0])
    acts.close(access, case, "repaired", "Planed and relaid")
    closed, opened = site_engineer.notices.all()
    assert ("Opened" in opened.text, "Planed and relaid" in closed.text) == (True, True)
    assert not technician.notices.exists()


def test_later_tests_at_the_same_places_are_linked_in_one_go(site, manager, access):
    lot, firsts = failing_lot(site, manager)
    case = acts.open_for(access, lot)
    assert [use.test_id for use in verdict_of(lot).limits[0].outside] == [firsts[1].pk]
    patches(site, 1.25)
    later = patches(site, 1.1, 1.2, start_m=20, date="2025-06-20")
    assert repeats.likely_retests(lot) == list(zip(firsts[1:], later, strict=True))
    page = signed_in(manager)
    assert "Link these retests" in page.get(case.get_absolute_url()).text
    page.post(case.get_absolute_url(), {"act": "likely", "retests": [later[0].pk]})
    assert verdict_of(lot).outcome == "pass"
    assert repeats.likely_retests(lot) == [(firsts[2], later[1])]


def test_a_pendulum_test_is_no_retest_of_a_sand_patch(project, site, manager, access):
    lot, firsts = failing_lot(site, manager)
    swings = spot(55, "bpn20", site=site.name, lane="R1", station_m=20.0, date="2025-06-20")
    pendulum = record(project, swings).tests.get()
    with pytest.raises(Refusal, match="does not measure what"):
        acts.link_retest(access, acts.open_for(access, lot), firsts[1], pendulum)
