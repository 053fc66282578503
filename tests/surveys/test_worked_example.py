"""A fortnight on 1 km of road, with every expected figure worked out here by hand."""

import io
import random

import pytest
from python_calamine import CalamineWorkbook

from roadqa.surveys import planning, stacks
from tests.surveys.conftest import Works, march

WIDTH_M = 3.5


def entries(works):
    """The base stops at a bridge from 400 to 450, and is 250 mm thick past 800."""
    base, binder = works.base, works.binder
    return [
        lambda: works.pave(3, base, 0, 200, tonnes=320),
        lambda: works.pave(4, base, 400, 200, width_m=3.6, tonnes=310),
        lambda: works.survey(march(6), (0, 700, base), (700, 1000, None)),
        lambda: works.pave(10, base, 700, 900, tonnes=350),
        lambda: works.pave(10, binder, 0, 250, tonnes=130),
        lambda: works.pave(11, binder, 200, 250, work="removed"),
        lambda: works.pave(12, binder, 100, 120, work="rework", tonnes=10),
        lambda: works.survey(march(13), (0, 200, binder), (200, 900, base)),
    ]


def set_up(works, order=None):
    works.differ(works.base, 400, 450, is_gap=True)
    works.differ(works.base, 800, 1000, thickness_mm=250)
    works.plan(works.base, 0, 1000, 3, 7)
    works.plan(works.binder, 0, 1000, 10, 21)
    steps = entries(works)
    for index in order or range(len(steps)):
        steps[index]()
    return works


@pytest.fixture
def example(works):
    # Friday the 14th is a holiday, so the binder has 9 working days.
    planning.save_calendar(works.project, holidays=[march(14)])
    return set_up(works)


def test_quantities_are_those_worked_out_by_hand(example):
    _, binder, base = example.figures(13, since=march(10))["layers"]
    previous_m2 = 200 * WIDTH_M + 200 * 3.6 + 250 * WIDTH_M
    period_m3 = 100 * WIDTH_M * 0.2 + 100 * WIDTH_M * 0.25
    expected = {
        "previous": (650, previous_m2, previous_m2 * 0.2, 630),
        "period": (200, 200 * WIDTH_M, period_m3, 350),
        "to_date": (850, previous_m2 + 200 * WIDTH_M, previous_m2 * 0.2 + period_m3, 980),
    }
    for name, amounts in expected.items():
        found = [base[name][key] for key in ("length_m", "area_m2", "volume_m3", "tonnes")]
        assert found == pytest.approx(amounts)
        assert base[name]["design_tonnes"] == pytest.approx(amounts[2] * 2.2)
    weighed_m2 = 200 * WIDTH_M + 200 * 3.6
    assert base["previous"]["spread_rate_kg_m2"] == pytest.approx(630_000 / weighed_m2)
    assert base["previous"]["design_spread_rate_kg_m2"] == pytest.approx(200 * 2.2)
    assert base["design"]["length_m"] == 2 * 950
    laid = binder["to_date"]
    assert [laid[key] for key in ("length_m", "removed_m", "rework_m")] == [200, 50, 20]
    assert (laid["tonnes"], laid["rework_tonnes"]) == (140, 10)
    assert laid["spread_rate_kg_m2"] == pytest.approx(140_000 / (270 * WIDTH_M))
    assert binder["evidence"] == {
        **{"surveyed_on": "2025-03-13", "survey_age_days": 0},
        **{"recorded_on": "2025-03-12", "record_age_days": 1},
    }


def test_the_schedule_is_that_worked_out_by_hand(example):
    base_m3, binder_m3 = WIDTH_M * (750 * 0.2 + 200 * 0.25), WIDTH_M * 1000 * 0.06
    planned_m3 = base_m3 + binder_m3 * 4 / 9
    earned_m3 = WIDTH_M * (750 * 0.2 + 100 * 0.25 + 200 * 0.06)
    # The plan had earned as much during its first five days, and nine have gone.
    earned_days = earned_m3 / (base_m3 / 5)
    schedule = example.figures(13)["schedule"]
    assert schedule["planned_pct"] == pytest.approx(100 * planned_m3 / (base_m3 + binder_m3))
    assert schedule["earned_pct"] == pytest.approx(100 * earned_m3 / (base_m3 + binder_m3))
    assert schedule["schedule_index"] == pytest.approx(earned_m3 / planned_m3)
    assert schedule["days_behind"] == pytest.approx(9 - earned_days)
    # 14 days at that pace take 26.95: four weeks less the holiday, then eight days more.
    assert 26 < 14 * 9 / earned_days < 27
    assert schedule["forecast_finish"] == "2025-04-09"
    assert example.figures(16)["schedule"] == schedule, "days off change nothing"


def test_another_weighting_and_a_revision(example):
    planning.save_calendar(example.project, weighting="length")
    assert example.figures(13)["schedule"]["earned_pct"] == pytest.approx(100 * 1050 / 1950)
    revision = planning.revise_plan(example.project, example.user, march(12), "No binder")
    planning.change_plan(
        example.project, example.user, remove=revision.items.filter(layer=example.binder)
    )
    assert example.figures(13)["schedule"]["earned_pct"] == pytest.approx(100 * 850 / 950)
    assert example.figures(13, plan=0)["schedule"]["planned_finish"] == "2025-03-21"
    assert example.get("progress/", on=march(11))["plan"] == 0


def test_any_order_of_arrival_gives_the_same_history(example):
    def history(works):
        lanes = works.get("progress/history/", site=works.site.pk)["sites"][0]["lanes"]
        days = [works.figures(day, site=works.site.pk) for day in (4, 6, 11, 13)]
        return [lane["built"] for lane in lanes], [(it["layers"], it["schedule"]) for it in days]

    orders = [list(range(7, -1, -1)), random.Random(1).sample(range(8), 8)]
    others = [set_up(Works(example.project, example.user, str(it)), it) for it in orders]
    assert history(others[0]) == history(others[1]) == history(example)
    whole, one = example.figures(13), example.figures(13, site=example.site.pk)
    assert whole["layers"][2]["to_date"]["length_m"] == 3 * 850
    assert whole["schedule"] == pytest.approx(one["schedule"])


def test_the_workbook_is_in_the_projects_units_and_runs_no_text(example):
    for layer, name in ((example.base, "=1+1"), (example.binder, "{=2+2}")):
        stacks.save_layer(example.site, layer, name=name)
    example.project.units = "us"
    example.project.save()
    response = example.api.get(example.url("progress/quantities.xlsx"), {"on": march(13)})
    book = CalamineWorkbook.from_filelike(io.BytesIO(response.getvalue()))
    sheet = book.get_sheet_by_name("Quantities", load_merged_cells=False)
    rows = {tuple(row[1:3]): row[3:7] for row in sheet.to_python()}
    assert rows["=1+1", "Length"] == ["ft", 0, *[pytest.approx(850 / 0.3048)] * 2]
    assert rows["{=2+2}", "Weight as recorded"][3] == pytest.approx(140 / 0.90718474)
