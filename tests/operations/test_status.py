import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from roadqa.accounts.models import Organisation
from roadqa.jobs.models import Job, Worker
from roadqa.operations import machines, probes, services
from roadqa.operations.last_backup import note_backup
from roadqa.projects.models import Project, ProjectRole
from roadqa.results.models import Submission
from roadqa.storage.stores import the_store
from roadqa.uploads.quotas import set_quota
from roadqa.uploads.store import store_upload
from roadqa.web.totals import Presence
from tests.fixtures.people import api_as, signed_in

PAGE = "/installation/status/"
API = f"/api/v1{PAGE}"
GB = 1024**3


@pytest.fixture(autouse=True)
def disk(monkeypatch):
    def with_free(free_bytes):
        own = Presence("rack-1", "web", 0, free_bytes, 100 * GB)
        monkeypatch.setattr(machines.meter, "presence", lambda: own)

    with_free(50 * GB)
    return with_free


@pytest.fixture
def status(administrator):
    client = api_as(administrator)
    return lambda: client.get(API).json()


def codes(status):
    return [(it["code"], it["severity"]) for it in status["problems"]]


def failed(project, code, *, kind="analyse", result=None):
    job = Job.objects.create(
        project=project,
        kind=kind,
        label="Analysing tender.csv",
        state="failed",
        problem={"code": code, "message": "Row 3 of tender.csv is odd."},
        finished_at=timezone.now(),
    )
    if kind == "analyse":
        sent = Submission.objects.create(project=project, job=job, fingerprint=job.pk)
        if result:
            Submission.objects.filter(pk=sent.pk).update(result=result)
    return job


def test_a_healthy_installation_says_so(workers, status, administrator):
    assert (status()["state"], status()["problems"]) == ("ok", [])
    assert [it["state"] for it in status()["services"]][:2] == ["ok", "unused"]
    assert status()["database_bytes"] > 100_000
    assert "Everything is working." in signed_in(administrator).get(PAGE).text


def test_queues_and_workers(workers, status, project):
    now = timezone.now()
    Worker.objects.filter(queue="batch").update(lease_until=now - timedelta(seconds=570))
    Job.objects.create(project=project, queue="batch", sent_at=now - timedelta(seconds=900))
    Job.objects.create(project=project, queue="batch", outages=2, waits_for="The file storage")
    Job.objects.create(
        project=project, kind="inspect", state="running", worker="rack-1/a/1/quick", started_at=now
    )
    found = status()
    quick, batch, *_ = found["queues"]
    assert (quick["running"], quick["waiting"], batch["workers"], batch["waiting"]) == (1, 0, 0, 2)
    assert 900 <= batch["oldest_wait_s"] < 1000
    assert 599 <= batch["worker_last_seen_s"] < 700
    assert batch["postponed"] == [{"jobs": 1, "cause": "The file storage is not answering"}]
    assert [it["doing"] and it["doing"]["kind"] for it in found["workers"]] == [
        "inspect",
        None,
        None,
    ]
    assert found["verdict"] == "The batch queue has no worker, and 1 more thing needs attention."


def test_disk_quota_and_backup(workers, status, project, administrator, disk, monkeypatch):
    store_upload(project, "a.csv", b"x" * 950, None)
    set_quota(administrator, project.organisation, 1000)
    disk(GB)
    assert [code for code, _ in codes(status())] == ["disk_low", "quota", "no_backup"]
    assert status()["organisations"][0]["used_bytes"] == 950
    disk(1000)
    note_backup()
    assert codes(status()) == [("disk_full", "error"), ("quota", "warning")]
    monkeypatch.setattr("roadqa.operations.problems.BACKUP_DUE", timedelta(0))
    assert codes(status())[-1] == ("old_backup", "warning")


def test_a_refused_file_is_no_fault(workers, status, project):
    refused = failed(project, "bad_row")
    assert (status()["state"], status()["failed_jobs"]) == ("ok", [])
    broken = failed(project, "worker_lost")
    found = status()
    assert codes(found) == [("failed_jobs", "warning")]
    assert [it["id"] for it in found["failed_jobs"] + found["refused_jobs"]] == [
        broken.pk,
        refused.pk,
    ]


