import pytest
from django.core.exceptions import ValidationError

from roadqa.surveys.stacks import save_layer, start_stack
from tests.acceptance.lots import make_lot, patches, set_limit, verdict_of
from tests.fixtures.people import signed_in


@pytest.mark.parametrize("spelt", ["Surface", "wearing course", "SURFACE LAYER"])
@pytest.mark.parametrize("of", ["limit", "lot", "tests"])
def test_a_layer_is_the_same_however_it_is_spelt(project, site, manager, of, spelt):
    said = dict.fromkeys(("limit", "lot", "tests"), "Surface course") | {of: spelt}
    set_limit(project, manager, layer=said["limit"])
    start_stack(site, "inlay")
    lot = make_lot(site, manager, layer=said["lot"])
    patches(site, 1.2, 0.6, 1.3, layer=said["tests"])
    assert (lot.layer, verdict_of(lot).outcome) == ("Surface course", "fail")


def test_two_layers_of_one_stack_stay_apart(project, site, manager):
    for name in ("Top lift", "Surface course"):
        site.layers.create(name=name, thickness_mm=40)
    set_limit(project, manager, layer="Top lift")
    lots = [make_lot(site, manager, layer=name) for name in ("Top lift", "Surface course")]
    patches(site, 1.2, 0.6, 1.3, layer="top lift")
    assert [verdict_of(lot).outcome for lot in lots] == ["fail", "not_enough"]


def test_a_limit_for_no_known_layer_is_refused_or_pointed_out(project, site, manager):
    set_limit(project, manager, layer="Surfce")
    start_stack(site, "inlay")
    make_lot(site, manager, layer="Surface course")
    for page in ("lots/", "lots/limits/"):
        assert "“Surfce”" in signed_in(manager).get(f"/projects/{project.pk}/{page}").text
    with pytest.raises(ValidationError, match="Binder course, Surface course"):
        set_limit(project, manager, layer="Bindr")


def test_a_layer_that_a_limit_knows_by_another_name_keeps_its_own(project, site, manager):
    start_stack(site, "overlay")
    set_limit(project, manager, layer="Wearing course")
    with pytest.raises(ValidationError, match="would stop applying"):
        save_layer(site, site.layers.get(), name="SMA")
