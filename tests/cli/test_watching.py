import time

import httpx
import pytest

from roadqa.cli.send import _keep_delivering
from roadqa.cli.sending.connection import Answered
from roadqa.cli.sending.sender import Sent
from roadqa.cli.sending.watching import Watch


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
