import pytest
from django.db import OperationalError

import tests.jobs.handlers
from roadqa.jobs import context as job_context
from roadqa.jobs.context import Interrupted, JobContext
from roadqa.jobs.models import Event, Job
from roadqa.jobs.queue import cancel, enqueue, retry
from roadqa.jobs.running import claim, run_job
from roadqa.projects.models import Mix
from workers.refusals import NeedsAnswer


@pytest.fixture
def add(project):
    return lambda kind: enqueue(kind, project, {}, label=kind)


def test_a_job_runs_once_however_often_its_message_comes(add):
    job = add("store")
    for _ in range(3):
        run_job(job.pk, "worker")
    job.refresh_from_db()
    assert (job.state, job.progress, job.attempt, job.worker) == ("succeeded", 1.0, 1, "")
    assert Mix.objects.count() == 1


def test_each_change_is_published(add, run_jobs, project):
    job = add("store")
    run_jobs()
    events = Event.objects.filter(project_id=project.pk, topic="job").order_by("pk")
    assert [event.data for event in events] == [
        {"id": job.pk, "kind": "store", "state": state, "progress": progress}
        for state, progress in [("queued", 0), ("running", 0), ("succeeded", 1)]
    ]


def test_a_job_can_add_another(add, run_jobs):
    add("chain")
    assert [(job.kind, job.state) for job in run_jobs()] == [
        ("chain", "succeeded"),
        ("store", "succeeded"),
    ]


def test_failures_are_explained_and_other_jobs_go_on(add, run_jobs, caplog):
    for kind in ("refuse", "ask", "crash", "unregistered", "store"):
        add(kind)
    refused, asked, crashed, unknown, stored = run_jobs()
    assert refused.state == "failed"
    assert refused.problem == {"code": "empty_file", "message": "a.csv is empty."}
    assert (asked.state, asked.problem["choices"]) == ("needs_answer", ["mm", "in"])
    assert (crashed.state, crashed.problem["code"]) == ("failed", "internal_error")
    assert "secret detail" in caplog.text
    assert "secret detail" not in crashed.problem["message"]
    assert (unknown.state, stored.state) == ("failed", "succeeded")
    assert not Mix.objects.filter(name="half done").exists()


def test_a_cancelled_job_never_starts(add):
    job = add("store")
    assert cancel(job)
    run_job(job.pk, "worker")
    assert (job.state, Mix.objects.count()) == ("cancelled", 0)


def test_progress_is_throttled_and_stops_a_cancelled_job(add, monkeypatch):
    job = add("store")
    context = JobContext(claim(job.pk, "worker"))
    monkeypatch.setattr(job_context, "PROGRESS_EVERY_S", 1000)
    context.progress(0.1)
    monkeypatch.setattr(job_context, "PROGRESS_EVERY_S", 0)
    context.progress(0.25)
    assert [event.data["progress"] for event in Event.objects.order_by("pk")] == [0, 0, 0.25]
    cancel(job)
    with pytest.raises(Interrupted):
        context.progress(0.5)


def test_an_earlier_attempt_cannot_write_after_a_retry(add):
    job = add("store")
    earlier = JobContext(claim(job.pk, "first"))
    cancel(job)
    retry(job)
    later = JobContext(claim(job.pk, "second"))
    with pytest.raises(Interrupted):
        tests.jobs.handlers.store(earlier)
    tests.jobs.handlers.store(later)
    assert [mix.name for mix in Mix.objects.all()] == [f"job {job.pk} attempt 2"]


def test_a_finished_job_is_neither_cancelled_nor_retried(add, run_jobs):
    job = add("store")
    run_jobs()
    assert not cancel(job)
    assert not retry(job)
    assert Job.objects.get().state == "succeeded"


def test_a_retry_clears_the_problem(add, run_jobs):
    add("refuse")
    [job] = run_jobs()
    assert retry(job)
    assert (job.state, job.problem, job.attempts_left) == ("queued", None, 3)


def test_a_broker_that_is_down_loses_no_job(add, monkeypatch, django_capture_on_commit_callbacks):
    tries = []

    def down(*args, **kwargs):
        tries.append(1)
        raise ConnectionError

    monkeypatch.setattr("roadqa.jobs.queue._quiet_until", 0)
    monkeypatch.setattr("roadqa.jobs.queue.QUIET_AFTER_FAILURE_S", 1000)
    monkeypatch.setattr("roadqa.celery.app.send_task", down)
    with django_capture_on_commit_callbacks(execute=True) as sends:
        add("store")
        add("store")
    assert (len(sends), len(tries), Job.objects.filter(state="queued").count()) == (2, 1, 2)


def run_raising(job, error, monkeypatch):
    def handler(context):
        raise error

    monkeypatch.setattr("roadqa.jobs.running.handler_of", lambda kind: handler)
    run_job(job.pk, "worker")
    return Job.objects.get()


def test_a_refusal_that_quotes_binary_data_still_reaches_the_user(add, monkeypatch):
    refusal = NeedsAnswer("which_column", "Is 'a\0b' the height?", "column", ["a\0b", "\udc80"])
    problem = run_raising(add("store"), refusal, monkeypatch).problem
    assert problem["message"] == "Is 'a\ufffdb' the height?"
    assert problem["choices"] == ["a\ufffdb", "\ufffd"]


def test_a_job_that_loses_the_database_is_left_for_its_supervisor(add, monkeypatch):
    with pytest.raises(OperationalError):
        run_raising(add("store"), OperationalError("connection lost"), monkeypatch)
    assert Job.objects.values_list("state", "worker").get() == ("running", "worker")
