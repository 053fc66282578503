"""Every page, API address, tile, file and socket, as every kind of person."""

import re
from dataclasses import dataclass

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from roadqa.jobs import sockets
from tests.access.features import features
from tests.access.rules import ANYONE, MEMBER, RULES, SIGNED_IN, VIEWER
from tests.access.world import SECRET, build_world
from tests.fixtures.people import forget_rates, signed_in

ALLOWED = {
    name: (read, write)
    for rules in (RULES, *(feature.RULES for feature in features()))
    for read, write, names in rules
    for name in names.split()
}
PAGE_METHODS = ("GET", "POST")
API_METHODS = (*PAGE_METHODS, "HEAD", "PUT", "PATCH", "DELETE")
ROLES = ("viewer", "technician", "manager", "owner", "stranger", "administrator")
WRITE = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "(?!django_session)')


@dataclass
class Answer:
    status: int
    to_sign_in: bool
    leaks: bool
    writes: bool


def http_routes(patterns=None, outer=()):
    """Each route's name, with the arguments of its address."""
    for route in get_resolver().url_patterns if patterns is None else patterns:
        wanted = (*outer, *route.pattern.regex.groupindex)
        if isinstance(route, URLResolver):
            yield from http_routes(route.url_patterns, wanted)
        else:
            yield route.name, wanted


def test_every_route_has_a_rule():
    names = [name for name, _ in http_routes()] + [route.name for route in sockets.routes]
    assert len(names) == len(set(names)), "two routes share a name, so one would go unwalked"
    assert set(names) == set(ALLOWED)


@pytest.fixture
def world(request, transactional_db, project, send, toy):
    return build_world(project, {role: request.getfixturevalue(role) for role in ROLES}, send)


def test_everyone_gets_what_their_role_allows_and_nothing_else(world):
    sessions = {
        person: signed_in(user).session.session_key if user else ""
        for person, user in world.people.items()
    }
    client, faults = Client(raise_request_exception=False), []
    for name, wanted in http_routes():
        arguments = world.arguments(name, wanted)
        address = reverse(name, kwargs=arguments) + world.query(name)
        for method in API_METHODS if address.startswith("/api/") else PAGE_METHODS:
            allowed = ALLOWED[name][method not in ("GET", "HEAD")]
            # Those who may go last, since a rollback does not bring a file back.
            for person in sorted(sessions, key=allowed.__contains__):
                answer = ask(client, sessions[person], method, address)
                if not is_right(answer, person, allowed, arguments):
                    faults.append(f"{method} {name} as {person}: {answer}")
            if names_a_part_of_the_project(arguments):
                borrowed = arguments | {"project_id": world.other_project.pk}
                answer = ask(client, sessions["stranger"], method, reverse(name, kwargs=borrowed))
                if answer.status not in (404, 405) or answer.leaks or answer.writes:
                    faults.append(f"{method} {name} from another project: {answer}")
    for route in sockets.routes:
        arguments = world.arguments(route.name, route.pattern.converters)
        path = re.sub(r"<\w+:(\w+)>", lambda it, a=arguments: str(a[it[1]]), str(route.pattern))
        opens = {person for person, session in sessions.items() if socket_opens(path, session)}
        if opens != ALLOWED[route.name][0]:
            faults.append(f"{route.name} opens for {opens}")
    assert not faults, "\n".join(faults)


def names_a_part_of_the_project(arguments):
    return "project_id" in arguments and sum(name.endswith("_id") for name in arguments) > 1


def is_right(answer, person, allowed, arguments):
    if answer.status >= 500:
        return False
    if person in allowed:
        may_be_sent_on = allowed == ANYONE or not answer.to_sign_in
        return answer.status not in (401, 403, 404) and may_be_sent_on
    may_see = VIEWER if "project_id" in arguments else MEMBER
    if person == "signed out":
        refusals = (401, 404, 405)
    elif arguments.keys() & {"project_id", "organisation_id"} and person not in may_see:
        # A 403 would tell them that it exists.
        refusals = (404, 405)
    else:
        refusals = (403, 404, 405)
    leaks = answer.leaks and person not in VIEWER
    is_refused = answer.status in refusals or (answer.to_sign_in and person not in SIGNED_IN)
    return is_refused and not leaks and not answer.writes


def ask(client, session, method, address):
    cache.clear()
    forget_rates()
    client.cookies.clear()
    client.cookies[settings.SESSION_COOKIE_NAME] = session
    # The log has a length limit, past which nothing more would be captured.
    connection.queries_log.clear()
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.generic(method, address, HTTP_TUS_RESUMABLE="1.0.0")
        content = body_of(response)
        transaction.set_rollback(True)
    return Answer(
        status=response.status_code,
        to_sign_in=response.get("Location", "").startswith(reverse("account_login")),
        leaks=SECRET.encode() in content + response.serialize_headers(),
        writes=any(WRITE.match(query["sql"]) for query in queries),
    )


def body_of(response):
    if not response.streaming:
        return response.content

    async def read():
        return b"".join([part async for part in response])

    return async_to_sync(read)() if response.is_async else response.getvalue()


@async_to_sync
async def socket_opens(path, session):
    cookie = f"{settings.SESSION_COOKIE_NAME}={session}".encode()
    scope = {"type": "websocket", "path": f"/{path}", "query_string": b""}
    socket = ApplicationCommunicator(sockets.sockets, scope | {"headers": [(b"cookie", cookie)]})
    await socket.send_input({"type": "websocket.connect"})
    answer = await socket.receive_output(timeout=60)
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(timeout=60)
    return answer["type"] == "websocket.accept"
