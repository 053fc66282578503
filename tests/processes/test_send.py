import json
import subprocess
import sys

import numpy as np
import pytest

from roadqa.cli.sending.transfer import CHUNK_BYTES
from tests.fixtures.results import sine_profile
from tests.fixtures.server import wait_until
from tests.outside_data import outside
from tests.workspace.roads.files import track

SAND = "Point,Chainage,D1 (mm),D2 (mm)\nP1,0+100,200,200\n"


@pytest.fixture
def start(live, tmp_path):
    def start_sending(*arguments):
        command = [sys.executable, "-m", "roadqa", "send", "--project", live.id, *arguments]
        environment = live.server.environment | {
            "ROADQA_URL": live.server.url,
            "ROADQA_TOKEN": live.token,
            "XDG_CACHE_HOME": str(tmp_path / ".cache"),
            "XDG_STATE_HOME": str(tmp_path / ".state"),
        }
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(
            list(map(str, command)), cwd=tmp_path, env=environment, text=True, **streams
        )

    return start_sending


@pytest.fixture
def send(start):
    def run(*arguments):
        process = start(*arguments)
        output = process.communicate(timeout=120)[0]
        return process.returncode, output

    return run


def submissions_in(output):
    return [each["submission"] for each in json.loads(output)["results"]]


def test_all_four_methods(live, send, tmp_path):
    live.django("project.roles.update(role='manager')")
    (tmp_path / "road.geojson").write_text(track())
    (tmp_path / "run.csv").write_bytes(sine_profile(2, 1.5))
    (tmp_path / "sand.csv").write_text(SAND)
    np.savetxt(
        tmp_path / "scan.txt", np.tile(np.cos(np.arange(240) * np.pi / 25), (120, 1)), "%.4f"
    )
    assert "site=A1" in send("road.geojson", "--wait")[1]
    _, text = send("run.csv", "--wait", "--set", "station=0+500", "--set", "lane=R1")
    assert all(words in text for words in ("Mean profile depth", "measured", "1 test recorded"))
    assert send("sand.csv", "--wait", "--set", "volume_ml=25")[0] == 0
    assert send("scan.txt", "--wait", "--set", "spacing_mm=0.5", "--set", "unit=mm")[0] == 0
    features = live.api.get("measurements.geojson").json()["features"]
    found = {(f["properties"]["method"], f["properties"]["quantity"]): f for f in features}
    expected = {("profile", "mpd_mm"): 1.5, ("readings", "mtd_mm"): 0.796, ("scan", "mpd_mm"): 1}
    assert {key: found[key]["properties"]["value"] for key in expected} == pytest.approx(
        expected, abs=0.03
    )
    assert found["profile", "mpd_mm"]["geometry"] is not None
    assert "not counted twice" in send("run.csv")[1]


def test_refused_files_do_not_hold_up_the_rest(live, send, tmp_path):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "sand.csv").write_text(SAND)
    (tmp_path / "run.csv").write_bytes(sine_profile(2))
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(3 * 1024**3)
    status, text = send("huge.csv", "lost.csv", "empty.csv", "sand.csv", "run.csv", "--wait")
    assert status == 2
    for words in ("at most 2 GB", "cannot be opened", "is empty", "--set volume_ml=", "1 test rec"):
        assert words in text
    assert live.api.get("uploads/").json()["count"] == 3
    assert send("empty.csv")[0] == 2


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--token", "wrong"], "bad_token"),
        (["--project", "999999"], "no_such_project"),
        (["--url", "127.0.0.1"], "bad_option"),
        (["--set", "spike=6"], "bad_setting"),
    ],
)
def test_a_wrong_option_stops_it_before_any_transfer(live, send, tmp_path, options, code):
    (tmp_path / "sand.csv").write_text(SAND)
    status, output = send("sand.csv", "--json", *options)
    assert (status, json.loads(output)["error"]["code"]) == (2, code)
    assert live.api.get("uploads/").json()["count"] == 0


def test_a_shapefile_takes_its_companions_along(send):
    _, output = send(outside("roads/shapefile/streets.shp"), "--wait", "--json")
    [submission] = submissions_in(output)
    assert [file["name"][-3:] for file in submission["files"]] == ["shp", "dbf", "prj", "shx"]
    assert submission["state"] == "succeeded"


def test_an_upload_outlasts_the_server_and_the_command(live, start, tmp_path):
    with (tmp_path / "long.bin").open("wb") as sparse:
        sparse.truncate(30 * CHUNK_BYTES)
    parts = live.server.data_dir / "files/parts"
    of_other_tests = set(parts.glob("*"))

    def received():
        return sum(part.stat().st_size for part in set(parts.glob("*")) - of_other_tests)

    first = start("long.bin")
    wait_until(received)
    first.kill()
    first.communicate()
    so_far = received()
    second = start("long.bin")
    wait_until(lambda: received() > so_far + CHUNK_BYTES)
    live.server.restart()
    assert "Trying again" in second.communicate(timeout=120)[0]
    assert [each["size"] for each in live.api.get("uploads/").json()["results"]] == [
        30 * CHUNK_BYTES
    ]
    # A second transfer would have left the first one's part behind.
    assert received() == 0


def test_a_watched_folder_is_sent_as_it_fills_and_a_bad_file_stops_nothing(live, start, tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "letter.txt").write_text("The results will follow on Monday.")
    watcher = start("inbox", "--watch", "--settle", "0.2")
    try:
        wait_until(lambda: live.api.get("submissions/").json()["count"] == 1)
        (tmp_path / "inbox" / "run.csv").write_bytes(sine_profile(2))
        wait_until(lambda: live.api.get("tests/").json()["count"] == 1)
        assert watcher.poll() is None
    finally:
        watcher.kill()
    assert live.api.get("submissions/").json()["count"] == 2
