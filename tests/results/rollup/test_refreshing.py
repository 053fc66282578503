import random
from collections import defaultdict
from datetime import date

import pytest
from django.core.management import call_command

from roadqa.results.editing import edit_tests, move_tests, reinstate_tests, retract_tests
from roadqa.results.findings import Value
from roadqa.results.models import Block, Summary
from roadqa.results.queries.reading import cells_at, measurements_of
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup import pyramid, refreshing
from roadqa.results.rollup.cells import IDENTITY, LAYER
from roadqa.results.rollup.summaries import revision_of, stored_summaries
from tests.fixtures.measurements import finding, record, sections, spot
from tests.fixtures.roads import north_of_start, straight_site

KEYS = (*LAYER, *IDENTITY)
COLUMNS = ("id", *KEYS, "from_m", "to_m", "lon", "lat", "value")


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    """So that a few hundred values cross every boundary that a million would."""
    monkeypatch.setattr(refreshing, "BUNDLE_TESTS", 4)
    monkeypatch.setattr(refreshing, "LARGE_TEST", 30)
    monkeypatch.setattr(refreshing, "SLAB_ROWS", 90)
    monkeypatch.setattr(pyramid, "BLOCK_CELLS", 8)


def any_finding(dice, key):
    said = {
        "key": key,
        "site": dice.choice(["A1", "A2", "B9"]),
        "lane": dice.choice(["L1", "R1", ""]),
        "wheel_path": dice.choice(["left", "right", ""]),
        "mix": dice.choice(["SMA", ""]),
        "date": dice.choice(["2026-05-14", None]),
    }
    values = [dice.uniform(0, 2) for _ in range(dice.choice([1, 12, 150]))]
    lon, lat = north_of_start(dice.uniform(0, 2000), 300)
    run = [Value("mtd_mm", it, 0.1, n * 2.0, n * 2.0 + 2) for n, it in enumerate(values)]
    return dice.choice(
        [
            sections(values, dice.uniform(0, 1900), dice.choice([0, 0.1, 3, 50]), **said),
            finding("run", run, station_m=dice.uniform(0, 2000), direction="decreasing", **said),
            spot(values[0], station_m=dice.uniform(0, 2000), **said),
            spot(values[0], key=key, longitude=lon, latitude=lat),
            spot(values[0], key=key),
        ]
    )


def act(dice, project, user):
    findings = [any_finding(dice, key) for key in dice.sample("abcdef", dice.randint(1, 4))]
    tests = [test for test in project.tests.order_by("pk") if dice.random() < 0.3]
    site, earlier = dice.choice(project.sites.all()), project.submissions.order_by("pk")
    place = {"source": "chainage", "site": site, "station_m": dice.uniform(0, 2000)}
    edits = [{"tested_on": None}, {"name": "Renamed"}, {"mix": None}]
    dice.choice(
        [
            lambda: record(project, *findings, method=dice.choice(["readings", "profile"])),
            lambda: record(project, *findings, again=dice.choice(earlier or [None])),
            lambda: move_tests(project, tests, user, **place),
            lambda: edit_tests(project, tests, user, **dice.choice(edits)),
            lambda: retract_tests(project, tests, user, "Wet surface"),
            lambda: reinstate_tests(project, tests, user),
        ]
    )()


def totals(rows):
    """From rows of the keys, then count, mean, weight, min, max, from and to."""
    groups = defaultdict(list)
    for row in rows:
        groups[(*row[: len(KEYS)], row[-1] is None)].append(row[len(KEYS) :])
    found = {}
    for key, parts in groups.items():
        counts, means, weights, least, most, starts, ends = zip(*parts, strict=True)
        total = sum(mean * weight for mean, weight in zip(means, weights, strict=True))
        extent = () if key[-1] else (min(starts), max(ends))
        found[key] = (sum(counts), total, min(least), max(most), *extent)
    return found


def assert_rollup_is_the_table(project):
    table, everything = project.measurements.current(), Selection(project)
    exact = [row for frame in measurements_of(everything) for row in frame[COLUMNS].rows()]
    assert sorted(exact) == sorted(table.values_list(*COLUMNS))
    assert stored_summaries(project)["count"].sum() == len(exact)
    expected = totals(
        (*keys, 1, value, (end or 0) - (start or 0) or 1, value, value, start, end)
        for *keys, value, start, end in table.values_list(*KEYS, "value", "from_m", "to_m")
    )
    for level in (-6, 0, 3, 6, 9, 18):
        cells = cells_at(everything, level)
        found = totals(
            cells[*KEYS, "count", "value", "weight", "min", "max", "from_m", "to_m"].rows()
        )
        assert found == {key: pytest.approx(numbers) for key, numbers in expected.items()}


@pytest.mark.parametrize("seed", range(3))
def test_the_rollup_equals_the_table_after_any_writes(project, site, technician, seed):
    straight_site(project, "A2")
    dice = random.Random(seed)
    record(project, *(any_finding(dice, key) for key in "abcdef"))
    for _ in range(12):
        act(dice, project, technician)
        assert_rollup_is_the_table(project)


def test_coarse_levels_hold_few_cells_and_sparse_data_is_stored_once(project, site):
    record(project, sections([1.0] * 64, step_m=1), spot(1.0, "bpn20", station_m=5))
    assert len(cells_at(Selection(project, ("mpd_mm",)), 4)) == 64 / 16
    assert Block.objects.filter(quantity="bpn20").count() == 1


def test_a_change_leaves_a_large_neighbour_and_other_projects_alone(project, site, agency):
    other = agency.projects.create(name="Bypass")
    record(project, sections([1.0] * 40))
    record(other, spot(2.0))
    before, revision = set(Block.objects.values_list("pk")), revision_of(project)
    record(project, spot(1.0))
    assert before < set(Block.objects.values_list("pk"))
    assert revision_of(project) != revision


def test_an_edit_reaches_the_measurements_only_if_they_carry_it(project, site, technician):
    record(project, sections([1.0] * 40))
    revision, mix = revision_of(project), project.mixes.create(name="SMA")
    edit_tests(project, project.tests.all(), technician, name="Renamed")
    assert revision_of(project) == revision
    edit_tests(project, project.tests.all(), technician, mix=mix, tested_on=date(2026, 5, 14))
    assert set(project.measurements.values_list("mix", "tested_on")) == {
        (mix.pk, date(2026, 5, 14))
    }
    assert_rollup_is_the_table(project)


def test_the_rollup_can_be_rebuilt_from_the_table(project, site):
    record(project, sections([1.0] * 40), spot(2.0))
    Summary.objects.filter(owner__lt=0).delete()
    Block.objects.filter(owner__gt=0).delete()
    call_command("rebuild_rollup")
    assert_rollup_is_the_table(project)
