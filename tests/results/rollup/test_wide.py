"""The short cuts for large projects give what the long way does."""

import numpy as np
import pytest

from roadqa.results.editing import move_tests
from roadqa.results.queries import table
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup import wide
from roadqa.results.tiles import features
from tests.fixtures.measurements import record, sections, spot, tile_at
from tests.fixtures.roads import north_of_start, straight_site


@pytest.fixture
def runs(project):
    dice = np.random.default_rng(0)
    for number, name in enumerate(("B2", "A1", "C3")):
        straight_site(project, name, 12_000)
        said = {"site": name, "name": name, "date": f"2026-05-0{1 + number % 2}"}
        findings = [
            sections(dice.integers(1, 60, 220), 100 * number, 50, lane=lane, **said)
            for lane in ("L1", "R1")
        ]
        record(project, *findings, spot(30, station_m=500, **said), spot(61))


def test_cells_in_memory_follow_changes(read, project, runs, technician, monkeypatch):
    def counts():
        tile = read.tile(tile_at(6, *north_of_start(0)), quantity="mpd_mm")
        return sorted((it["site"], it["side"], it["from_m"], it["count"]) for it in tile["lines"])

    assert sum(it[-1] for it in counts()) == 1320
    record(project, sections([1] * 230, site="A1", lane="R1"))
    move_tests(
        project, project.tests.filter(name="C3", shape="sections")[:1], technician, lane=None
    )
    kept = counts()
    assert sum(it[-1] for it in kept) == 1550
    monkeypatch.setattr(wide, "BANDS", ())
    assert counts() == kept


@pytest.mark.parametrize("most_lines", [20, 50, 100])
def test_looking_ahead_draws_the_same_lines(read, runs, monkeypatch, most_lines):
    def lines():
        found = read.tile(tile_at(9, *north_of_start(5000)))["lines"]
        return sorted((it["site"], it["side"], it["from_m"], it["count"]) for it in found)

    monkeypatch.setattr(features, "MOST_LINES", most_lines)
    quick = lines()
    monkeypatch.setattr(features, "_least_level", lambda lengths, finest, read_at: finest)
    assert lines() == quick != []


def test_a_table_narrowed_by_totals_has_the_same_rows(project, runs, monkeypatch):
    def pages():
        return [
            table.page_of(Selection(project), sign + name, skipped, 4)
            for name in ("id", "value", "station", "date", "site_name")
            for sign, skipped in (("", 0), ("-", 0), ("-", 440), ("", 1324))
        ]

    sorted_whole = pages()
    monkeypatch.setattr(table, "MOST_SORTED", 0)
    assert pages() == sorted_whole
