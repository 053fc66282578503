import random
import uuid

import pytest

from roadqa.results.editing import move_tests, retract_tests
from roadqa.results.queries import endpoints
from roadqa.results.rollup import redraws
from roadqa.results.rollup.refreshing import rebuild
from roadqa.web import shared_answers
from tests.fixtures.measurements import record, sections, spot, tile_at
from tests.fixtures.roads import north_of_start, straight_site


@pytest.fixture
def site(project):
    return straight_site(project, length_m=5000)


@pytest.fixture
def drawn(monkeypatch):
    """Grows by one for each tile or strip that is worked out."""
    calls = []
    for name in ("draw_tile", "strip_json"):
        draw = getattr(endpoints, name)
        monkeypatch.setattr(endpoints, name, lambda *given, it=draw: calls.append(1) or it(*given))
    return calls


def values_at(read, distance_m, **query):
    tile = read.tile(tile_at(17, *north_of_start(distance_m)), quantity="mpd_mm", **query)
    return sorted(each["value"] for each in tile["points"])


def test_a_tile_is_drawn_again_only_once_a_change_reaches_it(project, site, read, drawn):
    record(project, spot(0.8, station_m=100))
    assert (values_at(read, 100), values_at(read, 100, v="any"), len(drawn)) == ([0.8], [0.8], 1)
    record(project, spot(0.9, station_m=3000))
    record(project, spot(55, "bpn", station_m=100))
    assert (values_at(read, 100), len(drawn)) == ([0.8], 1)
    record(project, spot(1.0, station_m=100), method="scan")
    assert (values_at(read, 100, v="any"), len(drawn)) == ([0.8, 1.0], 2)


def test_a_strip_is_drawn_again_only_once_a_change_reaches_it(project, site, read, drawn):
    def means():
        return read.json("strip/", site=site.pk, from_m=0, to_m=1000)["series"][0]["mean"]

    record(project, spot(0.8, station_m=15))
    assert means() == [0.8]
    record(project, spot(0.9, station_m=1001))
    assert (means(), len(drawn)) == ([0.8], 1)
    record(project, spot(1.0, station_m=1000))
    assert (means(), len(drawn)) == ([0.8, 1.0], 2)


def test_a_change_names_its_quantities_and_its_place(project, site, read):
    record(project, sections([1.0] * 3, 200), spot(55, "bpn", station_m=400))
    record(project, spot(1.0, "mtd_mm"))
    placed, unplaced = read.json("layers/")["changes"]
    assert placed["quantities"] == ["bpn", "mpd_mm"]
    assert (placed["site"], placed["from_m"], placed["to_m"]) == (site.pk, 200, 400)
    _, south, _, north = placed["box"]
    assert north_of_start(150)[1] < south <= north_of_start(200)[1]
    assert north_of_start(400)[1] <= north < north_of_start(450)[1]
    assert (unplaced["quantities"], unplaced["site"], unplaced["box"]) == (["mtd_mm"], None, None)


def test_the_version_changes_with_all_that_no_change_names(project, site, read, monkeypatch):
    def version_after(act):
        act()
        return read.layer("mpd_mm")["version"]

    def add():
        record(project, spot(1.0, station_m=10))

    monkeypatch.setattr(redraws, "MOST_REDRAWS", 2)
    first = version_after(add)
    assert version_after(add) == first
    others = [add, lambda: project.sites.update(revision=uuid.uuid4()), lambda: rebuild(project.pk)]
    assert len({first, *map(version_after, others)}) == 4
    assert len(read.json("layers/")["changes"]) == 1


def test_kept_answers_equal_fresh_ones_through_any_changes(
    project, site, read, technician, monkeypatch
):
    chance = random.Random(3)
    places = [tile_at(zoom, *north_of_start(m)) for zoom, m in ((15, 0), (16, 1500), (16, 3000))]

    def seen():
        strips = [read.json("strip/", site=site.pk, from_m=m, to_m=m + 500) for m in (0, 2800)]
        return strips + [read.tile(tile, quantity="mpd_mm") for tile in places]

    def any_test():
        return [chance.choice(list(project.tests.filter(analysis__state="current")))]

    def station_m():
        return chance.choice([0, 1500, 3000]) + chance.randrange(100)

    acts = [
        lambda: record(project, spot(chance.random(), station_m=station_m())),
        lambda: record(project, sections([1.0] * 250, station_m(), 1.0)),
        lambda: move_tests(project, any_test(), technician, station_m=station_m()),
        lambda: retract_tests(project, any_test(), technician, "Wet"),
    ]
    for act in [*acts[:2], *acts, *acts[2:]]:
        act()
        kept = seen()
        with monkeypatch.context() as patch:
            patch.setattr(shared_answers, "_shared", shared_answers.SharedAnswers())
            assert seen() == kept
