import datetime as dt
import random

import pytest
from django.core.exceptions import ValidationError

from roadqa.acceptance.lots.verifying import verify
from roadqa.projects.models import Layer, Project
from roadqa.results.editing import retract_tests
from roadqa.results.findings import Value
from roadqa.results.models import OwnQuantity
from roadqa.results.review.retests import mark_retest
from roadqa.surveys import paving, stacks
from tests.acceptance.lots import LASER, make_lot, patches, set_limit, verdict_of
from tests.fixtures.measurements import finding, record, sections, spot
from tests.fixtures.roads import lane_named, straight_site
from workers.contract import Basis


@pytest.fixture
def lot(site, manager):
    return make_lot(site, manager)


@pytest.fixture
def limit(project, manager):
    return lambda **fields: set_limit(project, manager, **fields)


def run(site, depths_mm, start_m=0.0, step_m=10.0, **details):
    said = {"site": site.name, "lane": "R1", "wheel_path": "left", "date": "2025-06-10"} | details
    made = record(site.project, sections(depths_mm, start_m, step_m, **said), method="profile")
    return made.tests.get()


def found(lot):
    (only,) = verdict_of(lot).limits
    return only


def reasons(lot):
    return sorted(use.reason for use in found(lot).left_out)


@pytest.mark.parametrize(
    ("depths_mm", "rule", "outcome"),
    [
        ((0.8, 1.1, 1.1), {}, "pass"),
        ((0.795, 1.1, 1.09), {}, "pass"),
        ((0.794, 1.2, 1.2), {}, "fail"),
        ((0.9, 1.0, 1.08), {}, "fail"),
        ((0.9, 0.9), {}, "not_enough"),
        ((0.7,), {}, "fail"),
        ((0.795, 1.2, 1.2), {"rounding": "none"}, "fail"),
        ((0.8, 0.9, 1.3), {"rounding": "none"}, "pass"),
        ((1.005, 1, 1), {"greatest": 1.0}, "fail"),
        ((1.005, 1, 1), {"greatest": 1.0, "rounding": "half_even"}, "pass"),
        ((0.84, 1.3, 1.3), {"uncertainty": 0.05}, "pass"),
        ((0.84, 1.3, 1.3), {"uncertainty": 0.05, "near_limit": "guarded"}, "not_enough"),
        ((0.85, 1.3, 1.3), {"uncertainty": 0.05, "near_limit": "guarded"}, "pass"),
        ((0.75, 1.3, 1.3), {"uncertainty": 0.05, "near_limit": "tolerant"}, "pass"),
        ((0.74, 1.3, 1.3), {"uncertainty": 0.05, "near_limit": "tolerant"}, "fail"),
        # The mean is at the limit, so half the lot is within it.
        ((1.0, 1.1, 1.2), {"pwl_lower": 1.1, "pwl_pct": 50}, "pass"),
        ((1.0, 1.1, 1.2), {"pwl_lower": 1.1, "pwl_pct": 51}, "fail"),
    ],
)
def test_the_decision_rule(site, lot, limit, depths_mm, rule, outcome):
    limit(**rule)
    patches(site, *depths_mm)
    assert verdict_of(lot).outcome == outcome


def test_us_limits_are_rounded_in_inches(project, site, lot, limit):
    project.units = "us"
    project.save()
    limit(least=0.04 * 25.4, mean_least=None, decimals=3, tests_required=1)
    patches(site, 0.0395 * 25.4)
    assert verdict_of(lot).outcome == "pass"
    patches(site, 0.0394 * 25.4, start_m=30.48)
    assert "0.039 in at 1+00" in verdict_of(lot).sentence


