import logging

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from roadqa.accounts.tokens import issue_token
from roadqa.jobs import handlers
from roadqa.jobs.queue import enqueue
from roadqa.web import logs
from roadqa.web.redaction import redacted
from tests.fixtures.people import PASSWORD, signed_in

LINK = "one-time-link-0123456789"


def test_a_request_is_logged_by_its_route(log, manager, project):
    token = issue_token(manager, "tests")
    headers = {"Authorization": f"Bearer {token}", "X-Request-ID": "theirs"}
    answer = Client().get(f"/api/v1/projects/{project.pk}/jobs/?kind=private", headers=headers)
    [line] = log.of("roadqa.request")
    wanted = {"route": "api-jobs", "status": 200, "user_id": manager.pk, "project_id": project.pk}
    assert line.items() >= (wanted | {"method": "GET", "level": "INFO"}).items()
    assert line["request_id"] == answer["X-Request-ID"] != "theirs"
    assert line["duration_ms"] > 0
    assert not [secret for secret in (token, "private", "/api/") if secret in str(log.lines)]


def test_a_fault_has_its_reference_on_the_page_and_no_link_in_the_log(log, db, monkeypatch):
    def break_on(request):
        raise ValueError(f"at {request.get_full_path()}")

    monkeypatch.setattr("roadqa.web.ceilings.address_of", break_on)
    answer = Client(raise_request_exception=False).get(f"/setup/{LINK}/?key=hush")
    [fault], [line] = log.of("django.request"), log.of("roadqa.request")
    assert fault["request_id"] == line["request_id"] == answer["X-Request-ID"]
    assert fault["request_id"] in answer.text
    assert "ValueError: at /setup/[hidden]/" in fault["exception"]
    assert (line["level"], line["status"], line["route"]) == ("ERROR", 500, "setup")
    assert not [secret for secret in (LINK, "hush") if secret in str(log.lines)]


def test_a_forged_form_leaves_no_link_in_the_log(log, db):
    assert Client(enforce_csrf_checks=True).post(f"/setup/{LINK}/").status_code == 403
    assert log.of("django.security.csrf")[0]["route"] == "setup"
    assert LINK not in str(log.lines)


def test_signing_in_and_administration(log, administrator, viewer, committed):
    client = Client()
    with committed():
        for password in ("wrong-password", PASSWORD):
            client.post("/accounts/login/", {"login": viewer.email, "password": password})
        client.post("/accounts/logout/")
        standing = f"/installation/people/{viewer.pk}/standing/?standing_changed"
        signed_in(administrator).post(standing, {"change": "disable"})
    events = log.of("roadqa.audit")
    names = ["credentials_refused", "signed_in", "signed_out", "standing_changed"]
    assert [it["message"] for it in events] == names
    assert (events[1]["user_id"], events[3]["person_id"]) == (viewer.pk, viewer.pk)
    assert not [it for it in (PASSWORD, "wrong-password", viewer.email) if it in str(log.lines)]


def crash(context):
    raise ValueError("odd")


def test_a_job_is_logged_with_its_outcome(log, project, run_jobs, committed, monkeypatch):
    monkeypatch.setitem(handlers._handlers, "crash", f"{__name__}:crash")
    with committed():
        job = enqueue("crash", project, {}, label="tender.csv")
        run_jobs()
    [line], [fault] = log.of("roadqa.job"), log.of("roadqa.jobs.running")
    wanted = {"job_id": job.pk, "kind": "crash", "queue": "quick", "attempt": 1}
    assert fault.items() >= wanted.items()
    wanted |= {"organisation_id": project.organisation_id, "outcome": "failed"}
    assert line.items() >= wanted.items()
    assert "tender.csv" not in str(log.lines)


@pytest.mark.parametrize("form", [logs.JsonLines(), logs.ReadableLines()])
def test_text_stays_on_one_line(form):
    line = form.format(logging.makeLogRecord({"msg": "a\nb\rc\u2028d\x1b[2J\ud800"}))
    assert line.isprintable()
    assert r"a\nb\rc" in line


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("no redis://:p@ss@cache:6379 here", "no redis://cache:6379 here"),
        ("'https://example.org/join/abc/?x=1' failed", "'https://example.org/[hidden]' failed"),
        ("GET /bucket?X-Amz-Signature=abc&b=1 failed", "GET /bucket?[hidden] failed"),
        (f"token rqa_{'a-B_' * 10}.", "token [hidden]."),
        ("Is it there? Yes.", "Is it there? Yes."),
    ],
)
def test_redaction(text, wanted):
    assert redacted(text) == wanted


def test_the_variables():
    debug = logs.configuration({"ROADQA_LOG": "debug"})
    assert (debug["loggers"]["roadqa"]["level"], debug["root"]["level"]) == ("DEBUG", "WARNING")
    for wrong in ({"ROADQA_LOG": "loud"}, {"ROADQA_LOG_FORMAT": "xml"}):
        with pytest.raises(ImproperlyConfigured, match="ROADQA_LOG"):
            logs.configuration(wrong)
