"""No page or API address makes more queries for having more rows. New routes join by themselves."""

import re
import uuid
from collections import Counter
from dataclasses import dataclass

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from roadqa.interlab.models import Consortium, Contribution
from roadqa.projects.models import Site
from roadqa.projects.road import road_of
from tests.access.readers import clients_of, fetch, readable_routes
from tests.access.test_walk import world  # noqa: F401
from tests.web.copies import Copier, tables
from tests.web.seeds import add_pairs, add_uncopied, seed

LITERAL = re.compile(r"'[^']*'|\"s\d+_x\d+\"|\b\d+\b")
# It is made from the code alone, and slowly.
SKIPPED = ("api-schema",)
# What it lists cannot be copied, so its answer would be an error.
SINGLE = ("api-round-photo",)
# A sample of each kind of list, which shows that the copies reach the pages.
LISTS = """home notices account-tokens organisation installation-people project-people
    project-mixes project-rigs history tests review files road site test-points friction coating
    photos drives surveys paving-record paving-plan layer-stacks lots specification reports
    nonconformances models-of consortium-members pool pool-contributions rounds round sharing
    live-devices api-me api-projects api-tests api-jobs api-lots api-sites api-pool-records
    photo-agreement api-photo-agreement coating-results api-coating-results coating-validation
    api-coating-validation api-drive-labels drive-comparison api-drive-comparison pool-choose
    api-pool-offers live-streams"""


@dataclass
class Answer:
    status: int
    size: int
    queries: Counter


def answer_of(client, address):
    connection.queries_log.clear()
    with CaptureQueriesContext(connection) as made:
        response = fetch(client, address)
    queries = Counter(LITERAL.sub("?", query["sql"])[:100] for query in made)
    return Answer(response.status_code, len(response.body), queries)


def add_copies(originals, client):
    Copier().copy_all(originals)
    Contribution.objects.update(edition=uuid.uuid4())
    Consortium.objects.update(revision=uuid.uuid4())
    # Verdicts, schedules and roads are worked out once after a change, and then kept.
    for site in Site.objects.all():
        road_of(site)
    assert client.get(reverse("api-needs"), {"caught_up": True}).status_code == 200


def test_no_query_count_grows_with_rows(world, send):  # noqa: F811
    seed(world, send)
    clients = clients_of(world)
    routes = {name: route for name, *route in readable_routes(world, clients)}
    originals = [row for table in tables() for row in table._base_manager.order_by("pk")]
    add_uncopied(world, [2, 3])
    # Counted from two of each, since a page may do without a query until it has a choice.
    add_copies(originals, clients["owner"])
    few = {name: answer_of(*routes[name]) for name in routes if name not in SKIPPED + SINGLE}
    add_pairs(send, range(4, 8))
    add_uncopied(world, range(4, 8))
    counts = {table: table._base_manager.count() for table in set(map(type, originals))}
    add_copies(originals, clients["owner"])
    many = {name: answer_of(*routes[name]) for name in few if few[name].status == 200}

    assert [name for name, answer in (few | many).items() if answer.status >= 500] == []
    grown = [
        f"{name}: {dict(answer.queries - few[name].queries)}"
        for name, answer in many.items()
        if answer.queries.total() > few[name].queries.total()
    ]
    assert not grown, "\n".join(grown)
    assert [table for table, count in counts.items() if table._base_manager.count() <= count] == []
    assert [name for name in LISTS.split() if many[name].size <= few[name].size] == []
