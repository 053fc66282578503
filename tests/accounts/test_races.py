"""Requests that arrive together, each on its own connection."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from roadqa.accounts.invitations import accept_as_newcomer, invite_member
from roadqa.accounts.models import User
from roadqa.accounts.organisations import remove_member
from roadqa.accounts.setup import set_up
from roadqa.accounts.users import set_standing
from tests.fixtures.people import PASSWORD, make_user
from workers.refusals import Refusal

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time"),
]


def winners(write, arguments):
    start = Barrier(len(arguments))

    def attempt(argument):
        start.wait()
        try:
            write(argument)
        except Refusal:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(len(arguments)) as threads:
        return sum(threads.map(attempt, arguments))


def test_one_becomes_the_first_administrator():
    def answer(name):
        email = f"{name}@example.org"
        set_up(name=name, email=email, password=PASSWORD, organisation=name, kind="agency")

    assert winners(answer, "abcd") == 1


def test_one_uses_an_invitation(agency, owner):
    invitation = invite_member(agency, owner, "new@example.org").invitation
    assert (
        winners(lambda name: accept_as_newcomer(invitation, name=name, password=PASSWORD), "abcd")
        == 1
    )


def test_one_of_two_owners_leaves(agency, owner):
    make_user("second", agency, is_owner=True)
    assert winners(remove_member, list(agency.memberships.all())) == 1


def test_one_of_two_administrators_steps_down(agency, administrator):
    make_user("second", agency, is_administrator=True)
    assert (
        winners(lambda user: set_standing(user, is_administrator=False), list(User.objects.all()))
        == 1
    )
