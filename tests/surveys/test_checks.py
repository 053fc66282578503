import pytest

from tests.fixtures.people import signed_in
from tests.surveys.conftest import march


def test_an_overlap_is_flagged_and_counts_once_but_rework_is_not_flagged(works):
    works.pave(3, works.base, 0, 300)
    works.pave(4, works.base, 250, 500)
    works.pave(5, works.base, 100, 150, work="rework")
    works.pave(5, works.base, 499.8, 600)
    assert works.flags() == [("overlap", 250, 300)]
    assert works.lengths(5) == [600, 0, 0]


def test_checks_name_a_row_by_its_work_and_not_by_a_number(works):
    works.pave(3, works.base, 0, 300)
    works.pave(4, works.base, 500, 250)
    page = signed_in(works.user).get(f"/projects/{works.project.pk}/progress/checks/").text
    assert ">3 Mar 2025, R1, Base, 0+000.0 to 0+300.0</a>" in page
    assert ">4 Mar 2025, R1, Base, 0+500.0 to 0+250.0</a>" in page


def areas_m2(works, *days):
    return [works.figures(day)["layers"][-1]["to_date"]["area_m2"] for day in days]


def test_pulls_side_by_side_add_up_and_each_earns_its_share(works):
    works.plan(works.base, 0, 400, 3, 4)
    works.pave(3, works.base, 0, 400, width_m=1.75)
    works.pave(4, works.base, 0, 200, width_m=1.85)
    assert works.flags() == []
    assert areas_m2(works, 3, 4) == pytest.approx([700, 700 + 370])
    earned = [works.figures(day)["schedule"]["earned_pct"] for day in (3, 4)]
    assert earned == pytest.approx([50, 75])
    works.pave(5, works.base, 100, 400, width_m=1.75)
    assert works.flags() == [("overlap", 100, 200)]
    assert areas_m2(works, 5) == pytest.approx([200 * 3.6 + 200 * 3.5])


def test_a_strip_laid_again_leaves_the_width_but_a_removal_does_not(works):
    works.pave(3, works.base, 0, 100)
    works.pave(4, works.base, 0, 100, width_m=1, work="rework")
    works.pave(5, works.base, 0, 100, work="removed")
    works.pave(6, works.base, 0, 100, width_m=2)
    assert areas_m2(works, 3, 4, 5, 6) == pytest.approx([350, 350, 0, 200])


def test_where_robot_and_record_disagree_the_later_holds_and_it_is_flagged_once(works):
    works.pave(3, works.base, 0, 500)
    for day in (4, 5):
        works.survey(march(day), (0, 400, works.base), (400, 1000, None))
    assert works.flags() == [("disagreement", 400, 500)]
    assert [works.lengths(day)[0] for day in (3, 4)] == [500, 400]
    works.survey(march(6), (0, 700, works.base))
    assert works.flags()[0] == ("disagreement", 500, 700)
    assert works.lengths(6)[0] == 700


def test_a_survey_within_its_own_error_or_on_the_day_of_paving_disputes_nothing(works):
    works.pave(3, works.base, 0, 500)
    works.survey(march(4), (0, 497, works.base), (497, 1000, None))
    works.pave(4, works.binder, 0, 200)
    assert (works.flags(), works.lengths(4)) == ([], [500, 200, 0])


def test_a_robot_alone_implies_the_layers_beneath_and_notices_a_loss(works):
    works.survey(march(3), (0, 300, works.surface))
    works.survey(march(4), (0, 200, works.surface), (200, 300, works.binder))
    assert [works.lengths(day) for day in (3, 4)] == [[300] * 3, [300, 300, 200]]
    assert works.flags() == [("unrecorded_removal", 200, 300)]


def test_milling_takes_the_layers_above_and_comes_before_that_days_paving(works):
    for layer in (works.base, works.binder, works.surface):
        works.pave(3, layer, 0, 300)
    works.pave(5, works.binder, 100, 150)
    works.pave(5, works.binder, 100, 200, work="removed")
    assert [works.lengths(day) for day in (4, 5)] == [[300] * 3, [300, 250, 200]]
    assert works.flags() == []


def test_records_out_of_step_with_the_stack_are_flagged(works):
    works.differ(works.base, 600, 650, is_gap=True)
    works.pave(3, works.binder, 0, 100)
    works.pave(4, works.base, 0, 40)
    works.pave(5, works.base, 500, 700)
    assert works.flags() == [
        *(("outside_design", 500, 700), ("already_covered", 0, 40)),
        ("nothing_beneath", 40, 100),
    ]


def test_steps_are_compared_with_the_thickness_at_their_place(works):
    works.differ(works.binder, 250, 1000, thickness_mm=80)
    extents = (0, 100, works.surface), (100, 300, works.binder), (300, 500, works.base)
    works.survey(
        march(4), *extents, (500, 600, None), steps=[(101, 43), (298, -61), (400, 90), (500, None)]
    )
    checks = works.get("progress/checks/")
    found = [(it["layer"], it["design_mm"], it["difference_mm"]) for it in checks["steps"]]
    assert (found, checks["steps_compared"]) == ([("Binder course", 80, -19)], 2)


def test_widths_follow_tapers_and_the_outer_step(works):
    works.base.extra_width_m = 0.3
    works.base.save()
    works.differ(works.base, 100, 0, width_m=3.0, end_width_m=1.0, lane=works.right)
    works.pave(3, works.base, 50, 200)
    area_m2 = works.figures(3)["layers"][2]["to_date"]["area_m2"]
    assert area_m2 == pytest.approx(50 * 2.5 + 100 * 3.8)


@pytest.mark.parametrize(
    ("laid_on", "asked_on", "days_behind", "finish"),
    [(5, 31, -2, "2025-03-05"), (12, 31, 3, "2025-03-12"), (12, 11, 7, None)],
)
def test_days_behind_outlive_the_schedule_index(works, laid_on, asked_on, days_behind, finish):
    works.plan(works.base, 0, 1000, 3, 7)
    works.pave(laid_on, works.base, 0, 1000)
    schedule = works.figures(asked_on)["schedule"]
    assert (schedule["days_behind"], schedule["forecast_finish"]) == (days_behind, finish)
    assert schedule["schedule_index"] == pytest.approx(1 if finish else 0)


def test_a_pause_in_the_plan_is_no_delay(works):
    works.plan(works.base, 0, 500, 3, 4)
    works.plan(works.base, 500, 1000, 17, 18)
    works.pave(4, works.base, 0, 500)
    works.pave(4, works.base, 0, 500, [works.left])
    schedule = works.figures(12)["schedule"]
    assert (schedule["days_behind"], schedule["forecast_finish"]) == (0, "2025-03-18")
    assert schedule["earned_pct"] == pytest.approx(50), "work outside the plan earns nothing"


def test_a_weight_far_off_the_design_is_flagged(works):
    # 100 m of base, 3.5 m wide, 200 mm at 2.2 t/m³, is 154 t.
    works.pave(3, works.base, 0, 100, tonnes=514)
    works.pave(3, works.base, 100, 200, tonnes=190)
    works.pave(3, works.base, 200, 300, tonnes=77)
    works.pave(3, works.base, 300, 400, tonnes=77, width_m=1.75)
    works.pave(4, works.base, 100, 200, tonnes=10, work="removed")
    assert works.flags() == [("too_heavy", 0, 100), ("too_light", 200, 300)]
