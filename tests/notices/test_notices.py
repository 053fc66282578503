import pytest

from roadqa.jobs.context import refuse
from roadqa.jobs.queue import enqueue
from roadqa.jobs.running import claim
from roadqa.notices import mailing
from roadqa.notices.mailing import set_mail
from roadqa.notices.sending import notify, tell_of_failed_jobs
from tests.fixtures.people import signed_in
from workers.refusals import Refusal

AWKWARD = '=1+1 <script> #import "x" Łódź 道路'


@pytest.fixture(autouse=True)
def _email(settings):
    settings.EMAIL_ENABLED = True


def test_an_email_goes_once_from_a_job_and_text_stays_text(project, manager, run_jobs, mailoutbox):
    project.name = "Ring\r\nBcc: viewer@example.org"
    project.save()
    notify(project, [manager], AWKWARD, "/")
    assert not mailoutbox
    run_jobs()
    mailing.queue_mail(project)
    run_jobs()
    (mail,) = mailoutbox
    assert mail.recipients() == [manager.email]
    assert mail.message()["Bcc"] is None
    assert AWKWARD in mail.subject
    assert AWKWARD in mail.body


def test_no_email_to_whoever_opted_out_left_or_acted(
    project, manager, technician, viewer, stranger, run_jobs, mailoutbox
):
    set_mail(technician, False)
    notify(project, [manager, technician, viewer, stranger], "Lot 1 failed", "/", actor=manager)
    project.roles.filter(user=viewer).delete()
    run_jobs()
    assert not mailoutbox
    assert "Lot 1 failed" in signed_in(technician).get("/notices/").text
    assert "Lot 1 failed" not in signed_in(viewer).get("/notices/").text


def test_what_the_mail_server_did_not_take_is_sent_later(
    project, manager, run_jobs, mailoutbox, monkeypatch
):
    notify(project, [manager], "Lot 1 failed", "/")
    with monkeypatch.context() as patch:
        patch.setattr(mailing, "send", lambda *given: False)
        run_jobs()
    mailing.mail_again()
    run_jobs()
    assert len(mailoutbox) == 1


def test_the_bell_counts_what_is_unread_and_repeats_do_not_pile_up(project, manager):
    for key in ("review", "review", "", ""):
        notify(project, [manager], AWKWARD, "/", key=key)
    client, (latest, second, _) = signed_in(manager), manager.notices.all()
    page = client.get("/notices/").text
    assert "Notices: 3 unread" in page
    assert "<script> #" not in page
    client.post("/notices/", {"up_to": second.pk})
    assert "1 unread" in client.get("/notices/bell/").text
    assert client.get(f"/notices/{latest.pk}/").url == "/"
    assert "unread" not in client.get("/notices/bell/").text


def test_a_long_job_that_fails_is_told_once(project, technician):
    job = enqueue("analyse", project, {}, label="run.csv", queue="batch", user=technician)
    refuse(claim(job.pk, "tests"), Refusal("empty", "It has no heights."))
    tell_of_failed_jobs()
    tell_of_failed_jobs()
    assert technician.notices.get().text == "run.csv failed. It has no heights."
