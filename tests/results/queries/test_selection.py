import csv
import io
import json

import pytest

from roadqa.results.rollup.refreshing import LARGE_TEST
from tests.fixtures.measurements import Reader, record, sections, spot
from tests.fixtures.roads import lane_named, straight_site
from workers.contract import Basis

PATHS = [
    *("layers/", "tiles/0/0/0.mvt", "strip/"),
    *("measurements/", "measurements.csv", "measurements.geojson"),
]


@pytest.fixture
def ids(project, site):
    said = {"lane": "R1", "wheel_path": "left", "mix": "SMA", "date": "2026-05-14"}
    record(project, sections([1, 2], 100, **said))
    record(project, sections([4], 110, lane="L1", date="2026-05-15"), method="profile")
    record(project, spot(8, "mtd_mm", station_m=110), basis=Basis.INDICATIVE)
    lane, test = lane_named(site, "L1"), project.tests.get(method="profile")
    return {"lane": lane.pk, "mix": project.mixes.get().pk, "test": test.pk}


def sums_everywhere(read, site, query):
    """Values are powers of two, so a sum says which of them were found."""
    drawn = read.tile((0, 0, 0), **query)
    series = read.json("strip/", site=site.pk, **query)["series"]
    text = read.get("measurements.csv", **query).getvalue().decode("utf-8-sig")
    features = json.loads(read.get("measurements.geojson", **query).getvalue())["features"]
    return {
        sum(each["value"] * each["count"] for each in drawn["dots"] + drawn["points"]),
        sum(sum(each["mean"]) for each in series),
        sum(row["value"] for row in read.rows(**query)),
        sum(float(row["value"]) for row in csv.DictReader(io.StringIO(text))),
        sum(feature["properties"]["value"] for feature in features),
    }


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, [1, 2, 4, 8]),
        ({"quantity": "", "lane": "", "date_to": "", "to_m": ""}, [1, 2, 4, 8]),
        ({"quantity": "mtd_mm"}, [8]),
        ({"quantity": "bpn20"}, []),
        ({"quantity": "mtd_mm,mpd_mm", "method": ["profile", "scan"]}, [4]),
        ({"basis": "measured"}, [1, 2, 4]),
        ({"lane": "its id"}, [4]),
        ({"mix": "its id"}, [1, 2]),
        ({"test": "its id"}, [4]),
        ({"wheel_path": "left"}, [1, 2]),
        ({"date_from": "2026-05-15"}, [4]),
        ({"date_to": "2026-05-14"}, [1, 2]),
        ({"from_m": 110}, [2, 4, 8]),
        ({"to_m": 110}, [1, 8]),
        ({"bbox": "9,49,9.99999,51"}, [4]),
    ],
)
def test_every_endpoint_filters_alike(read, site, ids, query, expected):
    query = {name: ids[name] if it == "its id" else it for name, it in query.items()}
    assert sums_everywhere(read, site, query) == {sum(expected)}
    layers = read.json("layers/", **query)["quantities"]
    assert sum(layer["count"] for layer in layers) == len(expected)


def test_tests_with_blocks_of_their_own_are_filtered_like_small_ones(read, project, site):
    for value, lane, date in ((1, "R1", "2026-05-14"), (2, "L1", "2026-05-15")):
        record(project, sections([value] * LARGE_TEST * 2, step_m=0.25, lane=lane, date=date))
    record(project, sections([4], lane="L1", date="2026-05-14"))
    left = lane_named(site, "L1").pk
    for query, values in (
        ({"site": site.pk}, {1, 2, 4}),
        ({"lane": left}, {2, 4}),
        ({"date_to": "2026-05-14"}, {1, 4}),
        ({"lane": left, "date_from": "2026-05-15"}, {2}),
    ):
        found = read.layer("mpd_mm", **query)
        assert (found["min"], found["max"]) == (min(values), max(values))
        assert found["count"] == sum(1 if it == 4 else LARGE_TEST * 2 for it in values)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"quantity": "mpd"}, "“mpd” is not known. Choose from"),
        ({"quantity": "a\0b"}, "Null characters"),
        ({"method": "laser"}, "“laser” is not known"),
        ({"basis": "guessed"}, "not a valid choice"),
        ({"lane": "L1"}, "A valid integer"),
        ({"test": 10**30}, "less than or equal"),
        ({"mix": 77}, "no mix 77"),
        ({"date_from": "14/05/2026"}, "YYYY-MM-DD"),
        ({"date_from": "2026-05-14", "date_to": "2026-05-13"}, "before date_from"),
        ({"from_m": "nan"}, "A valid number"),
        ({"from_m": 5, "to_m": 1}, "less than from_m"),
        ({"bbox": "1,2,3"}, "at least 4"),
        ({"bbox": "3,2,1,4"}, "in that order"),
    ],
)
def test_a_bad_value_is_named(read, site, query, words):
    for path in PATHS:
        response = read.get(path, site=site.pk, **query)
        assert response.status_code == 400
        assert words in response.json()["error"]["message"]


def test_other_projects_are_out_of_reach(project, site, agency, read, stranger):
    other = agency.projects.create(name="Bypass")
    its_site = straight_site(other)
    record(other, sections([1.0]))
    assert sums_everywhere(read, site, {}) == {0}
    for path in PATHS:
        assert read.get(path, site=its_site.pk).status_code == 400
        assert Reader(project, stranger).get(path, site=site.pk).status_code == 404


@pytest.mark.parametrize("accept", ["text/csv", "application/geo+json", "text/html", "image/png"])
def test_any_accept_header_works(read, site, ids, accept):
    for path in PATHS:
        assert read.get(path, {"Accept": accept}, site=site.pk).status_code == 200
