import base64
import hashlib
from datetime import timedelta

import pytest
from django.utils import timezone

from roadqa.storage.stores import the_store
from roadqa.uploads import transfers
from roadqa.uploads.models import Transfer, Upload
from tests.fixtures.people import api_as

TUS = {"Tus-Resumable": "1.0.0"}
CONTENT = b"distance,height\n0,1.5\n1,1.7\n"


class Sender:
    def __init__(self, project, user):
        self.api = api_as(user)
        self.endpoint = f"/api/v1/projects/{project.pk}/uploads/tus/"

    def create(self, size=None, name="Prøve 1.csv", **headers):
        metadata = f"filetype dGV4dA==,filename {base64.b64encode(name.encode()).decode()},flag"
        size = len(CONTENT) if size is None else size
        headers = {**TUS, "Upload-Length": str(size), "Upload-Metadata": metadata, **headers}
        response = self.api.post(self.endpoint, headers=headers)
        self.url = response.get("Location")
        return response

    def patch(self, offset, chunk, content_type="application/offset+octet-stream"):
        headers = {**TUS, "Upload-Offset": str(offset)}
        return self.api.patch(self.url, chunk, content_type=content_type, headers=headers)

    def head(self):
        return self.api.head(self.url, headers=TUS)


@pytest.fixture
def sender(either_store, project, technician):
    return Sender(project, technician)


def stored_files():
    return [entry.name for entry in the_store().entries()]


def test_a_file_sent_in_chunks_is_kept_whole(sender, technician, settings):
    assert sender.create().status_code == 201
    first = sender.patch(0, CONTENT[:10])
    assert (first.status_code, first["Upload-Offset"], first.get("RoadQA-Upload")) == (
        204,
        "10",
        None,
    )
    assert sender.head()["Upload-Offset"] == "10"
    last = sender.patch(10, CONTENT[10:])
    upload = Upload.objects.get(pk=last["RoadQA-Upload"])
    assert (upload.name, upload.size, upload.uploaded_by) == ("Prøve 1.csv", 28, technician)
    assert upload.sha256 == hashlib.sha256(CONTENT).hexdigest()
    assert upload.local_path.read_bytes() == CONTENT
    assert stored_files() == [upload.file.name]
    assert sender.head()["RoadQA-Upload"] == str(upload.pk)


def test_the_same_content_under_another_name_is_the_same_upload(sender):
    ids = set()
    for name in ("a.csv", "b.csv"):
        sender.create(name=name)
        ids.add(sender.patch(0, CONTENT)["RoadQA-Upload"])
    assert (len(ids), Upload.objects.get().name) == (1, "a.csv")


def test_an_empty_file_is_kept(sender):
    upload = Upload.objects.get(pk=sender.create(size=0)["RoadQA-Upload"])
    assert upload.local_path.read_bytes() == b""


def test_a_wrong_chunk_changes_nothing(sender):
    sender.create()
    sender.patch(0, CONTENT[:10])
    assert sender.patch(0, CONTENT[:10]).status_code == 409
    assert sender.patch(11, CONTENT[11:]).status_code == 409
    assert sender.patch(10, CONTENT).status_code == 413
    assert sender.patch("ten", CONTENT[10:]).status_code == 400
    assert sender.patch(10, CONTENT[10:], "text/plain").status_code == 415
    assert sender.head()["Upload-Offset"] == "10"


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"size": 2 * 1024**3 + 1}, 413),
        ({"size": 10**25}, 413),
        ({"size": -1}, 400),
        ({"size": "²"}, 400),
        ({"Upload-Metadata": "filename ***"}, 400),
        ({"Upload-Metadata": "filename /w=="}, 400),
        ({"Tus-Resumable": "0.2.2"}, 412),
    ],
)
def test_a_bad_start_is_refused_before_any_transfer(sender, settings, request_, status):
    response = sender.create(**request_)
    assert (response.status_code, response["Tus-Resumable"]) == (status, "1.0.0")
    assert response.json()["error"]["message"]
    assert (Transfer.objects.count(), stored_files()) == (0, [])


def test_a_full_disk_pauses_a_transfer_and_refuses_new_ones(sender, project, manager, settings):
    sender.create()
    settings.DISK_RESERVE_BYTES = 2**70
    assert sender.patch(0, CONTENT).json()["error"]["code"] == "disk_full"
    assert Sender(project, manager).create().status_code == 507
    settings.DISK_RESERVE_BYTES = 0
    assert "RoadQA-Upload" in sender.patch(0, CONTENT)


def test_a_transfer_is_its_senders_alone(sender, project, manager, viewer, stranger):
    sender.create()
    for user, status in [(manager, 404), (viewer, 403), (stranger, 404)]:
        other = Sender(project, user)
        other.url = sender.url
        assert (other.head().status_code, other.patch(0, CONTENT).status_code) == (status, status)
    assert Sender(project, viewer).create().status_code == 403


def test_a_transfer_can_be_given_up(sender, settings):
    sender.create()
    sender.patch(0, CONTENT[:10])
    assert sender.api.delete(sender.url, headers=TUS).status_code == 204
    assert (sender.head().status_code, stored_files()) == (404, [])


def test_the_server_describes_itself(sender):
    response = sender.api.options(sender.endpoint)
    assert response["Tus-Extension"] == "creation,termination"
    assert response["Tus-Max-Size"] == "2147483648"


class Crash(BaseException):
    pass


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (transfers, "_finish"),
        (transfers, "original_file"),
        (transfers, "record_upload"),
        (Upload.objects, "get_or_create"),
    ],
)
def test_a_crash_at_any_step_of_finishing_is_made_good(sender, monkeypatch, owner, step):
    def crash(*args, **kwargs):
        raise Crash

    sender.create()
    with monkeypatch.context() as patched:
        patched.setattr(owner, step, crash)
        with pytest.raises(Crash):
            sender.patch(0, CONTENT)
    response = sender.head()
    assert (response["Upload-Offset"], response["RoadQA-Upload"]) == (
        "28",
        str(Upload.objects.get().pk),
    )
    assert Upload.objects.get().local_path.read_bytes() == CONTENT


def test_only_transfers_left_for_a_week_are_swept(sender, monkeypatch):
    for name, size in {"left.csv": 5, "slow.csv": 5, "done.csv": len(CONTENT)}.items():
        sender.create(name=name)
        sender.patch(0, CONTENT[:size])
    long_ago = timezone.now() - timedelta(days=8)
    Transfer.objects.update(created_at=long_ago)
    left, found = Transfer.objects.get(name="left.csv").id.hex, transfers._parts()
    found[left] = [entry._replace(modified_s=long_ago.timestamp()) for entry in found[left]]
    monkeypatch.setattr(transfers, "_parts", lambda: found)
    transfers.sweep_transfers()
    assert [transfer.name for transfer in Transfer.objects.all()] == ["slow.csv"]
    assert [name for name in stored_files() if left in name] == []
    assert len(stored_files()) == 2
    assert Upload.objects.get().local_path.read_bytes() == CONTENT
