"""Nothing acknowledged is lost, and nothing is doubled."""

import random
from base64 import b64encode
from datetime import timedelta
from unittest.mock import patch

import numpy as np
import pytest
import soundfile
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from channels.routing import URLRouter
from django.utils import timezone

from roadqa.jobs.models import Job
from roadqa.jobs.queue import cancel
from roadqa.projects.access import Access
from roadqa.results.streams import sockets
from roadqa.results.streams.opening import sweep_streams
from roadqa.uploads.streams import storing
from roadqa.uploads.streams.devices import revoke_device
from roadqa.uploads.streams.listening import Listening
from roadqa.uploads.streams.models import Batch, Stream
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.streams import encoded

LAYOUT, SOUND = {"columns": ["n", "note"]}, {"audio": {"rate_hz": 8000}}


def batch(number, note="a"):
    return {"number": number, "rows": [[2 * number, note], [2 * number + 1, None]]}


def sound(number, frame):
    return {"number": number, "frame": frame, "samples": encoded(np.full(4, number + 1, "<i2"))}


def kept(submission):
    lines = submission.input_files()[0].path.read_text().splitlines()
    return [int(line.split(",")[0]) for line in lines[1:]]


def fault(answer):
    return answer.status_code, answer.json()["error"]["code"]


def sweep_at(*minutes, serves_the_site=True):
    """On a machine that starts now."""
    start = timezone.now()
    with patch("roadqa.results.streams.opening.listening", Listening()) as listening:
        if serves_the_site:
            listening.begin()
        for minute in minutes:
            with patch.object(timezone, "now", return_value=start + timedelta(minutes=minute)):
                sweep_streams()


def fall_silent():
    sweep_at(6)


def test_repeated_and_reordered_batches_make_the_file_once(robot, technician):
    assert [robot.open(LAYOUT).status_code for _ in range(2)] == [201, 200]
    numbers = [*range(10)] * 2
    random.Random(1).shuffle(numbers)
    receipts = [robot.post(batch(number)).json() for number in numbers]
    assert [it["stored"] for it in receipts] == numbers
    assert sum(it["repeated"] for it in receipts) == 10
    submission = robot.finish()
    assert kept(submission) == [*range(20)]
    assert submission.created_by == submission.files.get().upload.uploaded_by == technician
    # An acknowledgement that was lost is given again, so the batch goes to no other stream.
    assert robot.post(batch(9)).json() == {"stored": 9, "repeated": True}
    assert robot.finish() == submission
    assert not Batch.objects.exclude(content=b"").exists()


def test_a_gap_is_named_and_may_be_given_up(robot):
    robot.open(LAYOUT)
    robot.send([batch(0), batch(2)])
    answer = robot.close(batches=4)
    assert fault(answer) == (409, "batches_missing")
    assert answer.json()["error"]["missing"] == [1, 3]
    assert kept(robot.finish()) == [0, 1, 4, 5]
    assert robot.api.get(robot.address).json()["missing"] == [1]


def test_sound_that_never_came_is_silence(robot):
    robot.open(SOUND)
    robot.send([sound(2, 8), sound(0, 0)])
    assert (
        fault(robot.post(sound(1, 6))) == fault(robot.post(sound(3, 0))) == (409, "frames_differ")
    )
    samples, _ = soundfile.read(robot.finish().input_files()[0].path, dtype="int16")
    assert samples.tolist() == [1] * 4 + [0] * 4 + [3] * 4


FIXES = [[second, 52.2, 0.12 + second / 1e4, 7.0, 3.0] for second in range(4)]


def test_fixes_with_no_sound_are_kept_as_a_track(robot):
    robot.open(SOUND)
    robot.send([{"number": 0, "fixes": FIXES}])
    submission = robot.finish()
    assert submission.input_files()[0].path.read_text().count(",52.2,") == 4
    assert "no sound" in submission.problem["message"]


def test_too_few_fixes_for_a_track_are_kept_beside_the_sound(robot, project):
    robot.open(SOUND)
    robot.send([sound(0, 0) | {"fixes": FIXES[:2]}])
    recording = robot.finish()
    assert recording.files.get().name.endswith(".wav")
    track = project.submissions.exclude(pk=recording.pk).get()
    assert track.input_files()[0].path.read_text().count(",52.2,") == 2


