import logging
import sqlite3
from datetime import timedelta

import psycopg
import pytest
import redis
from django.db import OperationalError
from django.utils import timezone

from roadqa.jobs import context, devices
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue, retry
from roadqa.jobs.running import MOST_OUTAGES, claim, hand_back, run_next
from roadqa.storage.faults import StorageUnavailable
from roadqa.web.outages import InOneLine, service_away
from tests.fixtures.people import signed_in
from tests.jobs.test_running import run_raising
from workers.refusals import CannotRead


def caused_by(error, cause):
    error.__cause__ = cause
    return error


LOST = caused_by(OperationalError("lost"), psycopg.OperationalError("lost"))


@pytest.fixture
def job(project):
    return enqueue("store", project, {}, label="Test")


@pytest.mark.parametrize(
    ("cause", "service"),
    [
        (psycopg.errors.AdminShutdown(), "The database"),
        (psycopg.errors.DeadlockDetected(), "The database"),
        (psycopg.errors.TooManyConnections(), "The database"),
        (redis.ConnectionError(), "Redis"),
        (psycopg.errors.ProgramLimitExceeded(), None),
        (psycopg.errors.UniqueViolation(), None),
        (sqlite3.OperationalError("no such table"), None),
    ],
)
def test_an_outage_is_told_from_a_fault(cause, service):
    assert service_away(caused_by(OperationalError(), cause)) == service


@pytest.mark.parametrize(
    "error",
    [
        StorageUnavailable("No answer"),
        redis.TimeoutError(),
        caused_by(CannotRead("damaged", "a.csv is damaged."), StorageUnavailable("No answer")),
    ],
)
def test_a_job_that_meets_an_outage_pauses_and_uses_up_no_attempt(job, error, monkeypatch):
    Job.objects.update(outages=9)
    with monkeypatch.context() as patched:
        paused = run_raising(job, error, patched)
    assert (paused.state, paused.attempts_left, paused.problem) == ("queued", 3, None)
    later = enqueue("store", job.project, {}, label="Later")
    assert [run_next("quick", "worker") for _ in range(2)] == [True, False]
    assert Job.objects.get(state="succeeded") == later
    Job.objects.update(not_before=timezone.now() - timedelta(seconds=1))
    assert run_next("quick", "worker")
    assert Job.objects.get(pk=job.pk).state == "succeeded"


def test_an_outage_without_end_fails_the_job_and_names_the_service(job, monkeypatch):
    Job.objects.update(outages=MOST_OUTAGES)
    failed = run_raising(job, redis.ConnectionError(), monkeypatch)
    assert failed.problem["message"].startswith("Redis did not answer")
    assert retry(failed)
    assert failed.outages == 0


def test_a_claim_whose_answer_was_lost_is_handed_back(job):
    claim(job.pk, "worker")
    hand_back("worker")
    assert Job.objects.values_list("state", "worker", "attempts_left").get() == ("queued", "", 3)


def raise_lost(*arguments, **options):
    raise LOST


def test_a_calculation_goes_on_when_its_progress_cannot_be_stored(monkeypatch):
    tries = []
    monkeypatch.setattr(context, "PROGRESS_EVERY_S", 0)
    monkeypatch.setattr(context, "change", lambda *_, **__: tries.append(1) or raise_lost())
    running = context.JobContext(Job(pk=1))
    running.progress(0.1)
    running.progress(0.2)
    assert len(tries) == 1


def test_pages_and_the_api_say_that_the_database_is_away(technician, monkeypatch):
    client = signed_in(technician)
    client.raise_request_exception = False
    monkeypatch.setattr("django.db.backends.utils.CursorWrapper.execute", raise_lost)
    page, api, health = map(client.get, ("/", "/api/v1/projects/", "/healthz"))
    monkeypatch.undo()
    assert [page.status_code, api.status_code, health.status_code] == [503] * 3
    assert "The database is not answering" in page.text
    assert (api.json()["error"]["code"], api["Retry-After"]) == ("unavailable", "5")


def test_an_outage_takes_one_line_of_the_log_and_a_fault_keeps_its_traceback():
    lines = []
    for error in (LOST, KeyError("fault")):
        record = logging.makeLogRecord({"msg": "Failed", "exc_info": (type(error), error, None)})
        assert InOneLine().filter(record)
        lines.append(logging.Formatter().format(record))
    assert lines == ["The database is not answering: lost", "Failed\nKeyError: 'fault'"]


def test_the_pool_repeats_a_warning_only_once_a_minute():
    def is_said(message, at_s):
        record = logging.makeLogRecord({"msg": message, "created": at_s})
        return bool(logging.getLogger("psycopg.pool").filter(record))

    said = [is_said("cannot connect: %s", at_s) for at_s in (0, 0.2, 59, 61, 62)]
    assert said == [True, False, False, True, False]
    assert is_said("something else", 62)


def test_the_device_is_named_and_a_gpu_that_torch_cannot_use_is_pointed_out(monkeypatch):
    monkeypatch.setattr(devices, "DRIVER_FILES", ())
    assert devices.training_device() == "CPU"
    monkeypatch.setattr(devices, "DRIVER_FILES", (__file__,))
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert devices.training_device() == devices.UNUSED_GPU
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda.get_device_name", lambda device: "A large card")
    assert devices.training_device() == "A large card"
