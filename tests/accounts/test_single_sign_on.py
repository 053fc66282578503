from urllib.parse import urlsplit

import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from roadqa.accounts import second_factor
from roadqa.accounts.invitations import invite_member
from roadqa.accounts.models import User
from roadqa.accounts.passwords import reset_link
from roadqa.accounts.users import set_standing
from roadqa.projects.roles import invite
from roadqa.web import configuration
from tests.accounts.doors import answer, by_password, code_of, whom, with_an_app
from tests.accounts.test_passwords import use
from tests.fixtures.people import PASSWORD, api_as, signed_in
from tests.fixtures.provider import MockProvider

NEWCOMER = "newcomer@example.org"


@pytest.fixture(scope="module")
def running():
    with MockProvider() as provider, httpx.Client(trust_env=False) as provider.visitor:
        yield provider


def set_up(settings, variables):
    settings.SSO_PROVIDER = configuration.provider(variables)
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [settings.SSO_PROVIDER]}}


@pytest.fixture
def arrive(db, running, settings):
    set_up(settings, running.variables)
    running.token_only = {}

    def through_provider(email, sub="1", verified=True, client=None, comes_back_in=None, **form):
        said = {} if verified is None else {"email_verified": verified}
        running.claims = {"sub": sub, "email": email, "name": "Sample engineer", **said}
        client = client or Client()
        onward = client.post("/accounts/sso/", form)["Refresh"].removeprefix("0; url=")
        back = urlsplit(running.visitor.get(onward).headers["Location"])
        return (comes_back_in or client).get(f"{back.path}?{back.query}", follow=True)

    return through_provider


def test_a_stranger_to_the_installation_gets_no_account(arrive):
    assert "no account or invitation" in arrive(NEWCOMER).text
    assert not User.objects.exists()


def test_an_invitation_is_accepted_through_the_provider(arrive, project, manager, owner, agency):
    link = urlsplit(invite(project, manager, NEWCOMER, "viewer").link).path
    invite_member(agency, owner, NEWCOMER)
    welcome = arrive(NEWCOMER.title(), next=link)
    assert 'value="Sample engineer"' in welcome.text
    page = answer(welcome, name="Sample engineer", organisation="Test house", kind="laboratory")
    user = User.objects.get(email=NEWCOMER)
    assert (whom(page), page.request["PATH_INFO"]) == (NEWCOMER, f"/projects/{project.pk}/")
    assert not user.has_usable_password()
    assert [each.name for each in user.organisations] == ["Test house"]
    assert whom(arrive(NEWCOMER)) == NEWCOMER
    assert page.client.get("/accounts/password/").url == "/accounts/sign-in/"
    assert "only way in" in page.client.post("/accounts/sso/unlink/", follow=True).text


@pytest.mark.parametrize("verified", [False, None, "false"])
def test_an_unverified_address_opens_nothing(arrive, manager, agency, owner, verified):
    invite_member(agency, owner, NEWCOMER)
    for email in (manager.email, NEWCOMER):
        page = arrive(email, verified=verified)
        assert ("has not verified" in page.text, whom(page)) == (True, None)


def test_a_trusted_domain_stands_in_for_a_missing_claim_only(arrive, running, settings, manager):
    set_up(settings, running.variables | {"ROADQA_OIDC_TRUSTED_DOMAINS": "@Example.org, b.example"})
    assert "has not verified" in arrive(manager.email, verified=False).text
    assert "has not verified" in arrive("someone@notexample.org", verified=None).text
    assert "has not verified" in arrive("\N{KELVIN SIGN}@example.org", verified=None).text
    assert whom(answer(arrive(manager.email, verified=None), password=PASSWORD)) == manager.email


def test_the_holder_of_the_password_keeps_everything(arrive, manager):
    api, page = api_as(manager), arrive(manager.email)
    assert whom(page) is None
    assert "is wrong" in answer(page, password="guess").text
    assert whom(answer(page, password=PASSWORD)) == manager.email
    assert api.get("/api/v1/me/").status_code == 200
    assert whom(by_password(manager.email)) == whom(arrive(manager.email)) == manager.email


def test_whoever_opened_the_account_first_keeps_no_way_in(arrive, owner, agency):
    session, api, link = signed_in(owner), api_as(owner), reset_link(owner)
    arrive("squatter@example.org", sub="squatter", client=session, link="")
    assert whom(arrive("squatter@example.org", sub="squatter")) == owner.email
    invite_member(agency, owner, "accomplice@example.org")

    assert whom(answer(arrive(owner.email), afresh="")) == owner.email
    assert session.get("/").status_code == 302
    assert api.get("/api/v1/me/").status_code == 401
    assert whom(by_password(owner.email)) is None
    assert whom(arrive("squatter@example.org", sub="squatter")) is None
    assert "no longer works" in Client().get(link, follow=True).text
    assert not agency.invitations.open().exists()


