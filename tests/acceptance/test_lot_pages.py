import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.acceptance.models import Limit
from roadqa.acceptance.specifications.presets import PRESETS
from roadqa.workspace.roads.sites import delete_site
from tests.acceptance.lots import PATCHES, make_lot, patches, set_limit
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.roads import lane_named
from workers.refusals import Refusal


@pytest.fixture
def api(project, manager):
    client = api_as(manager)

    def call(verb, path, body=None, status=200):
        url = f"/api/v1/projects/{project.pk}/{path}"
        response = getattr(client, verb)(url, body, format="json")
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    return call


@pytest.mark.parametrize("units", ["metric", "us"])
def test_every_example_saves_as_it_opens(project, manager, units):
    project.units = units
    project.save()
    client, url = signed_in(manager), f"/projects/{project.pk}/lots/limits/new/"
    for key in PRESETS:
        form = client.get(url, {"preset": key}).context["form"]
        typed = {field.name: field.value() for field in form if field.value() not in (None, False)}
        assert client.post(url, typed).status_code == 302, key
    limits = project.specifications.first().limits.all()
    assert len(limits) == project.specifications.count() == len(PRESETS)
    assert limits[0].mean_least == pytest.approx(1.5 if units == "metric" else 0.059 * 25.4)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"least": None}, "least"),
        ({"least": "nan"}, "least"),
        ({"least": 0.805}, "least"),
        ({"greatest": 0.5}, "greatest"),
        ({"quantity": "top_layer"}, "quantity"),
        ({"method": "profile"}, "conversion"),
        ({"method": "coating"}, "method"),
        ({"method": "photoset", "conversion": "astm"}, "accepts_photosets"),
        ({"pwl_lower": 1, "pwl_pct": 90, "tests_required": 2}, "tests_required"),
        ({"averaging_m": 10}, "averaging_m"),
        ({"purposes": ["any"]}, "purposes"),
    ],
)
def test_a_limit_that_could_not_be_judged_is_refused(api, fields, fault):
    assert fault in str(api("post", "limits/", PATCHES | {"least": 0.8} | fields, 400))
    assert not Limit.objects.exists()


def test_from_limits_to_a_decision_over_the_api(api, site):
    api("post", "limits/", PATCHES | {"least": 0.5}, 201)
    api("patch", "limits/1/", {"least": 0.8})
    assert api("get", "specifications/1/")["limits"][0]["least"] == 0.5
    cut = {"site": site.pk, "to_m": 340, "length_m": 100, "lanes": [lane_named(site, "R1").pk]}
    lots = api("post", "lots/", cut, 201)
    assert [(it["name"], it["to_m"]) for it in lots] == [
        ("Lot 1", 100),
        ("Lot 2", 200),
        ("Lot 3", 340),
    ]
    assert "overlaps Lot 1" in str(api("post", "lots/", {"site": site.pk}, 400))
    patches(site, 0.7)
    patches(site, 1, 1, 1, start_m=110)
    first = f"lots/{lots[0]['id']}/"
    assert [it["name"] for it in api("get", "lots/?standing=fail")["results"]] == ["Lot 1"]
    fresh = api("get", f"{first}verdict/")
    decision = api("post", f"{first}decisions/", {"seen": fresh["fingerprint"]}, 201)
    assert api("get", f"{first}decisions/{decision['id']}/") == fresh
    assert (fresh["version"], fresh["limits"][0]["values"][0]["state"]) == (2, "outside")
    accepted = api("post", "lots/accept/", {"lots": [it["id"] for it in lots]})
    assert [it["lot"] for it in accepted] == [lots[1]["id"]]
    api("delete", f"lots/{lots[2]['id']}/", status=204)
    assert site.project.acts.filter(about="Lot 1", kind="lot decided").exists()


def test_random_locations_follow_their_seed_and_become_test_points(api, project, site, manager):
    lot = make_lot(site, manager, 200.0, 300.0)
    draw, rng = api("post", f"lots/{lot.pk}/draws/", {"count": 4, "seed": 7}, 201), random.Random(7)
    expected = [(200 + 25 * (n + rng.random()), 0.3 + 2.9 * rng.random()) for n in range(4)]
    for _ in range(2):
        api("post", f"lots/{lot.pk}/draws/{draw['id']}/points/")
    for point, place in zip(project.test_points.all(), expected, strict=True):
        assert (point.distance_m, point.offset_m) == pytest.approx(place, abs=0.051)
        assert point.lane == lot.lane


def test_verdicts_and_limits_reach_the_map(api, site, manager, read):
    assert read.layer("lot_verdict") is None
    set_limit(site.project, manager)
    make_lot(site, manager, layer="Surface")
    patches(site, 1.2, 0.6, 1.3, layer="Surface")
    make_lot(site, manager, 50.0, 150.0, layer="Binder")
    assert [it["name"] for it in read.layer("lot_verdict")["classes"]][-1] == "✕ Fail"
    rows = read.rows(quantity="lot_verdict", method="lots")
    assert sorted((it["from_m"], it["value"]) for it in rows) == [(0, 3), (50, 3), (100, 2)]
    assert [it["value"] for it in api("get", "limits/lines/")["lines"]] == [0.8, 1.0]


def test_pages_keep_names_as_text_and_their_queries_few(project, site, manager):
    set_limit(project, manager, name="<script>1</script>")
    lot, client = make_lot(site, manager, name="<script>2</script>"), signed_in(manager)
    base, counts = f"/projects/{project.pk}/lots/", []
    for more in (1, 5):
        patches(site, *[0.5] * more, start_m=8 * more)
        cut = {"from_m": f"0+{more}00", "to_m": f"0+{more + 1}00", "length_m": 100 / more}
        assert client.post(f"{base}cut/", cut).status_code == 302
        client.get(base)
        with CaptureQueriesContext(connection) as queries:
            pages = [client.get(url) for url in (base, lot.get_absolute_url(), f"{base}limits/")]
        counts.append(len(queries))
        for page in pages:
            assert "&lt;script&gt;1" in page.text
            assert "<script>" not in page.text
    assert counts[1] <= counts[0]


def test_a_site_with_lots_is_not_deleted(site, manager):
    make_lot(site, manager)
    with pytest.raises(Refusal, match="has 1 lot"):
        delete_site(site, manager)


def test_a_filter_that_cannot_be_read_deletes_no_lot(project, site, manager):
    make_lot(site, manager)
    signed_in(manager).post(f"/projects/{project.pk}/lots/?site=x", {"delete": ""})
    assert project.lots.count() == 1
