from io import StringIO

import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client

from roadqa.accounts import second_factor
from roadqa.accounts.invitations import invite_member
from roadqa.accounts.models import Installation
from roadqa.accounts.passwords import reset_link
from roadqa.accounts.setup import setup_path
from roadqa.jobs.handshakes import user_of
from roadqa.jobs.listeners import Listener, still_admitted
from tests.accounts.doors import answer, by_password, code_of, whom, with_an_app
from tests.accounts.test_passwords import use
from tests.fixtures.people import PASSWORD, api_as, signed_in


def on_a_socket(client):
    return user_of({"cookie": f"sessionid={client.cookies['sessionid'].value}"})


@pytest.fixture
def required(db):
    Installation.objects.create(pk=1, requires_second_factor=True)


def test_turning_it_on_takes_the_password_and_a_code_and_ends_other_sessions(manager):
    elsewhere, page = signed_in(manager), signed_in(manager).get("/accounts/sign-in/two-step/")
    code = code_of(page.context["form"].secret)
    answer(page, code=code, password="guess")
    answer(page, code="abcdef", password=PASSWORD)
    assert not second_factor.has_one(manager)
    assert len(answer(page, code=code, password=PASSWORD).context["codes"]) == 10
    assert (whom(page), elsewhere.get("/").status_code) == (manager.email, 302)


def test_a_password_alone_opens_no_page_api_or_socket(manager):
    with_an_app(manager)
    page = by_password(manager.email)
    assert page.client.get("/").status_code == 302
    assert whom(page) is on_a_socket(page.client) is None
    assert page.client.get("/accounts/login/two-step/").status_code == 302
    code = code_of()
    assert whom(answer(page, code=f"{code[:3]} {code[3:]}")) == manager.email
    assert on_a_socket(page.client) == manager


def test_a_begun_sign_in_can_be_left(manager):
    with_an_app(manager)
    page = by_password(manager.email).client.post("/accounts/logout/", follow=True)
    assert "Forgot your password" in page.text


def test_each_code_works_once_in_any_process(manager):
    for code in (with_an_app(manager)[0], code_of()):
        assert whom(answer(by_password(manager.email), code=code)) == manager.email
        cache.clear()
        assert whom(answer(by_password(manager.email), code=code)) is None
    assert second_factor.recovery_codes_left(manager) == 9


def test_guessing_codes_is_stopped_even_if_the_password_is_given_again(manager):
    with_an_app(manager)
    for _ in range(5):
        assert "is wrong" in answer(by_password(manager.email), code=code_of(ahead_s=600)).text
    page = answer(by_password(manager.email), code=code_of())
    assert (page.status_code, whom(page)) == (429, None)


def test_a_reset_link_does_not_skip_the_code(manager):
    with_an_app(manager)
    page = use(reset_link(manager))
    assert whom(page) is None
    assert whom(answer(page, code=code_of())) == manager.email


@pytest.mark.parametrize("door", ["password", "reset", "invitation", "set-up"])
def test_where_it_is_required_every_door_leads_to_setting_it_up(required, owner, agency, door):
    typed = {"name": "Newcomer", "password": PASSWORD, "email": "newcomer@example.org"}
    founding = typed | {"organisation": "Highways", "kind": "agency"}
    invitation = invite_member(agency, owner, typed["email"]).link
    page = {
        "password": lambda: by_password(owner.email),
        "reset": lambda: use(reset_link(owner)),
        "invitation": lambda: Client().post(invitation, typed, follow=True),
        "set-up": lambda: Client().post(setup_path(), founding, follow=True),
    }[door]()
    assert whom(page) is on_a_socket(page.client) is None
    assert "recovery codes" in answer(page, code=code_of(page.context["form"].secret)).text
    assert whom(page) is not None


def test_requiring_it_signs_out_those_without_it_and_keeps_tokens(administrator, manager):
    session, token, api = signed_in(manager), api_as(manager), api_as(administrator)
    wanted = {"requires_second_factor": True}
    assert api.patch("/api/v1/installation/", wanted).json()["error"]["code"] == "not_your_own"
    with_an_app(administrator)
    own = signed_in(administrator)
    own.post("/installation/sign-in/", {"required": "yes"})
    assert on_a_socket(session) is None
    assert own.get("/").status_code == token.get("/api/v1/me/").status_code == 200
    assert (
        "requires two-step"
        in own.post("/accounts/sign-in/", {"code": code_of(), "change": "off"}).text
    )
    api.patch("/api/v1/installation/", {"basemap": "openstreetmap"}, format="json")
    assert second_factor.is_required()


def test_an_open_socket_ends_with_its_session(administrator, manager, project):
    listener = Listener(project.pk, manager, 0, signed_in(manager).session.session_key)
    assert still_admitted(project.pk, [listener])
    with_an_app(administrator)
    second_factor.require(administrator, True)
    assert not still_admitted(project.pk, [listener])


def test_changes_take_a_code(manager):
    old = with_an_app(manager)
    page = signed_in(manager).get("/accounts/sign-in/")
    answer(page, change="off", code="1")
    new = answer(page, change="codes", code=old[0]).context["codes"]
    answer(page, change="off", code=old[1])
    assert second_factor.has_one(manager)
    assert "Scan this" in answer(page, change="phone", code=new[0]).text


@pytest.mark.parametrize("way", ["page", "api", "command"])
def test_an_administrator_resets_it_for_a_lost_phone(administrator, manager, way):
    with_an_app(manager)
    phone, change = signed_in(manager), {"change": "reset-two-step"}
    if way == "page":
        signed_in(administrator).post(f"/installation/people/{manager.pk}/standing/", change)
    elif way == "api":
        api_as(administrator).delete(f"/api/v1/people/{manager.pk}/two-step/")
    else:
        call_command("reset_two_step", manager.email, stdout=StringIO())
    assert phone.get("/").status_code == 302
    assert whom(by_password(manager.email)) == manager.email