def test_an_organisations_own_quantity(project, site, lot, limit):
    OwnQuantity.objects.create(organisation=project.organisation, key="iri", label="IRI")
    limit(**LASER | {"method": "survey_table"}, quantity="iri", mean_least=None, greatest=2.0)
    at_chainages = [Value("iri", 1.5 + (at == 30), None, at, at) for at in range(0, 100, 10)]
    record(project, finding("sections", at_chainages, site="A1", lane="R1"))
    assert "2.50 at 0+030 to 0+040 should be 0.80 to 2.00" in verdict_of(lot).sentence
    assert found(lot).valid_share_pct == 100


def test_what_is_left_out_and_why(project, site, manager, limit):
    limit(oldest_days=30)
    lot = make_lot(site, manager, layer="Surface", mix=project.mixes.create(name="SMA"))
    project.mixes.create(name="AC")
    good = {"layer": "surface", "laid_on": "2025-06-01"}
    odd = {
        "purpose": {"purpose": "trial"},
        "age": {"laid_on": "2025-05-10"},
        "no_age": {"laid_on": None},
        "layer": {"layer": "Binder"},
        "no_layer": {"layer": ""},
        "mix": {"mix": "AC"},
        "lane": {"lane": ""},
    }
    for details in ({}, {}, {"lane": "L1"}, *odd.values()):
        patches(site, 1.2, **good | details)
    patches(site, 1.2, start_m=100, **good)
    record(project, sections([0.1], quantity="mtd_mm", site="A1", lane="R1", **good))
    assert reasons(lot) == sorted([*odd, "repeat", "method"])
    assert verdict_of(lot).sentence == (
        "Texture depth: 1 of 3 tests required. "
        "1 test left out for want of a layer or a paving record."
    )


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ({}, "not_enough"),
        ({"layer": "Surface", "mix": "SMA"}, "not_enough"),
        ({"layer": "Binder"}, "pass"),
        ({"layer": "Surface", "mix": "AC"}, "pass"),
    ],
)
def test_a_lot_with_no_layer_does_not_pass_untested(project, site, lot, limit, said, outcome):
    sma, _ = (project.mixes.create(name=name) for name in ("SMA", "AC"))
    limit()
    limit(**LASER, name="Laser", quantity="mpd_mm", layer="Surface", mix=sma)
    patches(site, 1.2, 1.2, 1.2, **said)
    assert verdict_of(lot).outcome == outcome


def test_results_wait_for_approval(project, site, lot, limit):
    limit()
    Project.objects.update(needs_approval=True)
    patches(site, 1.2)
    assert reasons(lot) == ["unapproved"]


@pytest.mark.parametrize(("rule", "outcome", "n"), [("replace", "pass", 3), ("join", "fail", 4)])
def test_a_retest_replaces_or_joins_and_hides_nothing(site, lot, limit, manager, rule, outcome, n):
    limit(retests=rule)
    first = patches(site, 0.6, 1.2, 1.2)[0]
    (again,) = patches(site, 1.1, date="2025-06-12")
    assert (found(lot).outcome, reasons(lot)) == ("fail", ["repeat"])
    mark_retest(again, first, manager)
    judged = found(lot)
    assert (judged.outcome, judged.n, judged.places) == (outcome, n, 3)
    assert first.pk in [use.test_id for use in judged.uses]


def test_a_second_retest_replaces_the_first_result_past_a_retracted_one(site, lot, limit, manager):
    limit()
    first, spoilt, last = patches(site, 0.6, 1.2, 1.2)
    mark_retest(spoilt, first, manager)
    mark_retest(last, spoilt, manager)
    retract_tests(site.project, [spoilt], manager, "Wet sand")
    assert reasons(lot) == ["replaced"]


def test_a_retest_displaces_no_other_test(site, lot, limit, manager):
    limit()
    first, *_ = patches(site, 0.6, 0.5, 1.2, 1.2)
    (at_the_second,) = patches(site, 1.3, start_m=20, date="2025-06-12")
    mark_retest(at_the_second, first, manager)
    assert [each.value for each in found(lot).values] == [0.6, 0.5, 1.2, 1.2]
    assert reasons(lot) == ["repeat"]