def test_a_reset_link_also_ends_a_link_to_someone_else(arrive, manager):
    arrive("squatter@example.org", sub="squatter", client=signed_in(manager), link="")
    use(reset_link(manager))
    assert whom(arrive("squatter@example.org", sub="squatter")) is None


def test_changing_an_address_at_the_provider_takes_no_account(
    arrive, manager, owner, administrator
):
    answer(arrive(manager.email, sub="1"), afresh="")
    answer(arrive(owner.email, sub="2"), afresh="")
    assert whom(arrive(owner.email, sub="1")) == manager.email
    assert "linked to someone else" in arrive(owner.email, sub="3").text
    assert (
        "another RoadQA account"
        in arrive(owner.email, "2", client=signed_in(administrator), link="").text
    )

    assert api_as(administrator).delete(f"/api/v1/people/{owner.pk}/sso/").status_code == 204
    assert whom(arrive(owner.email, sub="3")) == owner.email


def test_disabled_people_stay_out_and_unchanged(arrive, manager, owner, administrator):
    answer(arrive(manager.email), afresh="")
    for sub, user in enumerate([manager, owner], 1):
        set_standing(user, is_active=False)
        page = arrive(user.email, sub=str(sub))
        assert ("is disabled" in page.text, whom(page)) == (True, None)
    assert User.objects.get(pk=owner.pk).check_password(PASSWORD)


def test_the_provider_does_not_stand_in_for_a_code(arrive, manager):
    with_an_app(manager)
    page = arrive(manager.email)
    page.client.post("/accounts/login/link/", {"afresh": ""})
    assert whom(page) is None
    assert User.objects.get(pk=manager.pk).check_password(PASSWORD)
    assert whom(answer(answer(page, code=code_of()), afresh="")) == manager.email
    assert second_factor.has_one(manager)
    assert whom(arrive(manager.email)) is None


def test_a_required_app_is_set_up_after_linking(arrive, manager, administrator):
    with_an_app(administrator)
    second_factor.require(administrator, True)
    page = answer(arrive(manager.email), afresh="")
    assert whom(page) is None
    assert whom(answer(page, code=code_of(page.context["form"].secret))) == manager.email


@pytest.mark.parametrize("wrong", [{"aud": "other"}, {"iss": "other"}, {"exp": 1}, {"sub": "2"}])
def test_a_token_that_is_not_for_this_sign_in_is_refused(arrive, running, manager, wrong):
    answer(arrive(manager.email), afresh="")
    running.token_only = wrong
    page = arrive(manager.email)
    assert (page.request["PATH_INFO"], whom(page)) == ("/accounts/login/", None)


def test_a_sign_in_ends_in_its_own_browser_and_on_this_site(arrive, manager):
    answer(arrive(manager.email), afresh="")
    assert whom(arrive(manager.email, comes_back_in=Client())) is None
    assert arrive(manager.email, next="//elsewhere.example/").redirect_chain[0][0] == "/"


def test_a_provider_that_is_away_gets_a_message(db, settings, client):
    with MockProvider() as stopped:
        set_up(settings, stopped.variables)
    assert "did not finish" in client.post("/accounts/sso/", follow=True).text


def test_passwords_can_be_turned_off(arrive, settings, manager, agency, owner, client):
    link, invitation = reset_link(manager), invite_member(agency, owner, NEWCOMER).link
    settings.PASSWORDS_ENABLED = False
    assert 'type="password"' not in client.get("/accounts/login/").text
    assert whom(by_password(manager.email)) is None
    assert (
        client.get(link).status_code == client.get("/accounts/password/reset/").status_code == 404
    )
    client.post(invitation, {"name": "Newcomer", "password": PASSWORD})
    assert not User.objects.filter(email=NEWCOMER).exists()
    assert whom(answer(arrive(NEWCOMER), name="Newcomer")) == NEWCOMER


@pytest.mark.parametrize(
    "change",
    [
        {"ISSUER": "http://sso.example.org"},
        {"CLIENT_SECRET": ""},
        dict.fromkeys(["ISSUER", "CLIENT_ID", "CLIENT_SECRET"], ""),
    ],
)
def test_variables_that_would_be_unsafe_or_lock_everyone_out_are_refused(running, change):
    changed = {f"ROADQA_OIDC_{name}": value for name, value in change.items()}
    with pytest.raises(ImproperlyConfigured):
        configuration.allows_passwords(running.variables | changed | {"ROADQA_PASSWORDS": "off"})