def test_a_project_shows_only_to_an_administrator_who_is_in_it(administrator, project):
    failed(project, "bad_row")
    failed(project, "internal_error")
    client = signed_in(administrator)
    shown = client.get(PAGE).text + client.get(API).text
    assert "tender.csv" not in shown
    assert "Ring road" not in shown
    ProjectRole.objects.create(project=project, user=administrator, role="viewer")
    assert "Row 3 of tender.csv" in client.get(PAGE).text


def test_only_a_fault_that_replaces_nothing_runs_again(administrator, status, project):
    safe = failed(project, "out_of_memory")
    superseded = failed(project, "internal_error")
    superseded.submissions.update(job=None)
    others = [
        superseded,
        failed(project, "bad_row"),
        failed(project, "internal_error", result={"values": []}),
        failed(project, "internal_error", kind="report-issue"),
    ]
    assert [it["id"] for it in status()["failed_jobs"] if it["can_run_again"]] == [safe.pk]
    client = api_as(administrator)
    answers = [client.post(f"{API}jobs/{it.pk}/retry/").status_code for it in [safe, safe, *others]]
    assert answers == [204, 204, 400, 400, 400, 400]
    assert list(Job.objects.filter(state="queued")) == [safe]


def test_the_query_count_does_not_grow(administrator, workers):
    client, counts = signed_in(administrator), []
    for number in range(3):
        organisation = Organisation.objects.create(name=f"Agency {number}")
        project = Project.objects.create(organisation=organisation, name="Road")
        failed(project, "too_slow"), failed(project, "bad_row")
        Job.objects.create(project=project, state="running", worker=str(number))
        with CaptureQueriesContext(connection) as queries:
            assert client.get(PAGE).status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[2] <= counts[0]


def test_services_that_are_down_are_named_without_their_secrets(
    workers, status, settings, closed_port, monkeypatch
):
    monkeypatch.setattr(probes, "PATIENCE_S", 60)
    status()
    settings.REDIS_URL = f"redis://:redis-password@127.0.0.1:{closed_port}/0"
    settings.EMAIL_ENABLED, settings.EMAIL_HOST, settings.EMAIL_PORT = (
        True,
        "127.0.0.1",
        closed_port,
    )
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    found = status()
    services._probes.cache_clear()
    assert codes(found) == [("redis_down", "error"), ("mail_down", "warning")]
    assert "redis-password" not in str(found)


def test_a_service_that_hangs_is_asked_once_and_not_waited_for(monkeypatch):
    monkeypatch.setattr(probes, "PATIENCE_S", 0)
    release, asked = threading.Event(), []
    probe = probes.Probe("bucket", lambda: asked.append(release.wait(60)) or "here", kept_s=60)
    assert probes.answers_of([probe])[0].state == "checking"
    monkeypatch.setattr(probes, "SILENT_AFTER_S", 0)
    assert probes.answers_of([probe])[0].state == "down"
    release.set()
    monkeypatch.setattr(probes, "PATIENCE_S", 60)
    assert (probes.answers_of([probe])[0].detail, asked) == ("here", [True])


def test_the_bucket(workers, status, bucket, settings, closed_port, monkeypatch):
    monkeypatch.setattr(probes, "PATIENCE_S", 60)
    assert status()["services"][2] == {"name": "bucket", "state": "ok", "detail": str(the_store())}
    settings.STORAGE_URL = f"s3+plain://key:bucket-secret@127.0.0.1:{closed_port}/files"
    found = status()
    assert codes(found) == [("bucket_down", "error")]
    assert "bucket-secret" not in str(found)


def test_a_service_that_is_back_is_seen_at_the_next_look(monkeypatch):
    monkeypatch.setattr(probes, "PATIENCE_S", 60)
    divisors = iter([0, 1])
    probe = probes.Probe("redis", lambda: str(1 / next(divisors)), kept_s=0)
    assert [probes.answers_of([probe])[0].state for _ in range(2)] == ["down", "ok"]
