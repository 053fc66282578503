import shutil
import subprocess
import time
from dataclasses import replace

import pytest
from asgiref.sync import async_to_sync
from django.test import Client
from django.urls import reverse

from roadqa.accounts import guards, mail
from roadqa.web import ceilings, counters
from roadqa.web.counters import Counters, FileStore, RedisStore
from roadqa.web.rates import network_of
from tests.accounts.doors import by_password, whom
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.server import wait_until


@pytest.fixture
def redis(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on the PATH")
    path = tmp_path_factory.mktemp("r") / "s"
    command = ["redis-server", "--port", "0", "--unixsocket", path, "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        wait_until(path.exists)
        server.url = f"unix://{path}"
        yield server
        server.kill()


@pytest.fixture(params=["file", "redis"])
def processes(request, tmp_path):
    if request.param == "file":
        return [Counters(FileStore(tmp_path / "rates")) for _ in range(2)]
    return [Counters(RedisStore(request.getfixturevalue("redis").url)) for _ in range(2)]


def lower(monkeypatch, module, name, most):
    monkeypatch.setattr(module, name, replace(getattr(module, name), most=most))


def test_processes_share_their_counts(processes):
    assert [processes[turn % 2].add("a", 1, 60)[0] for turn in range(4)] == [1, 2, 3, 4]
    processes[0].forget("a")
    count, ends_at = processes[1].add("a", 1, 60)
    assert (count, ends_at) == (1, pytest.approx(time.time() + 60, abs=20))
    assert [processes[turn % 2].add("b", 1, 60, batch=3)[0] for turn in range(6)] == [
        1,
        1,
        2,
        2,
        3,
        6,
    ]


def test_a_count_ends_with_its_window(tmp_path, monkeypatch):
    process, later = Counters(FileStore(tmp_path / "rates")), time.time() + 600
    process.add("a", 5, 60)
    monkeypatch.setattr(counters.time, "time", lambda: later)
    assert process.add("a", 1, 60) == (1, later + 60)


def test_sign_in_stays_open_and_guarded_when_redis_dies(redis, manager, owner, monkeypatch):
    monkeypatch.setattr(counters.counters(), "store", RedisStore(redis.url))
    monkeypatch.setattr(counters.counters(), "away_until", 0)
    statuses = [by_password(manager.email, "guess").status_code for _ in range(3)]
    redis.kill()
    redis.wait()
    statuses += [by_password(manager.email, "guess").status_code for _ in range(3)]
    assert statuses == [200] * 5 + [429]
    assert whom(by_password(owner.email)) == owner.email


def test_only_failures_count_against_an_office(manager, monkeypatch):
    lower(monkeypatch, guards, "FAILURES_OF_ADDRESS", 2)
    assert [whom(by_password(manager.email)) for _ in range(3)] == [manager.email] * 3
    tries = [by_password(f"{number}@example.org") for number in range(3)]
    assert [page.status_code for page in tries] == [200, 200, 429]
    assert 0 < int(tries[-1]["Retry-After"]) <= 300
    assert by_password(manager.email, HTTP_X_FORWARDED_FOR="192.0.2.9").status_code == 429
    assert by_password(manager.email, REMOTE_ADDR="192.0.2.9").status_code == 200


def test_each_person_and_token_has_a_ceiling_of_its_own(manager, owner, monkeypatch):
    lower(monkeypatch, ceilings, "REQUESTS", 2)
    for client in (api_as(manager), api_as(manager), signed_in(manager), signed_in(owner)):
        answers = [client.get("/api/v1/me/") for _ in range(3)]
        assert [each.status_code for each in answers] == [200, 200, 429]
    assert answers[-1].json()["error"]["code"] == "throttled"
    assert 0 < int(answers[-1]["Retry-After"]) <= 60


def test_a_made_up_token_lifts_no_ceiling(manager, monkeypatch):
    lower(monkeypatch, ceilings, "REQUESTS", 1)
    lower(monkeypatch, ceilings, "VISITS", 1)
    guests = reverse("api-round-link")
    for client, path in ((signed_in(manager), "/api/v1/me/"), (Client(), guests)):
        first, second = (client.get(path, HTTP_AUTHORIZATION=f"Other {n}") for n in range(2))
        assert first.status_code != second.status_code == 429


def test_bad_tokens_and_links_are_slowed_and_lock_nobody_out(manager, monkeypatch):
    lower(monkeypatch, ceilings, "BAD_TOKENS", 1)
    lower(monkeypatch, ceilings, "BAD_LINKS", 1)
    bad = [Client().get("/api/v1/me/", HTTP_AUTHORIZATION=f"Bearer {n}") for n in range(2)]
    bad += [Client().get(path) for path in ("/share/a/", "/join/project/b/")]
    assert [each.status_code for each in bad] == [401, 429, 404, 429]
    assert api_as(manager).get("/api/v1/me/").status_code == 200


def test_mail_is_limited(manager, owner, agency, settings, mailoutbox, client, monkeypatch):
    settings.EMAIL_ENABLED = True
    asked = [client.post("/accounts/password/reset/", {"email": manager.email}) for _ in range(6)]
    assert (len(mailoutbox), asked[-1].status_code) == (5, 429)
    lower(monkeypatch, guards, "MAIL", 5)
    assert not mail.send("accounts/mail/reset.txt", manager.email, "Reset", {})
    lower(monkeypatch, guards, "INVITATIONS", 1)
    api, path = api_as(owner), f"/api/v1/organisations/{agency.pk}/invitations/"
    made = [api.post(path, {"email": "newcomer@example.org"}) for _ in range(2)]
    assert [(each.status_code, "Retry-After" in each) for each in made] == [
        (201, False),
        (429, True),
    ]


def test_sockets_have_a_ceiling(monkeypatch):
    lower(monkeypatch, ceilings, "SOCKETS", 1)
    sent = []

    async def note(message):
        sent.append(message.get("status", message["type"]))

    async def accept(scope, receive, send):
        await send({"type": "accepted"})

    ceiling = ceilings.SocketCeiling(accept)
    for token in (b"Bearer a", b"Bearer b", b"Bearer a"):
        scope = {
            "headers": [(b"authorization", token)],
            "extensions": {"websocket.http.response": {}},
        }
        async_to_sync(ceiling.__call__)(scope, None, note)
    assert (sent[:3], ceiling.open) == (["accepted", "accepted", 429], {})


def test_an_ipv6_subscriber_is_one_address():
    assert (
        network_of("2001:db8::1") == network_of("2001:db8::ffff:2") != network_of("2001:db8:0:1::1")
    )
    assert network_of("::ffff:192.0.2.1") == "192.0.2.1"