def test_a_repeat_stays_one_when_the_first_result_is_replaced(site, lot, limit, manager):
    limit()
    first, _ = patches(site, 0.6, 1.2)
    patches(site, 1.4, date="2025-06-11")
    (beside,) = patches(site, 1.1, start_m=11, date="2025-06-12")
    mark_retest(beside, first, manager)
    assert verdict_of(lot).sentence == "Texture depth: 2 of 3 tests required."
    assert reasons(lot) == ["repeat", "replaced"]


def test_a_retest_run_replaces_only_the_run_that_it_retests(site, lot, limit, manager):
    limit(**LASER, quantity="mpd_mm")
    first = run(site, [0.6] * 5)
    run(site, [0.5] * 4, start_m=50)
    run(site, [2.0] * 5, date="2025-06-11")
    mark_retest(run(site, [1.5] * 10, date="2025-06-12"), first, manager)
    values = [each.value for each in found(lot).values]
    assert values == pytest.approx([1.5] * 5 + [0.5] * 4 + [1.5])


def test_a_layer_that_has_lots_keeps_its_name(site, manager):
    layer = stacks.save_layer(site, Layer(), name="Top", thickness_mm=40)
    stacks.save_layer(site, layer, name="Surface")
    make_lot(site, manager, layer="Surface")
    stacks.save_layer(site, layer, name="SURFACE")
    with pytest.raises(ValidationError, match="would lose their results"):
        stacks.save_layer(site, layer, name="Wearing course")


@pytest.mark.parametrize(("line", "outcome"), [("astm", "fail"), ("iso", "pass")])
def test_the_limits_own_conversion_decides(site, lot, limit, line, outcome):
    limit(**LASER, conversion=line, mean_least=1.3)
    run(site, [1.2] * 10)
    assert found(lot).mean == pytest.approx({"astm": 1.16, "iso": 1.32}[line])
    assert found(lot).outcome == outcome


def test_a_repeat_run_only_fills_gaps_until_it_is_a_retest(site, lot, limit, manager):
    limit(**LASER | {"averaging_m": 20}, quantity="mpd_mm")
    first = run(site, [1.0, 2.0] * 3)
    judged = found(lot)
    assert (judged.outcome, judged.valid_share_pct) == ("not_enough", 60)
    assert judged.untested == [(60, 100, "R1")]
    again = run(site, [3.0] * 9, start_m=5, date="2025-06-11", wheel_path="")
    assert [each.value for each in found(lot).values] == pytest.approx([1.5, 1.5, 1.5, 3, 3])
    assert found(lot).valid_share_pct == 95
    mark_retest(again, first, manager)
    assert [each.value for each in found(lot).values] == pytest.approx([2.5, 3, 3, 3, 3])
    assert reasons(lot) == ["replaced"]


def test_relaying_ends_the_old_results_of_that_stretch(project, site, manager, limit):
    limit()
    layer = stacks.save_layer(site, Layer(), name="Surface", thickness_mm=40)

    def pave(from_m, to_m, day, work="laid"):
        said = {"date": dt.date(2025, 6, day), "work": work}
        drafts = paving.drafts_of(layer, [lane_named(site, "R1")], from_m, to_m, **said)
        paving.add_records(project, manager, drafts)

    pave(0, 100, 1)
    lot = make_lot(site, manager, layer="Surface")
    patches(site, 1.2, 0.5, 1.2)
    assert found(lot).outcome == "fail"
    pave(15, 25, 20, "rework")
    assert (found(lot).outcome, reasons(lot)) == ("not_enough", ["relaid"])
    patches(site, 1.2, start_m=20, date="2025-06-20")
    assert found(lot).outcome == "pass"


def test_indicative_values_only_point_to_a_reference_test(project, site, lot, limit):
    limit()
    patches(site, 1.2, 1.2, 1.2)
    guesses = [spot(0.3, "mtd_mm", site="A1", lane="R1", station_m=at) for at in (11, 70)]
    record(project, *guesses, method="photo", basis=Basis.INDICATIVE)
    assert (found(lot).outcome, found(lot).pointers) == ("pass", [(70, 70, "R1")])


