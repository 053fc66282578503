import pytest

from roadqa.accounts.models import Installation, User
from tests.fixtures.people import api_as, signed_in

XYZ = "https://maps.example.org/{z}/{x}/{y}.png"
WMTS = "https://maps.example.org/wmts?TILEMATRIX={TileMatrix}&TILEROW={TileRow}&TILECOL={TileCol}"


def save(user, basemap, url="", attribution="© Survey"):
    answers = {"basemap": basemap, "basemap_url": url, "basemap_attribution": attribution}
    return signed_in(user).post("/installation/", answers)


def change(by, person, what):
    path = f"/installation/people/{person.pk}/standing/"
    return signed_in(by).post(path, {"change": what}, follow=True)


@pytest.mark.parametrize(
    ("basemap", "typed", "kind", "url"),
    [
        ("tiles", XYZ, "raster", XYZ),
        ("tiles", XYZ.replace("maps", "{s}"), "raster", XYZ.replace("maps", "a")),
        ("tiles", WMTS, "raster", WMTS.split("?")[0] + "?TILEMATRIX={z}&TILEROW={y}&TILECOL={x}"),
        ("style", "https://example.org/s.json", "style", "https://example.org/s.json"),
    ],
)
def test_basemaps(administrator, basemap, typed, kind, url):
    save(administrator, basemap, typed)
    expected = {"kind": kind, "url": url, "attribution": "© Survey"}
    assert Installation.current().basemap_config() == expected
    save(administrator, "none", typed)
    assert Installation.current().basemap_config() is None


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (("tiles", ""), "full address"),
        (("style", "javascript:void(0)"), "full address"),
        (("tiles", "https://maps.example.org/tiles"), "needs {z}"),
        (("tiles", XYZ + "?set={TileMatrixSet}"), "Replace {TileMatrixSet}"),
        (("style", XYZ), "address of tiles"),
        (("tiles", XYZ, "<img src=x>"), "plain text"),
    ],
)
def test_unusable_basemaps_are_refused_with_the_cause(administrator, answers, cause):
    assert cause in str(save(administrator, *answers).context["form"].errors)
    assert Installation.current().basemap_config() is None


def test_others_do_not_see_these_pages(owner):
    assert save(owner, "openstreetmap").status_code == 404
    assert signed_in(owner).get("/installation/people/").status_code == 404
    assert change(owner, owner, "promote").status_code == 404


@pytest.mark.parametrize("what", ["demote", "disable"])
def test_the_last_administrator_stays_until_there_is_another(what, administrator, owner):
    working = User.objects.filter(is_administrator=True, is_active=True)
    assert "only administrator" in change(administrator, administrator, what).text
    assert working.get() == administrator
    change(administrator, owner, "promote")
    change(administrator, administrator, what)
    assert working.get() == owner


def test_a_disabled_account_loses_its_session_and_tokens(administrator, manager):
    session, api = signed_in(manager), api_as(manager)
    change(administrator, manager, "disable")
    assert session.get("/").status_code == 302
    assert api.get("/api/v1/me/").status_code == 401


def test_the_api_follows_the_same_rules(administrator, owner):
    path, api = "/api/v1/installation/", api_as(administrator)
    assert api_as(owner).patch(path, {"basemap": "openstreetmap"}).status_code == 404
    assert "basemap_url" in api.patch(path, {"basemap": "tiles"}).json()["error"]["fields"]
    api.patch(path, {"basemap": "tiles", "basemap_url": XYZ})
    assert Installation.current().basemap_config()["url"] == XYZ
