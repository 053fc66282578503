"""The pages' forms and the API's writes."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.projects.sites import create_site
from tests.fixtures.people import signed_in
from tests.surveys.conftest import Works, march
from workers.geometry.stations import Stationing

PAGES = ("", "diagrams/", "quantities/", "checks/", "record/", "plan/", "layers/")


@pytest.fixture
def post(works):
    client = signed_in(works.user)
    return lambda address, **typed: client.post(
        f"/projects/{works.project.pk}/progress/{address}", typed
    )


def test_a_row_is_typed_corrected_and_withdrawn_and_all_are_kept(works, post):
    row = {"date": "2025-03-03", "work": "laid", "layer": works.base.pk, "lanes": works.right.pk}
    refused = post("record/", **row, from_m="K0+000", to_m="250", tonnes="385000")
    assert "Check the weight and its unit" in refused.text
    assert "from_m=250" in post("record/", **row, from_m="K0+000", to_m="250").url
    first = works.project.paving_records.get()
    post(f"record/{first.pk}/", **row, from_m="0", to_m="0+240")
    assert works.lengths(3)[0] == 240
    assert "already been corrected" in post(f"record/{first.pk}/", **row, from_m="0", to_m="9").text
    post(f"record/{works.project.paving_records.current().get().pk}/", reason="Wrong day")
    assert works.lengths(3)[0] == 0
    assert [each["state"] for each in works.get("paving/")["results"]] == ["withdrawn", "corrected"]


def test_a_plan_is_typed_and_a_revision_freezes_the_baseline(works, post):
    row = {"layer": works.base.pk, "lanes": [works.left.pk, works.right.pk], "from_m": "0"}
    dates = {"start_on": "2025-03-03", "finish_on": "2025-03-15"}
    post("plan/", **row, **dates, to_m="500")
    assert (
        "already planned from 0+000.0 to 0+100.0" in post("plan/", **row, **dates, to_m="100").text
    )
    post("plan/", weekdays=range(6), holidays="2025-03-10 to 2025-03-11", weighting="area")
    assert works.figures(8)["schedule"]["planned_pct"] == pytest.approx(60)
    old = works.get("plan/items/")["results"][0]["id"]
    post("plan/", effective_on="2025-03-05")
    assert (
        works.api.delete(works.url(f"plan/items/{old}/")).json()["error"]["code"] == "plan_revised"
    )
    post(f"plan/{works.get('plan/items/')['results'][0]['id']}/", remove="")
    assert works.get("plan/items/")["count"] == 1


def test_a_stack_is_copied_and_given_a_bridge(works, post):
    site = create_site(works.project, "Ramp", Stationing(300.0))
    post(f"layers/{site.pk}/", start=works.site.pk)
    lowest = [layer.pk for layer in site.layers.all()[:2]]
    post(f"layers/{site.pk}/sections/new/", from_m="100", to_m="140", layers=lowest, is_gap="on")
    post(
        f"layers/{site.pk}/new/",
        name="Capping",
        thickness_mm=300,
        density_t_m3=2,
        extra_width_m=0,
        order=1,
    )
    designs = [
        (it["name"], it["design"]["length_m"]) for it in works.figures(3, site=site.pk)["layers"]
    ]
    assert designs == [
        ("Surface course", 600),
        ("Binder course", 520),
        ("Base", 520),
        ("Capping", 600),
    ]


def test_the_api_takes_stations_and_only_the_projects_own_ids(works, agency):
    other = Works(agency.projects.create(name="Other"), works.user)
    ramp = Works(works.project, works.user, "Ramp")
    row = {"date": "2025-03-03", "layer": works.base.pk, "lane": works.right.pk, "from_m": 0}
    row["to_station"] = "0+250"
    for wrong in (
        *({"layer": other.base.pk}, {"lane": ramp.right.pk}, {"lane": 10**30}, {"to_m": 9}),
        *({"date": "2099-01-01"}, {"tonnes": "nan"}, {"width_m": -1}, {"to_station": "0"}),
    ):
        assert works.api.post(works.url("paving/"), row | wrong, format="json").status_code == 400
    made = works.api.post(works.url("paving/"), row, format="json").json()
    changed = works.api.put(
        works.url(f"paving/{made['id']}/"), row | {"from_m": 300}, format="json"
    ).json()
    assert (changed["corrects"], changed["from_station"], changed["to_m"]) == (
        made["id"],
        "0+300.000",
        250,
    )
    gap = {"layer": works.base.pk, "from_m": 250, "to_m": 260, "is_gap": True}
    works.api.post(works.url(f"sites/{works.site.pk}/layer-sections/"), gap, format="json")
    assert works.lengths(3)[0] == 40


def test_no_page_asks_more_of_the_database_for_more_rows(works):
    client, counts = signed_in(works.user), []
    for start_m in (0, 100, 200):
        works.pave(3, works.base, start_m, start_m + 110, tonnes=160)
        works.plan(works.base, start_m, start_m + 100, 3, 7)
        works.differ(works.binder, start_m, start_m + 5, thickness_mm=70)
        works.survey(march(4), (0, 50, works.binder), (50, 99, works.base), steps=[(50, 20)])
        with CaptureQueriesContext(connection) as queries:
            for page in PAGES:
                assert (
                    client.get(f"/projects/{works.project.pk}/progress/{page}").status_code == 200
                )
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_an_empty_project_is_told_what_to_do(project, manager):
    for page in PAGES:
        assert (
            "Add a site" in signed_in(manager).get(f"/projects/{project.pk}/progress/{page}").text
        )
