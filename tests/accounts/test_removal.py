from django.apps import apps
from django.test import Client
from django.utils import timezone

from roadqa.accounts import second_factor
from roadqa.accounts.models import Membership, User
from roadqa.accounts.passwords import reset_link
from roadqa.accounts.removal import remove_person
from roadqa.accounts.users import set_standing
from roadqa.jobs.handshakes import user_of
from roadqa.projects.roles import invite
from roadqa.results.history.acts import check_history, record_act
from roadqa.uploads.streams.models import Device
from roadqa.workspace.gis.models import Login
from roadqa.workspace.models import ShareLink
from tests.accounts.doors import by_password, whom, with_an_app
from tests.fixtures.people import api_as, make_user, signed_in
from tests.fixtures.results import sine_profile


def test_every_way_in_ends_and_enabling_brings_none_back(
    administrator, manager, owner, project, contractor
):
    with_an_app(manager)
    session, api, link = signed_in(manager), api_as(manager), reset_link(manager)
    invite(project, manager, "newcomer@example.org", "viewer")
    contractor.invitations.create(
        email=manager.email, invited_by=administrator, expires_at=timezone.now()
    )
    Login.objects.create(name="qgis", user=manager)
    Device.objects.create(project=project, made_by=manager)
    ShareLink.objects.create(project=project, created_by=manager, expires_at=timezone.now())

    signed_in(administrator).post(f"/installation/people/{manager.pk}/remove/")
    assert not User.objects.get(pk=manager.pk).is_active
    set_standing(manager, is_active=True)
    assert user_of({"cookie": f"sessionid={session.cookies['sessionid'].value}"}) is None
    assert api.get("/api/v1/me/").status_code == 401
    assert whom(by_password(manager.email)) is None
    assert "no longer works" in Client().get(link, follow=True).text
    assert not second_factor.has_one(manager)
    assert manager.memberships.count() == manager.project_roles.count() == 0
    assert not project.invitations.filter(expires_at__gt=timezone.now()).exists()
    assert not contractor.invitations.exists()
    assert not Login.objects.exists()
    assert Device.objects.get().revoked_at
    assert ShareLink.objects.get().revoked_at


def test_erasing_keeps_results_and_the_history_whole(
    administrator, technician, manager, project, agency, send
):
    send("profile.csv", sine_profile(1))
    record_act(project, technician, "note", "Cores taken.")
    kept = [model for model in apps.get_models() if model._meta.app_label in ("results", "uploads")]
    before = [list(model.objects.order_by("pk").values()) for model in kept]
    api = api_as(administrator)
    assert api.delete(f"/api/v1/people/{technician.pk}/?erase=true").status_code == 204

    assert [list(model.objects.order_by("pk").values()) for model in kept] == before
    assert check_history(project).broken_at is None
    assert project.tests.get().created_by.name == f"Former user {technician.pk}"
    assert technician.email not in api.get("/api/v1/people/").text
    assert signed_in(manager).get(f"/projects/{project.pk}/tests/").status_code == 200
    assert make_user("technician", agency).pk != technician.pk


def refusal_of(administrator, person):
    return api_as(administrator).delete(f"/api/v1/people/{person.pk}/").json()["error"]["message"]


def test_nothing_is_left_with_nobody_in_charge(administrator, manager, agency, stranger):
    assert "only administrator" in refusal_of(administrator, administrator)
    assert "only manager of Ring road" in refusal_of(administrator, manager)
    leaving = api_as(administrator).delete(
        f"/api/v1/organisations/{agency.pk}/members/{manager.pk}/"
    )
    assert leaving.json()["error"]["code"] == "last_manager"
    owner = make_user("owner", agency, is_owner=True)
    assert "only owner of Road agency" in refusal_of(administrator, owner)
    assert (
        "only owner"
        in signed_in(administrator).get(f"/installation/people/{owner.pk}/remove/").text
    )

    # The owner manages the project, and the stranger's organisation has nothing to look after.
    remove_person(manager)
    remove_person(stranger)
    assert Membership.objects.get().user == owner
