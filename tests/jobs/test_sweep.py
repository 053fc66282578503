import os
import socket
from datetime import timedelta

import pytest
from django.utils import timezone

import tests.jobs.handlers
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


def test_a_job_that_keeps_killing_its_worker_fails_with_a_cause(job):
    states = []
    for _ in range(3):
        claim(job.pk, "doomed")
        sweep.release_workers(["doomed"])
        states.append(state())
    assert states == ["queued", "queued", "failed"]
    assert Job.objects.get().problem["code"] == "worker_lost"


def test_only_jobs_that_have_waited_are_sent_again(job, monkeypatch):
    sent = []
    monkeypatch.setattr(sweep, "send", lambda job: not sent.append(job.pk))
    Job.objects.update(sent_at=FUTURE)
    sweep.resend_waiting("quick")
    Job.objects.update(sent_at=PAST)
    sweep.resend_waiting("batch")
    assert sent == []
    sweep.resend_waiting("quick")
    assert sent == [job.pk]


def test_orphans_are_this_hosts_workers_whose_supervisor_has_gone(db):
    host, no_such_process = socket.gethostname(), 2**22 + 1
    names = [f"{host}/{os.getpid()}/a", f"{host}/{no_such_process}/b", f"x/{no_such_process}/c"]
    for name in names:
        Worker.objects.create(name=name, queue="quick", lease_until=FUTURE)
    assert sweep.orphaned_workers() == [names[1]]


def test_health_follows_the_workers(client, db):
    assert client.get("/healthz").status_code == 503
    Worker.objects.create(name="one", queue="quick", lease_until=FUTURE)
    assert client.get("/healthz").status_code == 200
    sweep.release_workers(["one"])
    assert client.get("/healthz").status_code == 503
