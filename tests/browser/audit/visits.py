"""What is audited: each route that gives a page, and the states that no address leads to."""

import re
from urllib.parse import urlsplit

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from roadqa.accounts.passwords import reset_link
from roadqa.interlab.models import Participant
from roadqa.interlab.rounds.links import issue_link
from roadqa.results.models import Test
from roadqa.results.registry import METHODS
from roadqa.workspace.samples.parts import download
from tests.access.readers import clients_of, fetch, readable_routes
from tests.browser.audit.auditor import Visit
from tests.fixtures.results import wavy_scan

ERROR_PAGES = ("403", "403_csrf", "429", "500", "503")


def add_other_methods(send):
    """The access walk has no use for their tests."""
    send("core.csv", wavy_scan(), method="scan", settings={"spacing_mm": 0.5, "unit": "mm"})
    send("photo.jpg", download("photo.jpg"), method="photo")


def visits_of(world):
    clients = clients_of(world)
    routes = {name: (client, address) for name, client, address in readable_routes(world, clients)}
    pages = [visit(name, *route) for name, route in routes.items() if "/api/" not in route[1]]
    return [
        *(page for page in pages if is_page(page.response)),
        *_evidence(clients["owner"], world.ids["project_id"]),
        *_by_query(routes, world),
        *_opened(routes, world),
        *_failing(routes, clients["signed out"]),
        *_for_outsiders(world, clients["signed out"]),
    ]


def visit(name, client, address, act=None, **options):
    response = fetch(client, address, **options)
    assert response.status_code < 500, name
    return Visit(name, client, address, response, act)


def is_page(response):
    is_html = response.get("Content-Type", "").startswith("text/html")
    is_own = response.status_code not in (404, 405)
    return is_html and is_own and response.body.lstrip()[:9].lower() == b"<!doctype"


def _evidence(client, project_id):
    """A test's page is its method's."""
    seen = {METHODS["profile"].evidence_template}
    for test in Test.objects.filter(project=project_id).order_by("pk"):
        if (template := METHODS[test.method].evidence_template) not in seen:
            seen.add(template)
            address = reverse("test", args=[project_id, test.pk])
            yield visit(f"test of {test.method}", client, address)
    assert seen >= {method.evidence_template for method in METHODS.values()} - {""}


def _by_query(routes, world):
    """Pages whose address means nothing without a query."""
    series = re.search(r"series=\w+", fetch(*routes["coating-results"]).text)[0]
    for name, query in (
        ("coating-compare", series),
        ("coating-describe", f"tray={world.ids['tray_id']}"),
        *(("pool", f"view={view}") for view in ("distribution", "additives", "records", "gallery")),
    ):
        client, address = routes[name]
        yield visit(f"{name} {query}", client, f"{address}?{query}")


def _opened(routes, world):
    def change_columns(page):
        page.get_by_role("button", name="Change the columns").click()
        page.locator("dialog[open]").wait_for()

    def type_chainage(page):
        page.get_by_role("button", name="Type chainage").click()

    client, map_address = routes["project-map"]
    yield visit("map with a test", client, f"{map_address}?test={world.ids['test_id']}")
    yield visit("map as a table", client, f"{map_address}?view=table")
    sheet_address = routes["submission-columns"][1].removesuffix("columns/")
    yield visit("columns dialog", client, sheet_address, change_columns)
    yield visit("chainage dialog", *routes["field"], type_chainage)


def _failing(routes, outsider):
    client = routes["home"][0]
    yield visit("404", client, "/nothing/")
    for status in ERROR_PAGES:
        yield Visit(status, outsider, "/", HttpResponse(render_to_string(f"{status}.html")))
    for name in ("account_login", "project-new", "reading-new", "limit-new"):
        yield visit(f"{name}, sent empty", *routes[name], data={})


def _for_outsiders(world, outsider):
    guest = Participant.objects.get(pk=world.special_ids["round"]["guest_id"])
    key = issue_link(guest, world.people["owner"]).partition("?")[2]
    yield visit("guest's link", outsider, f"{reverse('round-link')}?{key}")
    yield visit("guest's dead link", outsider, reverse("round-link"))
    yield visit("dead share link", outsider, reverse("shared", args=["ended"]))
    yield visit("dead invitation", outsider, reverse("project-join", args=["ended"]))
    reset = fetch(outsider, urlsplit(reset_link(world.people["viewer"])).path, follow=True)
    yield Visit("new password", outsider, "/", reset)
