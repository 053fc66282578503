import math

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.results.editing import edit_tests
from tests.fixtures.people import signed_in
from tests.specimens.regression.test_layer import BPN20S, DEPTHS_MM, T_975_WITH_3


@pytest.fixture
def open_page(project, viewer):
    client = signed_in(viewer)
    return lambda **query: client.get(f"/projects/{project.pk}/friction/", query)


def test_the_empty_page_offers_a_sample(open_page):
    assert "/samples/readings.csv" in open_page().text


def test_the_bands_are_the_closed_form_ones(record_pairs, open_page):
    record_pairs(DEPTHS_MM, BPN20S)
    page = open_page()
    assert "BPN20 = 50.00 + 4.00·MTD" in page.text
    assert "reference only" in page.text
    chart = page.context["chart"]
    assert chart["paper"]["y"] == pytest.approx([59.677, 71.897])
    assert chart["series"][0]["residual"] == [1, -2, 0, 2, -1]
    spread = T_975_WITH_3 * math.sqrt(10 / 3)
    ends = {name: chart["band"][name][-1] for name in ("confidence_high", "prediction_low")}
    expected = {"confidence_high": spread * 0.6**0.5, "prediction_low": -spread * 1.6**0.5}
    assert ends == pytest.approx({name: 70 + it for name, it in expected.items()}, abs=1e-3)


def test_us_projects_see_inches(project, record_pairs, open_page):
    record_pairs(DEPTHS_MM, BPN20S)
    type(project).objects.update(units="us")
    page = open_page()
    assert "BPN20 = 50.00 + 101.60·MTD" in page.text
    assert page.context["chart"]["series"][0]["x"][-1] == pytest.approx(5 / 25.4, abs=1e-5)


def test_no_relation_is_said_plainly(record_pairs, open_page):
    record_pairs([1, 2, 3], [56, 54, 56])
    text = open_page().text
    assert "The data shows no relation" in text
    assert "Show on the map" not in text


@pytest.mark.parametrize("pair_count", [0, 1, 5])
@pytest.mark.parametrize("on", ["mtd", "f8", "both"])
def test_every_view_opens_with_few_pairs(record, open_page, on, pair_count):
    record(900, {"bpn20": 50})
    for number in range(pair_count):
        record(20 * number, {"mpd_mm": number + 1, "f8": number**2}, method="scan")
        record(20 * number, {"bpn20": BPN20S[number]})
    for by in ("none", "mix", "age"):
        assert open_page(on=on, by=by, page="x").context["shown"].fit.n == pair_count


def test_a_bad_address_says_so(record_pairs, open_page):
    record_pairs(DEPTHS_MM, BPN20S)
    assert "not valid" in open_page(days="soon").text
    assert "Sand patch gives no f8" in open_page(on="f8", texture="sand_patch").text


def test_a_manager_saves_the_options_and_the_page_then_opens_with_them(project, manager, open_page):
    signed_in(manager).post(f"/projects/{project.pk}/friction/layer/?distance_m=20&by=mix")
    options = open_page().context["study"].options
    assert (options.distance_m, options.by) == (20, "none")


def test_queries_do_not_grow_with_the_pairs(record_pairs, open_page):
    def queries():
        with CaptureQueriesContext(connection) as made:
            open_page()
        return len(made)

    record_pairs(DEPTHS_MM, BPN20S)
    few = queries()
    record_pairs(DEPTHS_MM * 3, BPN20S * 3, from_m=200)
    assert queries() <= few


def test_a_page_that_was_shown_follows_new_results_and_edits(
    project, record_pairs, open_page, technician
):
    pairs = record_pairs(DEPTHS_MM, BPN20S, layer="Surface")
    assert open_page().context["shown"].fit.n == 5
    record_pairs([6], [74], from_m=500)
    assert open_page().context["shown"].fit.n == 6
    edit_tests(project, [pairs[0][0]], technician, layer="Binder")
    edit_tests(project, [pairs[1][1]], technician, name="By the gate")
    page = open_page()
    assert page.context["shown"].fit.n == 5
    assert "By the gate" in page.text
