from roadqa.accounts.models import Membership
from tests.fixtures.people import api_as, make_user, signed_in
from tests.interlab.pooling import get, imported, post, records, rows


def test_a_link_lets_one_laboratory_in_once(labs, stranger, owner):
    address = post(labs[0], "links/").json()["address"]
    path = address[address.index("/interlab/") :]
    laboratory = {"laboratory": stranger.organisations[0].pk}
    assert signed_in(stranger).get(labs[0].url()).status_code == 404
    assert signed_in(stranger).post(path, laboratory, follow=True).status_code == 200
    assert len(get(labs[0], "members/")) == 4
    assert signed_in(owner).get(path).status_code == 404


def test_a_link_dies_with_its_maker_s_right_to_invite(labs, stranger):
    secret = post(labs[0], "links/").json()["address"].split("/")[-2]
    for lab, standing in ((labs[1], True), (labs[0], False)):
        member = labs[0].api_url(f"members/{lab.member.pk}/")
        assert labs[0].api.put(member, {"is_coordinator": standing}).status_code == 200
    body = {"secret": secret, "laboratory": stranger.organisations[0].pk}
    assert api_as(stranger).post("/api/v1/interlab/join/", body).status_code == 400


def test_only_an_owner_starts_a_consortium(agency, owner, technician):
    body = {"name": "Adhesion", "laboratory": agency.pk}
    assert api_as(technician).post("/api/v1/interlab/", body).status_code == 400
    assert signed_in(owner).post("/interlab/", body, follow=True).status_code == 200
    assert [it["is_coordinator"] for it in api_as(technician).get("/api/v1/interlab/").json()] == [
        True
    ]


def test_the_last_coordinator_stays(labs):
    refused = labs[0].api.delete(labs[0].api_url(f"members/{labs[0].member.pk}/"))
    assert refused.json()["error"]["code"] == "last_coordinator"


def test_a_laboratory_that_has_left_sees_nothing_and_can_still_withdraw(labs):
    north, east, _ = labs
    imported(east, rows(60))
    assert east.api.delete(east.api_url(f"members/{east.member.pk}/")).status_code == 204
    assert east.api.get(east.api_url("records/")).status_code == 404
    assert len(records(north)) == 1, "or their going would show whose they were"
    assert north.api.delete(north.api_url("left-behind/")).status_code == 404
    assert east.pages.post(east.url("left-behind/")).status_code == 302
    assert records(north) == []


def test_someone_in_two_laboratories_acts_for_one(labs):
    _, east, west = labs
    imported(west, rows(60))
    both = make_user("both", east.organisation)
    Membership.objects.create(organisation=west.organisation, user=both)
    api, address = api_as(both), east.api_url("records/")
    assert not api.get(address).json()["results"][0]["is_mine"]
    assert api.get(address, {"laboratory": west.organisation.pk}).json()["results"][0]["is_mine"]
