from roadqa.projects.access import Access
from roadqa.results.streams.opening import Sender, open_stream
from roadqa.uploads.streams.devices import add_device
from roadqa.uploads.streams.protocol import Opening
from tests.access.rules import HOLDER, MANAGER, NOBODY, TECHNICIAN, VIEWER
from tests.access.world import SECRET

RULES = [
    (VIEWER, MANAGER, "live-streams"),
    (VIEWER, TECHNICIAN, "api-streams api-stream api-stream-close"),
    (VIEWER, HOLDER, "api-stream-batches"),
    (TECHNICIAN, MANAGER, "live-microphone"),
    (TECHNICIAN, TECHNICIAN, "live-devices api-devices api-device"),
    (NOBODY, TECHNICIAN, "live-device-revoke"),
]


def add(project, people, send):
    access = Access(people["technician"], project)
    stream, _ = open_stream(Sender(access), Opening(key="a", name=SECRET, columns=["time"]))
    return {"stream_id": stream.pk, "device_id": add_device(access, SECRET)[0].pk}, {}
