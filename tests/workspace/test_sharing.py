from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from roadqa.projects.access import Access
from roadqa.results.review.reviewing import approve, set_needs_approval
from roadqa.workspace.sharing.links import make_link
from tests.fixtures.measurements import record, spot
from tests.fixtures.people import api_as, signed_in
from tests.surveys.conftest import Works
from workers.contract import Basis


@pytest.fixture
def works(project, manager, site):
    works = Works(project, manager)
    works.pave(3, works.base, 0, 300, tonnes=412.5)
    works.pave(4, works.base, 300, 500)
    works.pave(5, works.binder, 0, 123)
    at = {"site": "A1", "lane": "R1", "name": "Private name", "operator": "Private crew"}
    record(
        project, spot(0.75, "mtd_mm", station_m=15, **at), spot(61.5, "bpn20", station_m=15, **at)
    )
    record(project, spot(9.25, "mtd_mm", station_m=55, **at), basis=Basis.INDICATIVE)
    return works


@pytest.fixture
def path(works, project, manager):
    _, url = make_link(Access(manager, project), "Private note", ["Base"], ["mtd_mm"], 7)
    return urlsplit(url).path


def test_it_gives_what_was_chosen_and_nothing_else(path, manager):
    page, data = Client().get(path), Client().get(f"{path}map.json")
    (stack,), (measured,) = data.json()["sites"], data.json()["measured"]
    assert [extent for lane in stack["lanes"] for extent in lane["extents"]] == [[0, 0, 500]]
    assert data.json()["layers"][0]["built_pct"] == 25
    assert [piece[-1] for piece in measured["pieces"]] == [0.75]
    for answer in (page, data):
        assert answer["Referrer-Policy"] == "no-referrer"
        for word in ("Private", "Binder", "bpn", "tonnes", manager.name, manager.email):
            assert word not in answer.text


def test_it_stays_up_to_date_and_shows_only_results_that_count(path, works, project, manager):
    client, address, access = Client(), f"{path}map.json", Access(manager, project)
    seen = {"If-None-Match": client.get(address)["ETag"]}
    assert client.get(address, headers=seen).status_code == 304
    works.pave(6, works.base, 500, 1000)
    assert client.get(address, headers=seen).json()["layers"][0]["built_pct"] == 50
    set_needs_approval(access, True)
    assert client.get(address).json()["measured"] == []
    approve(access, list(project.tests.values_list("pk", flat=True)))
    assert len(client.get(address).json()["measured"]) == 1


@pytest.mark.parametrize("end", ["revoked", "expired", "maker left"])
def test_an_ended_link_gives_nothing(path, project, manager, end):
    assert Client().get(f"{path}map.json").status_code == 200
    link = project.share_links.get()
    if end == "revoked":
        signed_in(manager).post(f"/projects/{project.pk}/settings/sharing/{link.pk}/revoke/")
    elif end == "expired":
        project.share_links.update(expires_at=timezone.now())
    else:
        project.roles.all().delete()
    for answer in (Client().get(path), Client().get(f"{path}map.json")):
        assert answer.status_code == 404
        assert project.name not in answer.text


def test_the_secret_is_shown_once_and_kept_nowhere(works, project, manager):
    client, address = signed_in(manager), f"/projects/{project.pk}/settings/sharing/"
    made = client.post(address, {"name": "Council", "layers": ["Base"], "days": 30})
    secret = made.context["address"].split("/")[-2]
    kept = str([*project.share_links.values(), *project.acts.values()])
    assert secret not in kept + client.get(address).text


@pytest.mark.parametrize(
    "chosen",
    [{}, {"layers": ["Capping"]}, {"quantities": ["mpd_mm"]}, {"layers": ["Base"], "days": 0}],
)
def test_the_api_refuses_what_cannot_be_shared(works, project, manager, chosen):
    address = f"/api/v1/projects/{project.pk}/share-links/"
    assert api_as(manager).post(address, {"name": "x", **chosen}, format="json").status_code == 400


def test_a_stretch_shows_its_newest_surface_alone(path, works):
    for layer, day, depths_mm in ((works.binder, 6, [3.0]), (works.surface, 9, [1.0, 1.5])):
        works.pave(day, layer, 200, 300)
        for later, depth_mm in enumerate(depths_mm):
            at = {"site": "Bypass", "lane": "R1", "date": f"2025-03-{day + later:02}"}
            record(works.project, spot(depth_mm, "mtd_mm", station_m=255, **at))
    (measured,) = Client().get(f"{path}map.json").json()["measured"]
    assert sorted(piece[-1] for piece in measured["pieces"]) == [0.75, 1.25]
