import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.results.editing import retract_tests
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import sine_profile
from tests.results.records.reading import words

SHEET = """Point,Chainage,Date,Mix,MTD (mm),BPN20
North,0+300,2026-05-14,SMA 11,10.5,
middle,0+200,2026-05-16,AC 16,0.9,55
South,,,AC 16,2.5,
"""


@pytest.fixture
def listed(project, site, send, viewer):
    send("sheet.csv", SHEET)
    send("run.csv", sine_profile(2), details={"station": "0+100"})
    client = signed_in(viewer)

    def names(query):
        page = client.get(f"/projects/{project.pk}/tests/?{query}")
        return [row.test.name for row in page.context["rows"]]

    return names


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", ["run", "South", "middle", "North"]),
        # The run has a start, but no direction.
        ("placed=no", ["run", "South"]),
        ("placed=yes", ["middle", "North"]),
        ("method=profile", ["run"]),
        ("q=ac+SOUTH", ["South"]),
        ("q=%25", []),
        ("since=2026-05-15", ["middle"]),
        ("sort=name", ["middle", "North", "run", "South"]),
        ("sort=-date", ["middle", "North", "run", "South"]),
        ("sort=place", ["run", "middle", "North", "South"]),
        ("sort=-value.mtd_mm", ["North", "South", "run", "middle"]),
        ("sort=value.bpn20", ["middle", "run", "South", "North"]),
        ('sort=value."&page=x', ["run", "South", "middle", "North"]),
        ("point=x", []),
        ("submission=" + "9" * 30, []),
    ],
)
def test_filters_and_orders(listed, query, names):
    assert listed(query) == names


def test_filters_by_file_point_and_state(project, listed, technician):
    north = project.tests.get(name="North")
    retract_tests(project, [north], technician, "Damp")
    assert listed(f"submission={north.submission_id}&retracted=no") == ["South", "middle"]
    assert listed(f"point={north.test_point_id}") == listed("retracted=yes") == ["North"]


def test_a_test_with_no_position_is_offered_a_place(project, listed, technician):
    shown = words(signed_in(technician).get(f"/projects/{project.pk}/tests/"))
    assert "2 tests are missing from the map" in shown
    assert "Place it : South" in shown


def test_an_empty_list_says_what_to_do(project, technician):
    assert "Drop a laser profile" in words(
        signed_in(technician).get(f"/projects/{project.pk}/tests/")
    )


@pytest.mark.parametrize("prefix", ["", "/api/v1"])
def test_queries_do_not_grow_with_rows(project, site, send, viewer, prefix):
    client = api_as(viewer) if prefix else signed_in(viewer)
    counts = []
    for rows in (2, 30):
        lines = "".join(f"P{rows}x{at},0+{100 + at},R1,M{at},1.1\n" for at in range(rows))
        send(f"{rows}.csv", f"Point,Chainage,Lane,Mix,MTD (mm)\n{lines}")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"{prefix}/projects/{project.pk}/tests/").status_code == 200
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_a_project_with_no_road_misses_nothing_from_the_map(project, send, technician):
    send("slabs.csv", "Slab,MTD (mm)\nS1,0.8\nS2,0.9\n")
    shown = words(signed_in(technician).get(f"/projects/{project.pk}/tests/"))
    assert "S2" in shown
    assert "missing from the map" not in shown


def test_a_row_that_was_shown_follows_its_test_and_all_around_it(project, site, listed, viewer):
    def shown(path):
        return words(signed_in(viewer).get(f"/projects/{project.pk}/{path}/"))

    assert "10.50" in shown("tests")
    assert site.name in shown("files")
    project.tests.filter(name="North").update(name="Northern")
    project.mixes.filter(name="SMA 11").update(name="SMA 8")
    project.submissions.filter(name="sheet.csv").update(name="day one.csv")
    assert "Northern" in shown("tests")
    assert "SMA 8" in shown("tests")
    assert "day one.csv" in shown("files")
    project.sites.update(name="Mill Lane")
    assert "Mill Lane ·" in shown("tests")
    assert "Mill Lane" in shown("files")
    project.units, project.needs_approval = "us", True
    project.save()
    # 10.5 mm in inches.
    assert "0.413" in shown("tests")
    assert "Awaiting review" in shown("tests")