def test_readings_are_kept_if_the_promised_file_never_came(robot):
    robot.open(LAYOUT, files=["log.csv"])
    robot.send([batch(0)])
    assert kept(robot.finish()) == [0, 1]


@pytest.mark.parametrize(
    ("minutes", "serves_the_site", "state"),
    [
        ([1], True, "open"),
        ([20], True, "open"),
        ([6, 12], False, "open"),
        ([20, 26], True, "closed"),
    ],
    ids=["just restarted", "database away or asleep", "workers alone", "silent since"],
)
def test_the_server_s_own_absence_is_not_a_device_s_silence(robot, minutes, serves_the_site, state):
    robot.open(LAYOUT)
    robot.send([batch(0)])
    Stream.objects.update(heard_at=timezone.now() - timedelta(hours=1))
    sweep_at(*minutes, serves_the_site=serves_the_site)
    assert robot.stream.state == state


def test_a_restarted_device_overwrites_nothing_and_is_told_how_to_go_on(robot):
    robot.open(LAYOUT)
    robot.send([batch(0), batch(1)])
    answer = robot.post(batch(0, "after the restart"))
    assert fault(answer) == (409, "batch_differs")
    assert "new key" in answer.json()["error"]["message"]
    assert fault(robot.open({"columns": ["other"]})) == (409, "key_in_use")
    robot.open(LAYOUT, key="boot-2")
    robot.send([batch(0, "after the restart")])
    fall_silent()
    robot.run_jobs()
    assert [kept(it.submission) for it in Stream.objects.order_by("pk")] == [[0, 1, 2, 3], [0, 1]]


def test_an_abandoned_stream_closes_itself_even_if_that_fails_at_first(robot):
    robot.open(LAYOUT)
    robot.send([batch(0)])
    sweep_streams()
    assert robot.stream.state == "open"
    fall_silent()
    cancel(Stream.objects.get().job)
    sweep_streams()
    assert robot.stream.was_abandoned
    assert kept(robot.stream.submission) == [0, 1]
    assert fault(robot.post(batch(1))) == (409, "stream_closed")
    assert not Job.objects.filter(queue="live").exists()


def test_an_empty_stream_leaves_no_file(robot, project):
    robot.open(LAYOUT)
    assert robot.finish() is None
    assert not project.uploads.exists()


def test_a_fast_sender_is_told_to_wait(robot, monkeypatch):
    monkeypatch.setattr(storing, "BURST", 3)
    monkeypatch.setattr(storing, "BATCHES_PER_S", 0.1)
    robot.open(LAYOUT)
    robot.send(map(batch, range(3)))
    answer = robot.post(batch(3))
    assert fault(answer) == (429, "too_fast")
    wait = timedelta(seconds=int(answer["Retry-After"]))
    Stream.objects.update(heard_at=robot.stream.heard_at - wait)
    assert robot.post(batch(3)).json() == {"stored": 3, "repeated": False}


@pytest.mark.parametrize(
    ("layout", "body", "status"),
    [
        (LAYOUT, '{"number": 0, "rows": [[1]]}', 400),
        (LAYOUT, '{"number": 0, "rows": [[1, NaN]]}', 400),
        (LAYOUT, '{"number": 0, "rows": [[1, "two\\nlines"]]}', 400),
        (LAYOUT, '{"number": -1}', 400),
        (LAYOUT, '{"number": 0, "row": []}', 400),
        (LAYOUT, '{"number": 0, "part": {"file": 0, "data": ""}}', 400),
        (LAYOUT, '{"number": 20000}', 409),
        pytest.param(LAYOUT, "[" * 100_000, 400, id="deep"),
        pytest.param(LAYOUT, " " * 1_100_000, 413, id="large"),
        (SOUND, '{"number": 0, "frame": 0, "samples": "AA=="}', 400),
        (SOUND, '{"number": 0, "frame": 0, "samples": "é"}', 400),
        (SOUND, '{"number": 0, "samples": "AAA="}', 400),
        (SOUND, '{"number": 0, "fixes": [[0, 95, 0, null, null]]}', 400),
    ],
)
def test_a_bad_batch_is_refused_whole(robot, layout, body, status):
    robot.open(layout)
    answer = robot.api.post(f"{robot.address}batches/", body, content_type="application/json")
    assert answer.status_code == status
    assert not Batch.objects.exists()


