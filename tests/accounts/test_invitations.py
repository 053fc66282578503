from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from roadqa.accounts import guards, invitations
from roadqa.accounts.invitations import invite_member
from roadqa.accounts.models import OrganisationInvitation, User
from roadqa.web.rates import TooMany
from tests.fixtures.people import PASSWORD, api_as, signed_in
from workers.refusals import Refusal

NEWCOMER = {"name": "Newcomer", "password": "stone-mastic-asphalt"}


@pytest.fixture
def issued(agency, owner):
    return invite_member(agency, owner, "New@Example.org")


def test_a_newcomer_joins_once_under_the_invited_address(issued, agency, owner, client):
    client.post(issued.link, NEWCOMER | {"email": "chosen@example.org"})
    user = User.objects.get(name="Newcomer")
    assert (user.email, user.invited_by, user.organisations) == ("new@example.org", owner, [agency])
    assert not user.memberships.get().is_owner
    assert client.get("/").wsgi_request.user == user
    assert client.get(issued.link).status_code == 404


def test_the_secret_is_neither_stored_nor_shown_again(agency, owner):
    client, path = signed_in(owner), f"/organisations/{agency.pk}/"
    page = client.post(path, {"email": "new@example.org"})
    secret = page.context["issued"].link.split("/")[-2]
    assert secret in page.text
    assert secret not in client.get(path).text
    assert secret not in str(OrganisationInvitation.objects.values().get())


def test_an_inviter_cannot_take_over_an_existing_account(agency, owner, stranger, client):
    link = invite_member(agency, owner, stranger.email).link
    assert not client.post(link, NEWCOMER).wsgi_request.user.is_authenticated
    assert "but you are signed in as" in signed_in(owner).post(link, NEWCOMER).text
    stranger.refresh_from_db()
    assert stranger.check_password(PASSWORD)
    assert agency not in stranger.organisations

    signed_in(stranger).post(link)
    assert agency in stranger.organisations


@pytest.mark.parametrize("end", ["expired", "revoked", "replaced", "demoted", "disabled"])
def test_links_that_have_ended(end, issued, agency, owner, client):
    match end:
        case "expired":
            agency.invitations.update(expires_at=timezone.now() - timedelta(seconds=1))
        case "revoked":
            revoke = f"/organisations/{agency.pk}/invitations/{issued.invitation.pk}/revoke/"
            signed_in(owner).post(revoke)
        case "replaced":
            invite_member(agency, owner, "new@example.org")
        case "demoted":
            owner.memberships.update(is_owner=False)
        case "disabled":
            User.objects.update(is_active=False)
    assert client.post(issued.link, NEWCOMER).status_code == 404
    assert User.objects.count() == 1


def test_of_two_requests_that_found_the_link_open_one_wins(issued):
    invitations.accept_as_newcomer(issued.invitation, **NEWCOMER)
    with pytest.raises(Refusal, match="no longer open"):
        invitations.accept_as_newcomer(issued.invitation, **NEWCOMER)


def test_it_is_emailed_only_where_email_is_set_up(agency, owner, settings, mailoutbox):
    assert not invite_member(agency, owner, "first@example.org").emailed
    settings.EMAIL_ENABLED = True
    agency.name = "Roads & Bridges"
    issued = invite_member(agency, owner, "second@example.org")
    (mail,) = mailoutbox
    assert (issued.emailed, mail.to) == (True, ["second@example.org"])
    assert issued.link in mail.body
    assert "Roads & Bridges" in mail.body


def test_a_failing_mail_server_still_leaves_the_link(agency, owner, settings, monkeypatch, client):
    def refuse(*args):
        raise ConnectionRefusedError

    settings.EMAIL_ENABLED = True
    monkeypatch.setattr("roadqa.accounts.mail.send_mail", refuse)
    issued = invite_member(agency, owner, "new@example.org")
    assert not issued.emailed
    assert client.get(issued.link).status_code == 200


def test_the_rate_is_limited(issued, agency, owner, monkeypatch):
    monkeypatch.setattr(guards, "INVITATIONS", replace(guards.INVITATIONS, most=1))
    with pytest.raises(TooMany, match="within an hour"):
        invite_member(agency, owner, "another@example.org")


def test_the_api_is_for_owners(agency, owner, manager, stranger):
    path, api = f"/api/v1/organisations/{agency.pk}/invitations/", api_as(owner)
    assert api_as(manager).get(path).status_code == 403
    assert api_as(stranger).get(path).status_code == 404
    assert "already a member" in api.post(path, {"email": manager.email}).text

    made = api.post(path, {"email": "new@example.org", "is_owner": True}).json()
    assert api.get(path).json()["results"] == [made["invitation"]]
    assert api.delete(f"{path}{made['invitation']['id']}/").status_code == 204
    assert api.get(path).json()["count"] == 0
