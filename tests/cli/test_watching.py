import json
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from click.testing import CliRunner

from roadqa.cli.send import _keep_delivering, send
from roadqa.cli.sending.connection import Answered, Connection
from roadqa.cli.sending.sender import Sent
from roadqa.cli.sending.watching import Watch
from workers.refusals import CannotRead


@pytest.fixture
def watch(tmp_path):
    return Watch([tmp_path], settle_s=10, memory=tmp_path / ".sent")


def test_a_file_goes_once_it_has_settled_and_again_only_if_it_changes(watch, tmp_path):
    run = tmp_path / "run.csv"
    run.write_text("1")
    assert watch.ready(0) == []
    run.write_text("12")
    assert (watch.ready(9), watch.ready(18), watch.ready(19)) == ([], [], [run])
    assert watch.ready(20) == [run], "it was not delivered"
    watch.done([run])
    assert watch.ready(100) == []
    run.write_text("123")
    assert (watch.ready(101), watch.ready(111)) == ([], [run])


def test_a_log_waits_for_its_track_but_not_for_a_file_that_never_settles(watch, tmp_path):
    log, track, growing = (tmp_path / name for name in ("a.csv", "a.gpx", "today.csv"))
    log.write_text("1")
    watch.ready(0)
    track.write_text("1")
    assert (watch.ready(8), watch.ready(12), watch.ready(18)) == ([], [], [log, track])
    for now in range(20, 150, 5):
        growing.write_text("1" * now)
        ready = watch.ready(now)
    assert ready == [log, track]


def test_empty_hidden_and_unfinished_files_are_left(watch, tmp_path):
    for name, text in [("empty.csv", ""), (".run.csv", "1"), ("run.csv.part", "1")]:
        (tmp_path / name).write_text(text)
    assert watch.ready(0) == watch.ready(100) == []


def test_a_file_that_met_a_full_disk_goes_again_but_a_refused_one_does_not(watch, tmp_path):
    statuses = {tmp_path / "large.csv": 413, tmp_path / "run.csv": 507}
    for path in statuses:
        path.write_text("1")
    watch.ready(0)
    watch.batches = lambda: [watch.ready(10)]
    _keep_delivering(
        watch,
        lambda batch: [Sent([it], refusal=Answered(httpx.Response(statuses[it]))) for it in batch],
    )
    now = time.monotonic()
    assert (watch.ready(now), watch.ready(now + 10)) == ([], [tmp_path / "run.csv"])


def test_a_restart_sends_nothing_again(watch, tmp_path):
    (tmp_path / "run.csv").write_text("1")
    watch.ready(0)
    watch.done(watch.ready(10))
    again = Watch([tmp_path], 10, watch.memory)
    assert again.ready(0) == again.ready(100) == []


def test_a_restart_from_another_working_folder_sends_nothing_again(watch, tmp_path, monkeypatch):
    (tmp_path / "run.csv").write_text("1")
    watch.ready(0)
    watch.done(watch.ready(10))
    monkeypatch.chdir(tmp_path)
    again = Watch([Path()], 10, watch.memory)
    assert again.ready(0) == again.ready(100) == []


def test_a_file_that_its_logger_had_locked_goes_again(watch, tmp_path):
    (tmp_path / "run.csv").write_text("1")
    watch.ready(0)
    watch.batches = lambda: [watch.ready(10)]
    _keep_delivering(watch, lambda batch: [Sent(batch, refusal=CannotRead("missing_file", ""))])
    assert watch.ready(time.monotonic() + 10) == [tmp_path / "run.csv"]


def test_watching_says_why_the_server_cannot_be_reached(watch, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("roadqa.cli.sending.connection.FIRST_PATIENCE_S", -1)
    connection = Connection("https://roadqa.example", "token", 1)

    def fail():
        raise httpx.ConnectError("certificate verify failed")

    watch.batches = lambda: [[tmp_path / "run.csv"]]
    _keep_delivering(watch, lambda batch: connection.patiently(fail))
    assert "(certificate verify failed). Files that wait: 1." in capsys.readouterr().err


class Server:
    def __init__(self):
        self.status, self.submitted = 200, []

    def answer(self, request):
        if request.url.path.endswith("/submissions/"):
            self.submitted.append([it["name"] for it in json.loads(request.content)["files"]])
        none = {"properties": {}}
        body = {"id": 1, "state": "queued", "problem": None, "inspection": {"kind": "Photos"}}
        if request.url.path.endswith("/methods/"):
            body = [{"name": "photoset", "settings": none, "details": none}]
        headers = {"Tus-Max-Size": "99", "Location": "tus/1", "RoadQA-Upload": "1"}
        return httpx.Response(self.status, json=body, headers=headers)


@pytest.fixture
def server(monkeypatch):
    server = Server()
    transport = httpx.MockTransport(server.answer)
    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=transport))
    return server


@pytest.fixture
def watch_once(server, tmp_path, monkeypatch):
    """Runs the command over these files, and presses Ctrl+C at its first pause."""

    def stop(seconds):
        raise KeyboardInterrupt

    def run(*names):
        for path in (tmp_path / "day" / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("1")
        options = "--watch --settle 0 --method photoset --url http://test --token t --project 1"
        return CliRunner().invoke(send, [str(tmp_path / "day"), *options.split()])

    monkeypatch.setattr("roadqa.cli.send.memory_for", lambda *_: tmp_path / "sent")
    monkeypatch.setattr(
        "roadqa.cli.sending.watching.time", SimpleNamespace(monotonic=time.monotonic, sleep=stop)
    )
    return run


def test_each_watched_folder_is_a_photoset_of_its_own(watch_once, server):
    watch_once("P1/a.jpg", "P1/b.jpg", "P1/notes.txt", "P2/c.jpg")
    assert server.submitted == [["a.jpg", "b.jpg"], ["c.jpg"]]


@pytest.mark.parametrize(("status", "stops"), [(403, True), (507, False)])
def test_files_wait_while_the_project_takes_none(watch_once, server, status, stops):
    server.status = status
    assert (watch_once("a.jpg").exit_code == 2) is stops
    server.status = 200
    watch_once()
    assert server.submitted == [["a.jpg"]]
