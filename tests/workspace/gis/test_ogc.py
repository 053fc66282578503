import base64
import json

import pytest
import shapely
from django.test import Client

from roadqa.accounts.tokens import issue_token
from roadqa.results.measurements import announce, set_state
from tests.fixtures.people import signed_in
from tests.fixtures.roads import GEOD, north_of_start

LINES, POINTS = "measurement_lines", "measurement_points"
MERCATOR = "http://www.opengis.net/def/crs/EPSG/0/3857"


def items(read, name, **query):
    """Every page's features."""
    page, features = read.json(f"ogc/collections/{name}/items", **query), []
    while True:
        assert page["numberReturned"] == len(page["features"]) <= query.get("limit", 1000)
        features += page["features"]
        after = [link["href"] for link in page["links"] if link["rel"] == "next"]
        if not after:
            assert page.get("numberMatched", len(features)) == len(features)
            return features
        page = read.client.get(after[0]).json()


def said(read, collection, name="value", **query):
    return [it["properties"][name] for it in items(read, collection, **query)]


def box(from_m, to_m):
    (west, south), (east, north) = north_of_start(from_m, -9), north_of_start(to_m, 9)
    return f"{west},{south},{east},{north}"


def test_the_pages_hold_the_exported_features_once_each(read, surveyed):
    exported = json.loads(read.get("measurements.geojson").getvalue())["features"]
    served = [items(read, it, limit=3) for it in (LINES, POINTS, "measurements_unplaced")]
    assert list(map(len, served)) == [10, 2, 1]
    assert [it for each in served for it in each] == exported


def test_filters(read, surveyed):
    # No length has its middle in the first box.
    assert said(read, LINES, bbox=box(190, 210), limit=3) == [2, 3, 7, 8]
    assert said(read, LINES, bbox=box(600, 700)) == []
    assert said(read, LINES, bbox="170,40,10.1,60", datetime="2026-06-01/..") == [6, 7, 8, 9, 10]
    assert said(read, POINTS, bbox=box(1200, 1300)) == [0.9]
    spot = items(read, POINTS)[1]["properties"]
    assert said(read, POINTS, bbox="{lon},{lat},0,{lon},{lat},9".format(**spot)) == [0.8]
    # By the standard, a feature with no date is of any time.
    assert said(read, POINTS, datetime="2026-05-20T23:00:00+02:00") == [0.9, 0.8]
    assert said(read, POINTS, datetime="../2026-05-19") == [0.8]
    assert said(read, LINES, quantity="mtd_mm") == []
    assert said(read, POINTS, test=spot["test"], basis="measured") == [0.8]
    assert said(read, "tests", "name", bbox=box(1200, 1600), limit=1) == ["Patch", "Undated"]
    assert said(read, "tests", "name", lane_name="R1", shape="point") == ["Patch"]


def test_one_item_is_found_only_while_it_is_current(read, project, surveyed):
    first = items(read, LINES)[0]
    address = f"ogc/collections/{LINES}/items/{first['id']}"
    response = read.get(address)
    assert response["Content-Type"] == "application/geo+json"
    assert first.items() < response.json().items()
    assert read.get(address.replace(LINES, POINTS)).status_code == 404
    tests = list(project.tests.filter(pk=first["properties"]["test"]))
    set_state(tests, "retracted")
    announce(project.pk, tests)
    assert read.get(address).status_code == 404
    assert said(read, LINES) == [6, 7, 8, 9, 10]


def test_sites_lots_and_layers(read, built):
    def area_m2(feature):
        return GEOD.geometry_area_perimeter(shapely.geometry.shape(feature["geometry"]))[0]

    [site], [lot] = items(read, "sites"), items(read, "lots", verdict="fail")
    assert site["geometry"]["coordinates"][-1] == pytest.approx(north_of_start(2000), abs=1e-7)
    assert (area_m2(lot), lot["properties"]["to_station"]) == (pytest.approx(350, 1e-3), "0+100.0")
    layers = items(read, "as_built_layers", limit=1)
    assert list(map(area_m2, layers)) == pytest.approx([1050, 700], 1e-3)
    assert said(read, "as_built_layers", "layer", bbox=box(250, 260)) == ["Base"]
    assert said(read, "as_built_layers", "layer", datetime="2025-03-02") == ["Surface"]
    assert items(read, "lots", verdict="pass") == []


def test_every_link_leads_to_its_media_type_and_extents_hold_their_features(read, surveyed):
    collections = read.json("ogc/collections")["collections"]
    for document in (read.json("ogc/"), *collections):
        for link in document["links"]:
            assert read.client.get(link["href"])["Content-Type"] == link["type"]
    extent = next(it["extent"] for it in collections if it["id"] == LINES)
    assert extent["temporal"]["interval"] == [["2026-05-14T00:00:00Z", "2026-06-14T23:59:59Z"]]
    bounds = shapely.box(*extent["spatial"]["bbox"][0])
    assert all(bounds.covers(shapely.geometry.shape(it["geometry"])) for it in items(read, LINES))


def test_another_coordinate_system(read, surveyed):
    response = read.get("ogc/collections/sites/items", crs=MERCATOR)
    assert response["Content-Crs"] == f"<{MERCATOR}>"
    # 10° E, 50° N on a sphere of 6,378,137 m.
    start = response.json()["features"][0]["geometry"]["coordinates"][0]
    assert start == pytest.approx([1113194.908, 6446275.841], abs=0.01)
    window = {"bbox": "1113100,6446200,1113300,6446300", "bbox-crs": MERCATOR, "crs": MERCATOR}
    found = items(read, LINES, **window)
    assert [it["properties"]["value"] for it in found] == [1, 6]
    assert found[0]["geometry"]["coordinates"][0] == pytest.approx(start, abs=3)


def test_a_wrong_parameter_is_named(read, site):
    for collection, query in [
        *((LINES, it) for it in ("limit=0", "after=x", "colour=red", "f=html", "crs=EPSG:1")),
        *((LINES, f"bbox={it}") for it in ("1,2,3", "1,2,3,4,5", "0,9,1,8", "0,0,1,nan")),
        *((LINES, f"datetime={it}") for it in ("May", "2026-02-02/2026-01-01")),
        *((LINES, it) for it in ("quantity=lot_verdict", "site=999999")),
        *(("tests", it) for it in ("site=x", "name=%00", f"lane={10**30}")),
    ]:
        response = read.client.get(f"{read.base}ogc/collections/{collection}/items?{query}")
        assert response.status_code == 400, query
        assert response.json()["description"].startswith(query.partition("=")[0])
    for path in ("roads", f"{LINES}/items/{10**30}", "lots/items/1"):
        assert read.get(f"ogc/collections/{path}").status_code == 404
    assert (
        read.json(f"ogc/collections/{LINES}/items", limit=10**9, after="9" * 18)["features"] == []
    )


def test_a_token_works_as_a_password_and_a_password_does_not(project, viewer, stranger):
    def ask(secret):
        pair = base64.b64encode(f"{viewer.email}:{secret}".encode()).decode()
        return Client().get(address, headers={"Authorization": f"Basic {pair}"})

    address = f"/api/v1/projects/{project.pk}/ogc/"
    viewer.set_password("a long password")
    viewer.save()
    secrets = issue_token(viewer, "QGIS"), issue_token(stranger, "QGIS"), "a long password"
    assert [ask(it).status_code for it in secrets] == [200, 404, 401]
    assert Client().get(address)["WWW-Authenticate"].startswith("Basic ")
    assert address in signed_in(viewer).get(f"/projects/{project.pk}/gis/").text
