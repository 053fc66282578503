import datetime as dt

import pytest
from django.core.exceptions import ValidationError

from roadqa.acceptance.lots import standing
from roadqa.acceptance.lots.cutting import change_lot, delete_lots
from roadqa.acceptance.lots.deciding import decide
from roadqa.acceptance.lots.draws import draw_locations
from roadqa.acceptance.lots.standing import lots_of, troubled_lots
from roadqa.acceptance.lots.verdicts import frozen_verdict
from roadqa.acceptance.models import Decision
from roadqa.projects.access import Access
from roadqa.projects.models import Layer
from roadqa.results.editing import reinstate_tests, retract_tests
from roadqa.surveys import paving, stacks
from roadqa.workspace.roads.sites import edit_site
from tests.acceptance.lots import failing_lot, make_lot, patches, set_limit, verdict_of
from tests.fixtures.roads import lane_named
from workers.refusals import Refusal


@pytest.fixture
def access(project, manager):
    return Access(manager, project)


@pytest.fixture
def passed(access, site, manager):
    set_limit(site.project, manager)
    lot, tests = make_lot(site, manager), patches(site, 1.2, 1.1, 1.3)
    decide(access, lot)
    return lot, tests


def test_a_decision_keeps_its_reasons_and_measurements(access, project, site, manager):
    lot, _ = failing_lot(site, manager)
    assert list(troubled_lots([project])) == [lot]
    fresh = verdict_of(lot)
    frozen = frozen_verdict(Decision.objects.get(pk=decide(access, lot).pk))
    assert frozen.sentence == "Texture depth: 0.60 mm at 0+020 should be at least 0.80 mm."
    assert frozen.limits == fresh.limits
    assert set(frozen.limits[0].measurement_ids) == {each.pk for each in project.measurements.all()}


def test_retracted_data_flags_a_decided_lot_and_does_not_change_it(passed, project, manager):
    _, tests = passed
    assert not troubled_lots([project])
    retract_tests(project, tests[:1], manager, "Wet sand")
    (lot,) = troubled_lots([project])
    assert (lot.standing, lot.outcome) == ("pass", "not_enough")
    assert "1 test no longer counts" in lot.flag
    reinstate_tests(project, tests[:1], manager)
    assert not troubled_lots([project])


def test_late_data_flags_it_once_and_at_once(
    passed, access, project, site, monkeypatch, django_capture_on_commit_callbacks
):
    told = []
    monkeypatch.setattr(standing, "_ON_FLAG", [told.append])
    with django_capture_on_commit_callbacks(execute=True):
        patches(site, 0.5, start_m=70)
        patches(site, 1.5, start_m=80)
    assert told == [passed[0]]
    assert told[0].flag.endswith("2 more tests now count. The verdict would now be “Fail”.")
    decide(access, passed[0])
    assert [each.outcome for each in passed[0].decisions.all()] == ["fail", "pass"]
    assert lots_of([project]).get().flag == ""


def test_new_limits_leave_a_decision_on_its_own_version(passed, project, manager):
    set_limit(project, manager, number=1, least=1.25, mean_least=None)
    lot = lots_of([project]).get()
    assert (lot.standing, lot.outcome, lot.flag) == ("pass", "fail", "")
    assert frozen_verdict(lot.decision).limits[0].limit.least == 0.8


def test_what_may_not_be_decided_or_changed(passed, access, site, manager):
    lot, _ = passed
    refused = {
        "already_decided": lambda: decide(access, lot),
        "verdict_changed": lambda: decide(access, lot, seen="another"),
        "not_enough_tests": lambda: decide(access, make_lot(site, manager, 100, 200)),
    }
    for code, act in refused.items():
        with pytest.raises(Refusal) as caught:
            act()
        assert caught.value.code == code
    for act in (lambda: change_lot(access, lot, to_m=50.0), lambda: delete_lots(access, [lot])):
        with pytest.raises(Refusal, match="is decided"):
            act()
    with pytest.raises(TypeError):
        Decision.objects.get().save()


def test_relaying_flags_a_decided_lot_at_once(
    passed, project, site, manager, django_capture_on_commit_callbacks
):
    layer = stacks.save_layer(site, Layer(), name="Surface", thickness_mm=40, density_t_m3=2.4)
    rows = paving.drafts_of(layer, [lane_named(site, "R1")], 0, 100, date=dt.date(2025, 7, 1))
    with django_capture_on_commit_callbacks(execute=True):
        paving.add_records(project, manager, rows)
    assert "3 tests no longer count" in project.lots.get().flag


def test_a_change_that_nobody_looks_at_is_flagged_by_the_chore(passed, access, project):
    change_lot(access, passed[0], laid_on=dt.date(2025, 7, 1))
    standing.flag_the_rest()
    assert "3 tests no longer count" in project.lots.get().flag


def test_restationing_keeps_the_stations_of_a_decision_and_a_draw(
    passed, access, project, site, manager
):
    draw = draw_locations(access, passed[0], 1, seed=1)
    drawn_m = draw.locations[0]["distance_m"]
    edit_site(site, manager, start_station_m=-50.0)
    lot = lots_of([project]).get()
    values = frozen_verdict(lot.decision).limits[0].values
    assert [lot.span_text(it.from_m, it.to_m) for it in values] == ["0+010", "0+020", "0+030"]
    assert lot.draws.get().locations[0]["distance_m"] == pytest.approx(drawn_m + 50)
    assert lot.flag == ""


@pytest.mark.parametrize(("first", "second"), [("", "Surface"), ("Surface", "")])
def test_a_lot_with_no_layer_overlaps_one_of_any_layer(site, manager, first, second):
    make_lot(site, manager, layer=first)
    with pytest.raises(ValidationError, match="give both a layer"):
        make_lot(site, manager, 50, 150, layer=second)
    assert make_lot(site, manager, 100, 200, layer=second).pk


def test_a_lot_says_what_its_left_out_tests_lack(site, manager):
    set_limit(site.project, manager)
    patches(site, 1.2, 1.1)
    assert verdict_of(make_lot(site, manager, layer="Surface")).sentence == (
        "Texture depth: 0 of 3 tests required. "
        "2 tests left out for want of a layer or a paving record."
    )
