"""Every address that answers a GET, with someone who may read it."""

from django.core.cache import cache
from django.db import transaction
from django.test import Client
from django.urls import reverse

from tests.access.test_walk import ALLOWED, body_of, http_routes
from tests.fixtures.people import signed_in

# Open pages are read signed out, and the rest by whoever is shown the most.
PREFERRED = ("signed out", "owner", "manager", "technician", "administrator")


def clients_of(world):
    clients = {name: signed_in(user) if user else Client() for name, user in world.people.items()}
    for client in clients.values():
        client.raise_request_exception = False
    return clients


def readable_routes(world, clients):
    for name, wanted in http_routes():
        allowed = ALLOWED[name][0]
        person = next((it for it in (*PREFERRED, *sorted(allowed)) if it in allowed), "signed out")
        address = reverse(name, kwargs=world.arguments(name, wanted)) + world.query(name)
        yield name, clients[person], address


def fetch(client, address, **options):
    """Leaves nothing changed. The response has its whole content as `body`."""
    cache.clear()
    with transaction.atomic():
        response = (client.post if "data" in options else client.get)(address, **options)
        response.body = body_of(response)
        transaction.set_rollback(True)
    return response
