import hashlib
from urllib.parse import unquote

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.acceptance.models import Letterhead, Report
from roadqa.acceptance.reports import making
from roadqa.acceptance.reports.drafting import draft_again, draft_report, issue_report
from roadqa.acceptance.reports.files import content_of
from roadqa.jobs.running import run_job
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.results.artefacts import artefact_file
from roadqa.results.editing import edit_tests, retract_tests
from roadqa.results.review.reviewing import approve
from roadqa.workspace.samples.removal import remove_sample
from tests.acceptance.lots import patches
from tests.acceptance.reports import drafted, finished, issued, logo_file, words_in
from tests.fixtures.measurements import record, spot
from tests.fixtures.people import api_as, signed_in
from tests.pdfs import pages_of
from workers.refusals import Refusal

ODD_NAMES = ("=1+1", "<script>", '#import "x"', "Łódź 道路")


@pytest.fixture
def tests(site):
    return patches(site, 1.2, 0.6)


@pytest.fixture
def draft(project, technician, tests):
    return drafted(project, technician, tests=tests)


def address(report, rest=""):
    return f"/api/v1/projects/{report.project_id}/reports/{report.pk}/{rest}"


def test_a_draft_is_marked_and_an_issued_report_is_numbered_and_frozen(draft, manager, project):
    assert all("Draft" in page for page in pages_of(content_of(draft, draft.sha256)))
    report, api = issued(draft, manager), api_as(manager)
    pdf = api.get(address(report, "pdf/")).getvalue()
    pages = pages_of(pdf)
    for number, page in enumerate(pages, 1):
        assert "R-0001" in page
        assert f"Page {number} of {len(pages)}" in page
        assert "draft" not in page.lower()
    assert "Authorised for Road agency by Manager" in words_in(report)
    assert hashlib.sha256(pdf).hexdigest() in project.acts.get(kind="report issued").summary
    for refused in (api.patch, api.delete):
        assert refused(address(report)).json()["error"]["code"] == "issued"
    assert api.post(address(report, "issue/")).json()["error"]["code"] == "issued"
    for change in (report.save, report.delete, draft.save):
        with pytest.raises(TypeError, match="never changed"):
            change()


def test_an_altered_file_is_not_handed_out(draft, manager):
    report = issued(draft, manager)
    artefact_file(report.project_id, report.sha256).write_bytes(b"%PDF another")
    assert api_as(manager).get(address(report, "pdf/")).json()["error"]["code"] == "report_damaged"


def test_a_number_taken_meanwhile_is_neither_repeated_nor_skipped(draft, owner, monkeypatch):
    other = Project.objects.create(organisation=draft.project.organisation, name="Bypass")
    rival = drafted(other, owner, tests=list(record(other, spot(1.0)).tests.all()))
    first, second = (issue_report(Access(owner, it.project), it) for it in (draft, rival))
    bound = making.bound

    def overtaken(*parts):
        monkeypatch.setattr(making, "bound", bound)
        run_job(second.job_id, "another worker")
        return bound(*parts)

    monkeypatch.setattr(making, "bound", overtaken)
    first, second = finished(first), finished(second)
    assert (second.reference, first.reference) == ("R-0001", "R-0002")
    assert "R-0002" in words_in(first)
    assert "R-0001" not in words_in(first)


def test_data_that_changes_during_the_issue_takes_no_number(draft, manager, tests, monkeypatch):
    access, bound = Access(manager, draft.project), making.bound

    def edited(*parts):
        monkeypatch.setattr(making, "bound", bound)
        edit_tests(draft.project, tests[:1], manager, operator="Night shift")
        return bound(*parts)

    monkeypatch.setattr(making, "bound", edited)
    run_job(issue_report(access, draft).job_id, "tests")
    assert Report.objects.get().job.problem["code"] == "draft_outdated"
    with pytest.raises(Refusal, match="edited or sent back: Patch 10"):
        issue_report(access, draft)
    again = finished(draft_again(access, draft))
    with pytest.raises(Refusal, match="made again"):
        issue_report(access, again, seen=draft.sha256)
    assert issued(again, manager).reference == "R-0001"


def test_unapproved_results_are_not_issued(project, draft, manager, tests):
    project.needs_approval = True
    project.save()
    approve(Access(manager, project), [tests[0].pk])
    with pytest.raises(Refusal, match=r"Not approved: Patch 20\."):
        issue_report(Access(manager, project), draft)
    approve(Access(manager, project), [tests[1].pk])
    assert "Approved by Manager" in words_in(issued(draft, manager))


