import json

import httpx
import pytest

from roadqa.cli.bench.outbox import NOT_ROADQA, Outbox
from roadqa.cli.sending.connection import Connection

COATING = {"name": "coating", "settings": {"properties": {}}, "details": {"properties": {"mix": 0}}}


class Server:
    def __init__(self):
        self.is_behind_a_portal, self.details = False, []

    def answer(self, request):
        if self.is_behind_a_portal:
            return httpx.Response(200, html="<h1>Sign in to this network</h1>")
        if request.url.path.endswith("/submissions/"):
            self.details.append(json.loads(request.content)["details"])
        body = {"blind_operators": False, "state": "queued", "problem": None}
        headers = {"Tus-Max-Size": "99", "Location": "tus/1", "RoadQA-Upload": "1"}
        is_methods = request.url.path.endswith("/methods/")
        return httpx.Response(200, json=[COATING] if is_methods else body, headers=headers)

    def connect(self):
        connection = Connection("http://127.0.0.1", "unused", 1)
        transport = httpx.MockTransport(self.answer)
        connection.client = httpx.Client(base_url=connection.client.base_url, transport=transport)
        return connection


@pytest.fixture
def server():
    return Server()


@pytest.fixture
def outbox_with(server, tmp_path):
    def filled(*tests):
        outbox, photo = Outbox(tmp_path, server.connect), tmp_path / "Tray.jpg"
        photo.write_bytes(b"photo")
        for said in tests:
            outbox.add([photo], said)
        return outbox

    return filled


def test_sending_outlasts_a_network_s_sign_in_page(server, outbox_with):
    outbox, server.is_behind_a_portal = outbox_with({"mix": "SMA"}), True
    outbox.send_waiting()
    assert (len(outbox.waiting), outbox.problem) == (1, NOT_ROADQA)
    server.is_behind_a_portal = False
    outbox.send_waiting()
    assert (outbox.waiting, outbox.problem, server.details) == ([], "", [{"mix": "SMA"}])


def test_a_test_that_cannot_go_stays_and_holds_up_no_other(server, outbox_with):
    outbox = outbox_with({"mixx": "SMA"}, {"mix": "AC"}, {"mix": "PA"})
    misspelt, damaged, _ = outbox.waiting
    (damaged / "test.json").write_text("{")
    outbox.send_waiting()
    assert (outbox.waiting, server.details) == ([misspelt, damaged], [{"mix": "PA"}])
    assert outbox.problem.startswith(f"Correct {misspelt / 'test.json'}: --set knows no 'mixx'")
