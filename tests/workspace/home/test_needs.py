from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.acceptance.nonconformances import acts
from roadqa.jobs.context import refuse
from roadqa.jobs.queue import enqueue
from roadqa.jobs.running import claim
from roadqa.projects.access import Access
from roadqa.results.review.reviewing import set_needs_approval
from roadqa.workspace.home.overviews import tell_of_late_layers
from tests.acceptance.lots import failing_lot
from tests.fixtures.measurements import record, spot
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.roads import straight_site
from tests.surveys.conftest import Works
from workers.refusals import Refusal


def kinds(user):
    return [need["kind"] for need in api_as(user).get("/api/v1/needs/").json()]


def late_works(project, manager):
    works = Works(project, manager)
    works.plan(works.base, 0, 500, 3, 7)
    return works


def troubled(project, manager):
    failing_lot(straight_site(project), manager)
    late_works(project, manager)
    job = enqueue("train", project, {}, label="Training")
    refuse(claim(job.pk, "tests"), Refusal("too_few", "Too few trays."))


def test_each_person_is_shown_what_their_role_can_act_on(project, manager, viewer, stranger):
    troubled(project, manager)
    assert kinds(manager) == ["failed_lot", "late_layer", "failed_job"]
    assert kinds(viewer) == ["failed_lot", "late_layer"]
    assert kinds(stranger) == []


def test_work_to_review_leaves_out_ones_own(project, manager, owner):
    set_needs_approval(Access(manager, project), True)
    record(project, spot(1.0)).tests.update(created_by=manager)
    assert (kinds(manager), kinds(owner)) == ([], ["review"])


def test_a_disposition_settles_a_failed_lot(site, project, manager):
    access = Access(manager, project)
    case = acts.open_for(access, failing_lot(site, manager)[0])
    assert kinds(manager) == ["failed_lot", "nonconformance"]
    acts.close(access, case, "accepted", "Outside the wheel paths")
    assert kinds(manager) == []


def test_a_late_layer_is_told_once_and_goes_when_it_is_paved(project, manager):
    works = late_works(project, manager)
    tell_of_late_layers()
    tell_of_late_layers()
    assert manager.notices.get().text.startswith("Base on Bypass is")
    works.pave(10, works.base, 0, 500)
    assert kinds(manager) == []


def test_more_projects_cost_no_more_queries(project, agency, owner):
    client, counts = signed_in(owner), []
    for more in ([project], [agency.projects.create(name=f"Road {n}") for n in range(3)]):
        for each in more:
            troubled(each, owner)
        client.get("/?caught_up=")
        with CaptureQueriesContext(connection) as queries:
            page = client.get("/")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert [len(each["lots"]) for each in page.context["map"]["projects"]] == [1] * 4


def test_changed_projects_are_caught_up_after_the_page_is_shown(agency, owner):
    client, counts = signed_in(owner), []
    for names in (["A"], ["B", "C", "D"]):
        for name in names:
            troubled(agency.projects.create(name=name), owner)
        with CaptureQueriesContext(connection) as queries:
            page = client.get("/")
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert "Checking 2 more projects" in page.text
    whole = client.get("/?caught_up=")
    assert "Checking" not in whole.text
    assert [len(group["needs"]) for group in whole.context["groups"]] == [4, 4, 4]


def test_the_api_names_the_changed_projects_that_it_did_not_wait_for(agency, owner):
    counts = []
    for names in (["A"], ["B", "C", "D"]):
        for name in names:
            troubled(agency.projects.create(name=name), owner)
        with CaptureQueriesContext(connection) as queries:
            found = kinds(owner)
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert [found.count(it) for it in ("failed_lot", "catching_up", "failed_job")] == [2, 2, 4]
    whole = api_as(owner).get("/api/v1/needs/?caught_up=true").json()
    assert [need["kind"] for need in whole].count("failed_lot") == 4