def test_the_contractors_results_against_the_agencys(project, site, lot, limit):
    limit()
    patches(site, 1.0, 1.1, 1.2)
    patches(site, 1.4, 1.5, 1.6, purpose="control")
    (each,) = verify(project, [lot])
    assert each.comparison.f == pytest.approx(1)
    assert each.comparison.t == pytest.approx(0.4 / (0.1 * (2 / 3) ** 0.5))
    assert each.sentence == "The means differ by more than chance explains."


def random_finding(rng, site, key):
    said = {"site": site.name, "lane": "R1", "date": f"2025-06-{rng.randint(10, 12)}", "key": key}
    if rng.random() < 0.6:
        at_m = rng.randrange(0, 100, 10)
        return spot(round(rng.gauss(1.1, 0.2), 3), "mtd_mm", station_m=at_m, **said)
    depths = [round(rng.gauss(1.2, 0.15), 3) for _ in range(rng.randint(4, 10))]
    return sections(depths, rng.randrange(0, 30), quantity="mtd_mm", **said)


@pytest.mark.parametrize("seed", range(12))
def test_a_verdict_equals_one_without_indicative_retracted_and_superseded_values(
    project, manager, limit, seed
):
    """Two roads get the same sound results, and one of them the other three kinds as well."""
    rng = random.Random(seed)
    limit(retests=rng.choice(["replace", "join"]), pwl_lower=0.9, pwl_pct=70)
    limit(**LASER | {"method": "survey_table", "valid_share_pct": 60})
    clean, noisy = straight_site(project, "Clean"), straight_site(project, "Noisy")
    for _ in range(rng.randint(4, 9)):
        state, junk = rng.random(), [random_finding(rng, noisy, "one") for _ in range(3)]
        record(project, junk[0], basis=Basis.INDICATIVE)
        retract_tests(project, record(project, junk[1]).tests.all(), manager, "Wrong")
        sound = random_finding(random.Random(state), noisy, "one")
        junk[2].shape = sound.shape
        junk[2].measurements = [it._replace(value=rng.random()) for it in sound.measurements]
        record(project, sound, again=record(project, junk[2]))
        record(project, random_finding(random.Random(state), clean, "one"))
    one, other = (verdict_of(make_lot(site, manager)) for site in (clean, noisy))
    assert (one.outcome, one.sentence) == (other.outcome, other.sentence)
    assert one.fingerprint == other.fingerprint
    assert sum(each.n for each in one.limits) > 0
    for each, its in zip(one.limits, other.limits, strict=True):
        assert (each.checks, each.untested) == (its.checks, its.untested)
        assert each.columns.get("value") == its.columns.get("value")


def test_a_table_of_chainages_is_read_by_its_spacing_there(project, site, manager, limit):
    """Every 10 m up to 200 m, where the lot ends, and every 2 m after that."""
    limit(**LASER | {"method": "survey_table"})
    at_m = [*range(0, 200, 10), *range(200, 400, 2)]
    values = [Value("mtd_mm", 1.2, None, each, each) for each in at_m]
    record(project, finding("sections", values, site=site.name, lane="R1"))
    verdict = found(make_lot(site, manager, 0, 200))
    assert (verdict.outcome, verdict.n, verdict.valid_share_pct) == ("pass", 20, 100)


@pytest.mark.parametrize("lot_layer", ["", "Surface course"])
def test_renaming_a_layer_frees_no_lot_of_its_limit(site, manager, limit, lot_layer):
    stacks.start_stack(site, "overlay")
    limit(layer="Surface course")
    make_lot(site, manager, layer=lot_layer)
    with pytest.raises(ValidationError, match="Keep the name"):
        stacks.save_layer(site, site.layers.get(), name="SMA")
