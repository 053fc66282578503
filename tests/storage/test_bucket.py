"""The app on a bucket. `run_jobs` empties the cache around each job, as another machine would."""

import io
import socket

import pytest
from botocore.config import Config
from django.utils import timezone

from roadqa.jobs.models import Job
from roadqa.jobs.running import MOST_OUTAGES, run_job
from roadqa.results.submitting import submit
from roadqa.storage import bucket as bucket_module
from roadqa.storage.files import Stored
from roadqa.storage.mirror import mirrored
from roadqa.storage.stores import the_store
from roadqa.uploads.models import Removal, Transfer, project_folder
from roadqa.uploads.parts import part_of
from roadqa.uploads.readiness import require_store
from roadqa.uploads.removals import finish_removals, remove_folders
from roadqa.uploads.store import store_upload
from roadqa.web.ranges import ranged_file
from tests.fixtures.people import api_as
from tests.fixtures.results import sine_profile
from tests.uploads.test_tus import CONTENT, Sender
from tests.workspace.handover.moving import assert_moves_whole
from workers.refusals import Refusal

pytestmark = pytest.mark.usefixtures("bucket")


@pytest.fixture
def dead_url(monkeypatch):
    """A port of our own that takes no connection."""
    at_once = bucket_module.CLIENT.merge(Config(retries={"total_max_attempts": 1}))
    monkeypatch.setattr(bucket_module, "CLIENT", at_once)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"s3+plain://tests:tests@127.0.0.1:{held.getsockname()[1]}/roadqa"


def test_a_result_is_made_and_handed_over(send, project, manager, run_jobs, settings):
    submission = send("run.csv", sine_profile(1, 1.5))
    assert submission.result["values"]["mpd_mm"] == pytest.approx(1.5, abs=0.03)
    assert_moves_whole(project, manager, run_jobs)
    assert not settings.MEDIA_ROOT.exists()


def test_a_range():
    Stored("sound").write_bytes(b"0123456789")
    part = ranged_file(Stored("sound").open(), "bytes=-3", "audio/mpeg")
    assert (part.content, part["Content-Range"]) == (b"789", "bytes 7-9/10")


def test_a_mirrored_folder_goes_on_elsewhere(settings, tmp_path):
    with mirrored(Stored("run")) as (folder, push):
        for epoch in ("1", "2"):
            (folder / "checkpoint.part").write_text(epoch)
            (folder / "checkpoint.part").replace(folder / "checkpoint")
            push()
    settings.STORAGE_CACHE_DIR = tmp_path
    with mirrored(Stored("run")) as (elsewhere, _):
        assert ((elsewhere / "checkpoint").read_text(), folder.exists()) == ("2", False)


def test_two_processes_that_take_the_same_chunk_keep_one(project, technician):
    sender = Sender(project, technician)
    sender.create()
    slower = part_of(Transfer.objects.get())
    sender.patch(0, CONTENT[:5])
    assert not slower.append(io.BytesIO(b"other"))
    sender.patch(5, CONTENT[5:])
    assert project.uploads.get().file.read_bytes() == CONTENT
    assert len(list(the_store().entries())) == 1


def test_lost_pieces_ask_for_the_file_again(project, technician):
    sender = Sender(project, technician)
    sender.create()
    sender.patch(0, CONTENT[:5])
    Transfer.objects.get().part.discard_folder()
    assert "Send the file again" in sender.patch(5, CONTENT[5:]).json()["error"]["message"]
    assert not project.uploads.exists()


def test_everything_waits_out_an_outage(project, technician, settings, dead_url, run_jobs):
    upload, _ = store_upload(project, "run.csv", sine_profile(1), technician)
    submission, _ = submit(project, technician, [(upload, "run.csv")], accept_proposals=True)
    sender, api = Sender(project, technician), api_as(technician)
    sender.api.raise_request_exception = api.raise_request_exception = False
    sender.create()
    Stored("gone/a").write_bytes(b"a")
    Job.objects.update(outages=MOST_OUTAGES)
    live_url, settings.STORAGE_URL = settings.STORAGE_URL, dead_url

    download = api.get(f"/api/v1/projects/{project.pk}/uploads/{upload.pk}/file")
    for answer in (download, sender.patch(0, CONTENT)):
        assert answer.status_code == 503
        assert answer.json()["error"]["message"].startswith("The file storage is not answering")
    run_job(submission.job_id, "tests")
    assert Job.objects.get().delay.startswith("The file storage is not answering")
    remove_folders([Stored("gone")])
    finish_removals()
    with pytest.raises(Refusal, match="Check STORAGE_URL"):
        require_store()

    settings.STORAGE_URL = live_url
    Job.objects.update(not_before=timezone.now())
    assert {job.state for job in run_jobs()} == {"succeeded"}
    assert "RoadQA-Upload" in sender.patch(0, CONTENT)
    finish_removals()
    assert (Stored("gone").sizes(), Removal.objects.count()) == ({}, 0)
    assert project_folder(project.pk).sizes()


def test_no_bucket_is_made_in_place_of_one_that_holds_files(project, technician, settings):
    store_upload(project, "run.csv", b"1,2", technician)
    settings.STORAGE_URL = settings.STORAGE_URL.replace("/roadqa/", "/misspelt/")
    with pytest.raises(Refusal, match="has no bucket misspelt"):
        require_store()