def test_a_retraction_shows_on_the_page_and_an_amendment_cites_the_report(draft, manager, tests):
    project, browser, old = draft.project, signed_in(manager), issued(draft, manager)
    page, before = old.get_absolute_url(), content_of(old, old.sha256)
    assert "has changed" not in browser.get(page).text
    retract_tests(project, tests[1:], manager, "The sand was damp")
    assert "Retracted: Patch 20." in browser.get(page).text
    assert "Data changed" in browser.get(f"/projects/{project.pk}/reports/").text
    with pytest.raises(Refusal, match="Retracted or superseded"):
        draft_report(Access(manager, project), "test", tests=list(project.tests.all()))
    assert "required" in browser.post(f"{page}amend/", {"customer": "Council"}).text
    for _ in range(2):
        browser.post(f"{page}amend/", {"customer": "Council", "reason": "One patch was spoilt"})
    new, spare = map(finished, old.amendments.all())
    said = words_in(issued(new, manager))
    assert "amends and replaces R-0001" in said
    assert "One patch was spoilt" in said
    assert "The sand was damp" in said
    assert "0.60" not in said
    assert "R-0002" in browser.get(page).text
    assert content_of(old, old.sha256) == before
    assert project.acts.filter(kind="report amended").count() == 1
    with pytest.raises(Refusal, match="amended by R-0002"):
        issue_report(Access(manager, project), spare)
    Project.objects.update(is_sample=True)
    remove_sample(Project.objects.get())
    assert not Report.objects.exists()


def test_a_rerun_shows_as_superseded(project, manager):
    submission = record(project, spot(1.0, key="a", name="Core"))
    report = issued(drafted(project, manager, tests=list(submission.tests.all())), manager)
    record(project, spot(1.1, key="a", name="Core"), again=submission)
    said = api_as(manager).get(address(report)).json()
    assert (said["changes"], said["has_lost_results"]) == (
        ["Superseded by a later analysis: Core."],
        True,
    )


def test_odd_names_stay_text(project, site, owner):
    name = " ".join(ODD_NAMES)
    type(site).objects.update(name=name)
    Letterhead.objects.create(organisation=project.organisation, name=name)
    record(project, *(spot(1.0, name=each, site=name, station_m=50) for each in ODD_NAMES))
    about = {"tests": list(project.tests.all()), "title": f"../{name}\r\n", "customer": name}
    report = issued(drafted(project, owner, **about), owner)
    assert all(words_in(report).count(each) >= 8 for each in ODD_NAMES)
    for page in (report.get_absolute_url(), f"/projects/{project.pk}/reports/"):
        html = signed_in(owner).get(page).text
        assert "&lt;script&gt;" in html
        assert "<script>" not in html
    header = unquote(api_as(owner).get(address(report, "pdf/"))["Content-Disposition"])
    assert header.endswith("''Test report R-0001 .. =1+1 script #import x Łódź 道路.pdf")


def test_a_logo_is_re_encoded_by_a_job_and_printed(project, owner, tests, run_jobs):
    api, head = api_as(owner), f"/api/v1/projects/{project.pk}/reports/letterhead/"
    said = {"logo": logo_file(comment="private"), "address": "1 Depot Road", "prefix": "LAB"}
    assert api.patch(head, said, format="multipart").json()["has_logo"] is False
    run_jobs()
    png = api.get(f"{head}logo.png").content
    assert png.startswith(b"\x89PNG")
    assert b"private" not in png
    page, drawing = head.removeprefix("/api/v1"), SimpleUploadedFile("logo.png", b"<svg/>")
    signed_in(owner).post(page, {"new_logo": drawing, "address": "1 Depot Road", "prefix": "LAB"})
    run_jobs()
    assert "not a whole PNG or JPEG" in signed_in(owner).get(page).text
    report = issued(drafted(project, owner, tests=tests), owner)
    assert report.reference == "LAB-0001"
    assert "1 Depot Road" in words_in(report)
    assert b"/Image" in content_of(report, report.sha256)


def test_the_api_takes_only_the_projects_own_ids(project, technician, stranger):
    theirs = stranger.memberships.get().organisation.projects.create(name="Theirs")
    test = record(theirs, spot(1.0)).tests.get()
    for body, cause in (
        ({"kind": "test", "tests": [test.pk]}, "not tests of the project"),
        ({"kind": "test"}, "1 to 500 tests"),
        ({"kind": "lot", "lot": 99}, "none with this id"),
        ({"kind": "progress", "since": "2025-03-09", "until": "2025-03-01"}, "must end on"),
        ({"kind": "progress"}, "no layers"),
    ):
        answer = api_as(technician).post(f"/api/v1/projects/{project.pk}/reports/", body, "json")
        assert cause in answer.json()["error"]["message"]


def test_the_list_takes_as_many_queries_for_more_reports(project, manager, tests):
    browser, counts = signed_in(manager), []
    for _ in range(3):
        draft_report(Access(manager, project), "test", tests=tests)
        with CaptureQueriesContext(connection) as queries:
            browser.get(f"/projects/{project.pk}/reports/")
        counts.append(len(queries))
    assert counts[1] == counts[2]
