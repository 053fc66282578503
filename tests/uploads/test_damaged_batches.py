import base64
import json
from contextlib import suppress
from random import Random

import pytest

from roadqa.uploads.streams.contents import batch_of
from roadqa.uploads.streams.protocol import Opening, StreamBatch, parsed
from tests.workers.readers.damage import SEEDS, damaged
from workers.refusals import Refusal

SAMPLES = base64.b64encode(bytes(range(48))).decode()
SURVEY = (
    {"key": "a", "columns": ["time", "ax"], "files": ["log.csv"], "settings": {"speed_m_s": 0.5}},
    {"number": 0, "rows": [[0.01, 9], [0.02, None]], "part": {"file": 0, "data": SAMPLES}},
)
DRIVE = (
    {"key": "a", "audio": {"rate_hz": 16_000, "sample_type": "f32"}, "started_at": 1778675400},
    {"number": 1, "frame": 12, "samples": SAMPLES, "fixes": [[0.5, 61.1, 21.5, 16.0, None]]},
)


def taken(opening, batch):
    return batch_of(parsed(StreamBatch, batch), parsed(Opening, opening))


@pytest.mark.parametrize(("messages", "count"), [(SURVEY, 2), (DRIVE, 12)])
def test_a_damaged_message_is_taken_or_refused(messages, count):
    opening, batch = (json.dumps(each).encode() for each in messages)
    assert taken(opening, batch).count == count
    for random in map(Random, range(20 * SEEDS)):
        for spoilt in ((damaged(opening, random), batch), (opening, damaged(batch, random))):
            with suppress(Refusal):
                json.dumps(taken(*spoilt).fixes, allow_nan=False)


def test_deep_nesting_is_refused():
    with pytest.raises(Refusal, match="Nothing of it was stored"):
        parsed(StreamBatch, b'{"rows": ' + b"[" * 500_000)
