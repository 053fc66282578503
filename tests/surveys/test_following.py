"""Tests follow the paving, and the paving survives changes to the road."""

import pytest

from roadqa.results.editing import edit_tests, move_tests
from roadqa.results.records.facts import description_facts
from roadqa.surveys import paving, stacks
from roadqa.surveys.models import PlanItem, SurveyExtent
from roadqa.workspace.roads import lanes, sites
from roadqa.workspace.roads.layouts import Layout, apply_layout
from tests.surveys.conftest import march
from workers.refusals import Refusal


def surface(test):
    test.refresh_from_db()
    assert test.measurements.current().get().mix == test.mix
    return test.layer, test.mix and test.mix.name, test.surface_age_days


@pytest.fixture
def mix(project):
    return project.mixes.create(name="AC 20")


def test_a_test_takes_what_lay_there_on_its_date_and_follows_changes(works, mix):
    test = works.test(march(12))
    works.pave(3, works.base, 0, 1000)
    binder = works.pave(10, works.binder, 0, 300, mix=mix)
    works.pave(14, works.surface, 0, 300)
    assert surface(test) == ("Binder course", "AC 20", 2)
    edit_tests(works.project, [test], works.user, tested_on=march(20))
    assert surface(test) == ("Surface course", None, 6)
    move_tests(works.project, [test], works.user, station_m=600.0)
    assert surface(test) == ("Base", None, 17)
    other = works.test(march(12))
    paving.withdraw_records(works.project, works.user, [binder], "Wrong site")
    assert surface(other) == ("Base", None, 9)
    move_tests(works.project, [other], works.user, lane=works.left)
    assert surface(other) == ("", None, None)


def test_what_a_person_stated_stands(works, mix):
    works.pave(3, works.binder, 0, 300, mix=mix)
    core, test = works.test(march(12), layer="binder course"), works.test(march(12))
    edit_tests(works.project, [test], works.user, mix=works.project.mixes.create(name="Trial"))
    works.pave(10, works.surface, 0, 300)
    assert surface(core) == ("binder course", "AC 20", 9)
    assert surface(test) == ("Surface course", "Trial", 2)
    assert {("Mix", "Trial"), ("Layer", "Surface course (as built)")} <= set(
        description_facts(test)
    )


def test_a_run_takes_a_surface_only_if_it_lies_on_one(works, send, mix):
    works.pave(3, works.base, 0, 1000)
    works.pave(4, works.binder, 0, 300, mix=mix)
    for name, end_m, layer in (("a.csv", 300, "Binder course"), ("b.csv", 600, "")):
        rows = (
            f"From,To,Lane,Date,MPD (mm)\n0,100,R1,2025-03-05,1.1\n100,{end_m},R1,2025-03-05,1.2\n"
        )
        assert send(name, rows).tests.get().layer == layer
    mixes = works.project.measurements.filter(test__submission__name="b.csv", quantity="mpd_mm")
    assert list(mixes.order_by("from_m").values_list("mix", flat=True)) == [mix.pk, None]
    works.pave(5, works.binder, 0, 300, work="removed")
    assert list(mixes.values_list("mix", flat=True)) == [None, None]


def test_paving_keeps_its_stations_when_the_site_is_restationed(works):
    record = works.pave(3, works.base, 100, 1000)
    works.plan(works.base, 100, 300, 3, 7)
    works.survey(march(4), (200, 300, works.base))
    sites.edit_site(works.site, works.user, start_station_m=-50.0)
    record.refresh_from_db()
    spans = [record, PlanItem.objects.get(), SurveyExtent.objects.get()]
    assert [(each.from_m, each.to_m) for each in spans] == [(150, 1050), (150, 350), (250, 350)]
    assert (works.flags(), works.lengths(4)[0]) == ([("outside_design", 150, 1050)], 850)


def test_nothing_with_records_can_be_deleted_from_under_them(works):
    record, site, user = works.pave(3, works.base, 0, 300, [works.left]), works.site, works.user
    for delete in (
        lambda: sites.delete_site(site, user),
        lambda: stacks.remove_layer(works.base),
        lambda: lanes.remove_lane(site, works.left, user, leave_without=True),
        lambda: apply_layout(site, user, Layout("one_way")),
    ):
        with pytest.raises(Refusal, match="1 paving record"):
            delete()
    lanes.remove_lane(site, works.left, user, heir=works.right)
    assert works.lengths(3) == [300, 0, 0]
    paving.withdraw_records(works.project, user, [record], "Trial")
    sites.delete_site(site, user)
    assert not works.project.sites.exists()


def test_the_strip_chart_has_the_layer_on_top(works):
    for to_m in (300, 500):
        works.pave(3, works.base, 0, to_m)
        (series,) = works.get("strip/", site=works.site.pk, quantity="top_layer")["series"]
        assert (series["to_m"][-1], series["mean"][-1]) == (to_m, works.base.pk)
