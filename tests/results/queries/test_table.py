import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.projects.sites import create_site
from roadqa.results.findings import Value
from roadqa.results.queries import blocks
from roadqa.results.queries.naming import COLUMNS
from tests.fixtures.measurements import finding, record, sections, spot
from tests.fixtures.roads import straight_site
from workers.geometry.stations import Equation, Stationing


@pytest.fixture
def mixed(project, site):
    straight_site(project, "a0")
    dice = random.Random(0)
    for method in ("profile", "readings"):
        findings = [
            finding(
                "point",
                [Value(dice.choice(["mtd_mm", "bpn20"]), dice.random(), dice.choice([None, n]))],
                name=dice.choice(["core", "Patch", "Bend"]),
                site=dice.choice(["A1", "a0", ""]),
                station_m=dice.uniform(0, 2000),
                lane=dice.choice(["L1", "R1", ""]),
                wheel_path=dice.choice(["left", "right"]),
                mix=dice.choice(["SMA", "ac", ""]),
                date=dice.choice(["2026-05-14", "2025-11-02", None]),
            )
            for n in range(8)
        ]
        record(project, *findings, method=method, notes={"mtd_mm": f"By {method}"})


def place_in_order(row, column):
    if "station" in column:
        return row["from_m"] and (row["site"], row["from_m"])
    name = row.get(f"{column.removesuffix('_name')}_name")
    return name.casefold() if name else row[column]


def test_pages_sort_by_every_column_with_blanks_last(read, mixed, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCKS_AT_ONCE", 1)
    everything = read.rows()
    for number, column in enumerate(COLUMNS):
        sign = "-" * (number % 2)
        rows = [r for n in (1, 2) for r in read.rows(ordering=sign + column, page_size=9, page=n)]
        assert sorted(rows, key=lambda row: row["id"]) == everything
        places = [place_in_order(row, column) for row in rows]
        known = sorted((place for place in places if place is not None), reverse=bool(sign))
        assert places == known + [None] * (len(rows) - len(known)), column


def test_pages_link_to_each_other(read, mixed):
    first, last, past = (read.json("measurements/", page_size=8, page=n) for n in (1, 2, 3))
    assert (first["count"], first["previous"], last["next"]) == (16, None, None)
    assert read.client.get(first["next"]).json() == last
    assert (past["count"], past["results"]) == (16, [])
    assert read.get("measurements/", ordering="password").status_code == 400


def test_stations_are_those_on_each_side_of_an_equation(project, read):
    create_site(project, "A1", Stationing(1000, 2000, (Equation(500, 7000),)))
    record(project, sections([1.0], 2490), sections([1.0], 7000))
    assert [(r["from_station"], r["to_station"], r["from_m"]) for r in read.rows()] == [
        ("2+490.0", "2+500.0", 490),
        ("7+000.0", "7+010.0", 500),
    ]


def test_queries_do_not_grow_with_the_rows(project, site, read):
    counts = []
    for _ in range(3):
        record(project, *(spot(1.0, station_m=n, lane="R1", mix="SMA") for n in range(10)))
        with CaptureQueriesContext(connection) as queries:
            read.rows()
        counts.append(len(queries))
    assert counts[1] == counts[2]
