"""Streams on a real server."""

import json
import subprocess
import sys
import threading
import zipfile

import httpx
import pytest
from websockets.sync.client import connect

from tests.drives import roads
from tests.fixtures.server import wait_until
from tests.outside_data import outside


def batch(number):
    return {"number": number, "rows": [[number, 0.5]]}


def test_a_killed_server_and_a_dropped_socket_lose_and_double_nothing(live):
    token = live.api.post("devices/", json={"name": "Robot"}).json()["token"]
    stream = (
        live.server.api(token)
        .post(f"projects/{live.id}/streams/", json={"key": "a", "columns": ["n", "x"]})
        .json()["id"]
    )
    address = f"projects/{live.id}/streams/{stream}/"
    url = f"ws://127.0.0.1:{live.server.port}/ws/{address}"
    with connect(
        url, additional_headers={"Authorization": f"Bearer {token}"}, proxy=None
    ) as socket:
        for number in range(10):
            socket.send(json.dumps(batch(number)))
        acknowledged = [json.loads(socket.recv(60))["stored"] for _ in range(5)]

    def keep_sending(last, until_refused=False):
        with live.server.api(token) as api:
            while len(acknowledged) < last:
                try:
                    answer = api.post(f"{address}batches/", json=batch(len(acknowledged)))
                except httpx.TransportError:
                    assert until_refused
                    return
                acknowledged.extend([answer.json()["stored"]] if answer.is_success else [])

    sender = threading.Thread(target=keep_sending, args=(10_000, True))
    sender.start()
    wait_until(lambda: len(acknowledged) > 20)
    live.server.child("roadqa.web.process").kill()
    live.server.kill()
    sender.join()
    live.server.start()
    stored = live.api.get(f"streams/{stream}/").json()
    assert (stored["next"] - len(acknowledged), stored["missing"]) in ((0, []), (1, []))

    keep_sending(count := len(acknowledged) + 5)
    live.api.post(f"streams/{stream}/close/", json={"batches": count}).raise_for_status()
    made = wait_until(lambda: live.api.get(f"streams/{stream}/").json()["submission"])
    lines = live.api.get(f"uploads/{made['files'][0]['upload']}/file").text.splitlines()
    assert lines == ["n,x", *(f"{number},0.5" for number in range(count))]


def send(live, token, *arguments):
    command = [sys.executable, "-m", "roadqa", "send", "--project", live.id, "--wait", *arguments]
    environment = live.server.environment | {"ROADQA_URL": live.server.url, "ROADQA_TOKEN": token}
    return subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True, timeout=300
    )


@pytest.fixture
def recordings(tmp_path):
    with zipfile.ZipFile(tmp_path / "phone.zip", "w") as archive:
        for path in outside("robot/loggers/sensor-logger").iterdir():
            archive.write(path, path.name)
    for name, content in roads.pair(0).items():
        (tmp_path / name).write_bytes(content)
    return [outside("robot/loggers/esp32_mpu6050.csv"), *sorted(tmp_path.iterdir())]


def test_a_replay_is_the_very_submission_that_its_files_make(live, recordings):
    token = live.api.post("devices/", json={"name": "Laptop"}).json()["token"]
    replayed = send(live, token, "--live", *recordings)
    assert replayed.returncode == 0, replayed.stderr
    assert "Layer changes" in replayed.stdout
    assert "Tyre noise" in replayed.stdout
    as_files = send(live, live.token, *recordings)
    known = "  Already in the project, and not counted twice.\n"
    assert as_files.stdout.count(known) == 3
    assert as_files.stdout.replace(known, "") == replayed.stdout
