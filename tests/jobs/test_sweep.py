import os
from datetime import timedelta

import pytest
from django.utils import timezone

import tests.jobs.handlers
from roadqa.children import Child
from roadqa.jobs import supervisor, sweep
from roadqa.jobs.context import Interrupted, JobContext
from roadqa.jobs.models import Job, Worker
from roadqa.jobs.queue import enqueue
from roadqa.jobs.running import claim

PAST = timezone.now() - timedelta(minutes=1)
FUTURE = timezone.now() + timedelta(days=1)


@pytest.fixture
def job(project):
    return enqueue("store", project, {}, label="Test")


def state():
    return Job.objects.get().state


def test_a_lapsed_lease_requeues_the_job_and_fences_off_its_worker(job):
    context = JobContext(claim(job.pk, "far away"))
    sweep.requeue_lapsed()
    assert state() == "running"
    Job.objects.update(lease_until=PAST)
    sweep.requeue_lapsed()
    assert state() == "queued"
    with pytest.raises(Interrupted):
        tests.jobs.handlers.store(context)


@pytest.mark.parametrize("hours", [-1, 1])
def test_a_machine_with_a_wrong_clock_loses_no_lease_and_takes_none(job, hours, monkeypatch):
    wrong = timezone.now() + timedelta(hours=hours)
    with monkeypatch.context() as patched:
        patched.setattr(timezone, "now", lambda: wrong)
        claim(job.pk, "mine")
        sweep.renew_leases(["mine"])
        sweep.requeue_lapsed()
    sweep.requeue_lapsed()
    assert state() == "running"


def test_a_renewed_lease_holds(job):
    claim(job.pk, "mine")
    Job.objects.update(lease_until=PAST)
    sweep.renew_leases(["mine"])
    sweep.requeue_lapsed()
    assert state() == "running"


def test_leases_that_lapse_while_the_database_is_held_get_time_to_be_renewed(job):
    claim(job.pk, "of another supervisor")
    Job.objects.update(lease_until=PAST)
    with supervisor.Supervisor() as watching:
        watching._stall.since -= 60
        watching._renew()
        assert state() == "running"
        watching._renew()
        assert state() == "queued"


@pytest.mark.parametrize(("grown_bytes", "is_replaced"), [(100e6, False), (600e6, True)])
def test_a_worker_left_large_is_replaced_once_it_has_rested(
    job, monkeypatch, grown_bytes, is_replaced
):
    monkeypatch.setattr(Child, "__init__", lambda *arguments: None)
    monkeypatch.setattr(Child, "stop", lambda self: None)
    monkeypatch.setattr(Child, "grown_bytes", lambda self: grown_bytes)
    monkeypatch.setattr(supervisor, "REST_S", 0)
    with supervisor.Supervisor(["quick"]) as watching:
        [first] = watching.workers
        Worker.objects.create(name=first.name, queue="quick", lease_until=FUTURE)
        claim(job.pk, first.name)
        watching._inspect()
        watching._inspect()
        assert watching.workers == [first]
        Job.objects.update(state="succeeded", worker="")
        watching._inspect()
        assert (watching.workers != [first]) == is_replaced
        assert Worker.objects.alive().exists()
        watching._inspect()
        assert Worker.objects.alive().exists() != is_replaced


def test_a_job_that_keeps_killing_its_worker_fails_with_a_cause(job):
    states = []
    for _ in range(3):
        claim(job.pk, "doomed")
        sweep.release_workers(["doomed"])
        states.append(state())
    assert states == ["queued", "queued", "failed"]
    assert Job.objects.get().problem["code"] == "worker_lost"


def test_orphans_are_this_hosts_workers_whose_supervisor_has_gone(db):
    (host, space, *_), gone = sweep.new_worker_name().split("/"), 2**22 + 1
    names = [f"{host}/{space}/{os.getpid()}/a", f"{host}/{space}/{gone}/b", f"x/{space}/{gone}/c"]
    # A container with the same host name has process ids of its own.
    names.append(f"{host}/elsewhere/{gone}/d")
    for name in names:
        Worker.objects.create(name=name, queue="quick", lease_until=FUTURE)
    assert sweep.orphaned_workers() == [names[1]]


def test_health_follows_the_workers(client, db):
    assert client.get("/healthz").status_code == 503
    Worker.objects.create(name="one", queue="quick", lease_until=FUTURE)
    assert client.get("/healthz").status_code == 200
    sweep.release_workers(["one"])
    assert client.get("/healthz").status_code == 503


def test_a_web_machine_is_healthy_without_workers_under_any_host_name(client, db, settings):
    settings.WEB_ONLY = settings.SECURE_SSL_REDIRECT = True
    response = client.get("/healthz", headers={"Host": "192.0.2.7:8000"})
    assert (response.status_code, response.json()) == (200, {"status": "no worker"})
