"""A full disk, by injection. `tests/processes/test_full_disk.py` fills a real one."""

import errno
import os
import sqlite3

import psycopg
import pytest
from click.testing import CliRunner
from django.utils import timezone

from roadqa import cli
from roadqa.jobs.models import Job
from roadqa.jobs.running import run_job, run_next
from roadqa.results.submitting import submit
from roadqa.storage.stores import the_store
from roadqa.uploads.store import store_upload
from roadqa.web.outages import DISK, service_away
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import sine_profile
from tests.uploads.test_tus import CONTENT, Sender

pytestmark = pytest.mark.usefixtures("folder")


def no_space(*arguments, **options):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_is_told_from_a_file_that_speaks_of_one():
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError) as full:
        database.execute("CREATE TABLE a (b)")
    errors = (full.value, psycopg.errors.DiskFull(), OSError("No space left on device (28)"))
    assert {service_away(error) for error in errors} == {DISK}
    others = (ValueError("No space left on device"), OSError(2, "Gone", "No space left on device"))
    assert {service_away(error) for error in others} == {None}


def test_a_chunk_that_does_not_fit_is_sent_again(project, technician, monkeypatch):
    sender = Sender(project, technician)
    sender.api.raise_request_exception = False
    sender.create()
    sender.patch(0, CONTENT[:5])
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", no_space)
        answer = sender.patch(5, CONTENT[5:])
    assert (answer.status_code, answer.json()["error"]["code"]) == (507, "disk_full")
    assert sender.head()["Upload-Offset"] == "5"
    sender.patch(5, CONTENT[5:])
    assert project.uploads.get().file.read_bytes() == CONTENT


def test_a_job_waits_for_space_and_keeps_no_half_file(project, technician, monkeypatch, run_jobs):
    upload, _ = store_upload(project, "run.csv", sine_profile(1), technician)
    submission, _ = submit(project, technician, [(upload, "run.csv")], accept_proposals=True)
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", no_space)
        run_job(submission.job_id, "tests")
        run_next("quick", "tests")
    assert [entry.name for entry in the_store().entries()] == [upload.file.name]
    page = signed_in(technician).get(f"/projects/{project.pk}/files/{submission.pk}/")
    assert "disk is full. This goes on by itself" in page.text
    Job.objects.update(not_before=timezone.now())
    assert {job.state for job in run_jobs()} == {"succeeded"}
    assert submission.tests.count() == 1


def test_an_export_is_refused_before_its_first_byte(project, technician, monkeypatch):
    monkeypatch.setattr("roadqa.results.exports.geopackage._write", no_space)
    api = api_as(technician)
    api.raise_request_exception = False
    assert api.get(f"/api/v1/projects/{project.pk}/measurements.gpkg").status_code == 507


def test_a_command_says_so(monkeypatch):
    monkeypatch.setattr("roadqa.cli.sample.setup_django", no_space)
    done = CliRunner().invoke(cli.main, ["sample"])
    assert (done.exit_code, "Error: The disk is full" in done.output) == (1, True)
