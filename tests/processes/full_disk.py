"""A real `roadqa serve` whose disk fills. `test_full_disk.py` runs this on a small file system."""

import hashlib
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx

from tests.fixtures.live import LiveProject
from tests.fixtures.server import DATABASE_FILE, Server, wait_until

TUS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
LARGE = b"0123456789" * 400_000
DATABASES = (DATABASE_FILE, "queue.sqlite3")
# A database's log is reused after a checkpoint, so it has room for a while on a full disk.
MOST_WRITES = 500
HELD_JOBS = """
from django.db import transaction
from roadqa.projects.access import Access
from roadqa.results.submitting import submit
from roadqa.workspace.handover.jobs import start_export
user, files = project.roles.get().user, [(project.uploads.get(pk={upload}), "second.csv")]
with transaction.atomic():
    submission, _ = submit(project, user, files, method="profile")
    result = [submission.pk, start_export(Access(user, project)).pk]
    Job.objects.exclude(queue="live").update(not_before="2999-01-01T00:00Z")
"""


def profile(amplitude_mm):
    rows = (f"{x},{amplitude_mm * (x % 20 > 9)}\n" for x in range(1000))
    return f"Distance (mm),Height (mm)\n{''.join(rows)}".encode()


@contextmanager
def filled(disk):
    """Gives a function that takes whatever has been freed since."""
    with (disk / "filler").open("ab", buffering=0) as filler:

        def fill():
            for size in (1024**2, 1024):
                with suppress(OSError):
                    while True:
                        filler.write(bytes(size))

        fill()
        yield fill
    (disk / "filler").unlink()


def assert_full(answer):
    assert answer.status_code == 507, (answer.url, answer.status_code, answer.text[:300])
    assert "free some space" in answer.text


class Story:
    def __init__(self, server, folder):
        self.server, self.folder, self.live = server, folder, LiveProject(server)
        self.api = self.live.api
        self.live.django("project.roles.update(role='manager')")
        self.browser = httpx.Client(cookies={"sessionid": self.live.session}, timeout=60)

    def submit(self, name, content):
        upload = self.api.post("uploads/", files={"file": (name, content)}).json()["id"]
        body = {"files": [{"upload": upload, "name": name}], "method": "profile"}
        return self.api.post("submissions/", json=body).raise_for_status().json()["id"]

    def state_of(self, submission):
        return self.api.get(f"submissions/{submission}/").raise_for_status().json()["state"]

    def patch(self, start, end):
        headers = {**TUS, "Upload-Offset": str(start)}
        return self.api.patch(self.transfer, content=LARGE[start:end], headers=headers)

    def batch(self, number):
        body = {"number": number, "rows": [[number]]}
        return self.api.post(f"streams/{self.stream}/batches/", json=body)

    def start_everything(self):
        first = self.submit("first.csv", profile(1))
        wait_until(lambda: self.state_of(first) == "succeeded")
        # Python chooses its temporary folder once, and would pass over a full one.
        self.api.get("measurements.gpkg").raise_for_status()
        started = self.api.post("uploads/tus/", headers={**TUS, "Upload-Length": str(len(LARGE))})
        self.transfer = self.server.url + started.headers["Location"]
        self.patch(0, 1000).raise_for_status()
        self.stream = self.api.post("streams/", json={"key": "1", "columns": ["n"]}).json()["id"]
        self.batch(0).raise_for_status()
        upload = self.api.post("uploads/", files={"file": ("second.csv", profile(2))}).json()["id"]
        self.waiting, self.handover = self.live.django(HELD_JOBS.format(upload=upload))
        for name in DATABASES:
            with closing(sqlite3.connect(self.server.data_dir / name, timeout=60)) as database:
                database.execute("PRAGMA wal_checkpoint(RESTART)")

    def meet_the_full_disk(self, fill):
        self.live.django("Job.objects.update(not_before=None)")
        wait_until(lambda: self.server.output.count("will be tried again") >= 2)
        fill()
        assert_full(self.patch(1000, 2000))
        assert_full(self.patch(1000, None))
        assert_full(self.api.post("uploads/", files={"file": ("a.csv", b"1")}))
        assert_full(self.api.post("uploads/tus/", headers={**TUS, "Upload-Length": "1"}))
        assert_full(self.batch(1))
        assert_full(self.api.get("measurements.gpkg"))
        assert_full(self.fill_the_database(fill))
        self.try_the_commands()
        assert self.state_of(self.waiting) in ("queued", "running")
        assert "first" in self.browser.get(self.live.url("tests/")).raise_for_status().text
        assert self.api.get("uploads/1/file").content == profile(1)

    def fill_the_database(self, fill):
        page = f"{self.server.url}/accounts/tokens/"
        headers = {"X-CSRFToken": self.browser.get(page).cookies["csrftoken"]}
        for number in range(MOST_WRITES):
            fill()
            answer = self.browser.post(page, data={"name": f"Token {number}"}, headers=headers)
            if answer.status_code >= 400:
                break
        return answer

    def try_the_commands(self):
        (self.folder / "third.csv").write_bytes(profile(3))
        to = ["--url", self.server.url, "--token", self.live.token, "--project", self.live.id]
        sent = self.server.command("send", self.folder / "third.csv", *to)
        archive = self.server.data_dir.with_name("archive.zip")
        exported = self.server.command("handover", "export", self.live.id, archive)
        for done in (sent, exported):
            said = done.stdout + done.stderr
            assert (done.returncode != 0, "some space" in said) == (True, True), said
            assert "Traceback" not in said, said
        assert not archive.exists()

    def go_on(self):
        upload = self.patch(1000, None).raise_for_status().headers["RoadQA-Upload"]
        assert self.api.get(f"uploads/{upload}/file").content == LARGE
        self.batch(1).raise_for_status()
        wait_until(lambda: self.state_of(self.waiting) == "succeeded", 120)
        wait_until(lambda: self.live.job(self.handover)["state"] == "succeeded", 120)
        assert self.api.get("tests/").json()["count"] == 2


def assert_undamaged(data):
    for name in DATABASES:
        with closing(sqlite3.connect(data / name)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    for path in filter(Path.is_file, (data / "files").rglob("*")):
        assert path.name in ("latest.zip", hashlib.sha256(path.read_bytes()).hexdigest()), path


def main(folder):
    disk = folder / "disk"
    for name in ("data", "tmp"):
        (disk / name).mkdir()
    shutil.copy(folder / DATABASE_FILE, disk / "data")
    server = Server(disk, TMPDIR=str(disk / "tmp"))
    server.log = folder / "serve.log"
    with server:
        story = Story(server, folder)
        story.start_everything()
        with filled(disk) as fill:
            story.meet_the_full_disk(fill)
        story.go_on()
    assert_undamaged(server.data_dir)
    with filled(disk):
        refused = server.command("serve", "--port", 0)
    assert "disk is full" in refused.stderr, refused.stderr
    assert_undamaged(server.data_dir)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
