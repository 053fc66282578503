import base64
from types import SimpleNamespace

import pytest

from roadqa.cli.sending.live import replaying
from roadqa.uploads.streams.protocol import StreamBatch
from tests.outside_data import outside


class Listening:
    """A server that has stored `stored` batches, with a clock that only sleeping moves."""

    project = "projects/1/"

    def __init__(self, stored):
        self.stored, self.now_s, self.batches = stored, 0.0, []

    def sleep(self, seconds):
        self.now_s += seconds

    def request(self, method, address, json=None):
        if address.endswith("batches/"):
            self.batches.append((self.now_s, StreamBatch.model_validate(json)))
        settings = {"gyro_unit": "deg/s"}
        stream = {"id": 1, "state": "open", "next": self.stored, "settings": settings}
        more = {"submission": None, "method": "survey", "quantities": []}
        return SimpleNamespace(json=lambda: stream | more)


@pytest.mark.parametrize("stored", [0, 20])
def test_a_replay_keeps_the_log_s_pace_and_goes_on_where_it_stopped(monkeypatch, stored):
    server, log = Listening(stored), outside("robot/loggers/serial_dump.txt")
    clock = SimpleNamespace(monotonic=lambda: server.now_s, sleep=server.sleep)
    monkeypatch.setattr(replaying, "time", clock)
    sent, _ = replaying.Replayer(server, None, {}, is_real_time=True).replay([log], -1)
    assert sent.refusal is None
    times_s, batches = zip(*server.batches, strict=True)
    assert batches[0].number == stored
    ends_s = [batch.rows[-1][0] - batches[0].rows[-1][0] for batch in batches]
    assert times_s == pytest.approx(ends_s, abs=0.05)
    carried = b"".join(base64.b64decode(batch.part.data) for batch in batches)
    assert log.read_bytes().endswith(carried)
    assert (carried == log.read_bytes()) == (stored == 0)
