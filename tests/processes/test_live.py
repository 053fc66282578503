import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from roadqa.jobs.sockets import ACCESS_ENDED

ENDS_OF_ACCESS = {
    "role": "project.roles.all().delete()",
    "token": "project.roles.get().user.api_tokens.all().delete()",
    "session": "from django.contrib.sessions.models import Session; Session.objects.all().delete()",
    "password": "user = project.roles.get().user; user.set_unusable_password(); user.save()",
    "account": "user = project.roles.get().user; user.is_active = False; user.save()",
}


def open_socket(live, by="token", path=None, query="", **options):
    headers = {
        "token": {"Authorization": f"Bearer {live.token}"},
        "session": {"Cookie": f"sessionid={live.session}"},
    }.get(by)
    url = f"ws://127.0.0.1:{live.server.port}{path or f'/ws/projects/{live.id}/'}{query}"
    return connect(url, additional_headers=headers, proxy=None, **options)


def read_events(socket, count):
    events = []
    while len(events) < count:
        events += json.loads(socket.recv(timeout=60))["events"]
    return events


def test_a_socket_replays_what_it_missed_then_hears_only_its_own_project(live):
    last = live.api.get("events/").json()["last"]
    live.django("publish(project.pk, 'early')")
    with open_socket(live, "session", query=f"?after={last}", origin=live.server.url) as socket:
        assert [event["topic"] for event in read_events(socket, 1)] == ["early"]
        live.django(
            "publish(project.pk + 1, 'elsewhere')",
            "for n in range(250): publish(project.pk, 'burst', n=n)",
        )
        assert [event["data"] for event in read_events(socket, 250)] == [
            {"n": n} for n in range(250)
        ]


def test_an_event_that_commits_late_is_not_passed_over(live):
    with open_socket(live) as socket:
        live.django(
            "import threading, time",
            "from django.db import transaction",
            "other = threading.Thread(target=publish, args=[project.pk, 'second'])",
            "with transaction.atomic():",
            "    publish(project.pk, 'first')",
            "    other.start()",
            "    time.sleep(0.5)",
            "other.join()",
        )
        assert sorted(event["topic"] for event in read_events(socket, 2)) == ["first", "second"]


def test_sockets_are_refused_to_those_who_may_not_listen(live):
    for refused in (
        {"by": "nobody"},
        {"by": "session", "origin": "https://elsewhere.example.org"},
        {"by": "session", "origin": "http://127.0.0.1"},
        {"path": f"/ws/projects/{live.id + 1}/"},
        {"path": f"/ws/projects/{10**30}/"},
        {"path": "/ws/other/"},
        {"query": "?after=soon"},
    ):
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(live, **refused)


@pytest.mark.parametrize("lost", ENDS_OF_ACCESS)
def test_a_socket_closes_instead_of_sending_once_access_has_ended(live, lost):
    with open_socket(live, "session" if lost in ("session", "password") else "token") as socket:
        live.django(ENDS_OF_ACCESS[lost], "publish(project.pk, 'private')")
        with pytest.raises(ConnectionClosed) as closed:
            read_events(socket, 1)
    assert closed.value.rcvd.code == ACCESS_ENDED