def test_bad_settings_are_refused_before_anything_is_recorded(robot):
    assert fault(robot.open(LAYOUT, settings={"wheelbase_m": -1})) == (400, "bad_setting")
    assert fault(robot.open(LAYOUT, details={"colour": "red"})) == (400, "bad_detail")


def test_a_device_s_token_does_nothing_else(robot, project, technician):
    robot.open(LAYOUT)
    base = f"/api/v1/projects/{project.pk}/"
    for address in ("/api/v1/me/", base, f"{base}uploads/", f"{base}devices/", f"{base}events/"):
        assert robot.api.get(address).status_code == 401
    assert robot.api.get(robot.streams).status_code == 403
    other = project.organisation.projects.create(name="Other")
    other.roles.create(user=technician, role="technician")
    assert robot.api.post(f"/api/v1/projects/{other.pk}/streams/").status_code == 404
    own = api_as(technician).post(robot.streams, {"key": "boot-1", **LAYOUT}, format="json").json()
    assert robot.api.get(f"{robot.streams}{own['id']}/").status_code == 404
    project.roles.filter(user=technician).update(role="viewer")
    assert robot.post(batch(0)).status_code == 403


def test_a_token_is_shown_once_and_can_be_revoked(robot, project, technician):
    browser, page = signed_in(technician), f"/projects/{project.pk}/live/devices/"
    token = browser.post(page, {"name": "Van"}).context["token"]
    assert token not in browser.get(page).text + str(list(project.devices.values()))
    browser.post(f"{page}{robot.device.pk}/revoke/")
    assert robot.open(LAYOUT).status_code == 401


@pytest.mark.django_db(transaction=True)
def test_a_socket_answers_as_http_does_and_ends_with_its_token(
    robot, project, technician, monkeypatch
):
    monkeypatch.setattr(sockets, "RECHECK_EVERY_S", 0.05)
    monkeypatch.setattr(storing, "BURST", 1)
    monkeypatch.setattr(storing, "BATCHES_PER_S", 0.01)
    robot.open(LAYOUT)
    access = Access(technician, project)

    async def connect(token):
        path = f"/ws/projects/{project.pk}/streams/{robot.id}/"
        headers = [(b"authorization", f"Bearer {token}".encode())]
        scope = {"type": "websocket", "path": path, "headers": headers}
        socket = ApplicationCommunicator(URLRouter(sockets.routes), scope)
        await socket.send_input({"type": "websocket.connect"})
        return socket, (await socket.receive_output(30))["type"]

    async def talk():
        assert (await connect("rqd_wrong"))[1] == "websocket.close"
        socket, _ = await connect(robot.token)
        answers = []
        for text in ('{"number": 0}', '{"number": 0}', '{"number": 1}', "{"):
            await socket.send_input({"type": "websocket.receive", "text": text})
            answers.append((await socket.receive_output(30))["text"])
        await sync_to_async(revoke_device)(access, robot.device)
        return answers, await socket.receive_output(30)

    (first, again, hasty, broken), ending = async_to_sync(talk)()
    assert (first, again) == ('{"stored": 0, "repeated": false}', '{"stored": 0, "repeated": true}')
    assert '"status": 429' in hasty
    assert "retry_after_s" in hasty
    assert '"status": 400' in broken
    assert ending == {"type": "websocket.close", "code": 4403}


def test_a_device_amends_no_submission_but_its_own(robot, send):
    def replayed(key, text, mix):
        robot.open(LAYOUT, key, files=["log.csv"], details={"mix": mix})
        robot.send([{"number": 0, "part": {"file": 0, "data": b64encode(text).decode()}}])
        return robot.finish()

    theirs = send("sheet.csv", b"n,note\n1,a\n", details={"mix": "SMA"})
    for key in ("first", "again"):
        found = replayed(key, b"n,note\n1,a\n", "AC")
        assert (found, found.method, found.job) == (theirs, theirs.method, theirs.job)
        assert (found.details, robot.stream.is_duplicate) == ({"mix": "SMA"}, True)
    own = replayed("own", b"n,note\n2,b\n", "AC")
    corrected = replayed("corrected", b"n,note\n2,b\n", "PA")
    assert (corrected, corrected.details) == (own, {"mix": "PA"})
