import numpy as np
import pytest
from scipy import stats

from workers.coating.figures import measure
from workers.coating.film import BARE, INSUFFICIENT, THICK, THIN
from workers.coating.scales import default_grades, ratings


def maps(*stones):
    """Each stone is a row of pixels, given as {class: count}."""
    ids = np.zeros((2 * len(stones) + 1, 402), np.uint16)
    classes = np.zeros(ids.shape, np.uint8)
    for number, stone in enumerate(stones, 1):
        films = np.repeat(list(stone), list(stone.values()))
        ids[2 * number - 1, 1 : 1 + len(films)] = number
        classes[2 * number - 1, 1 : 1 + len(films)] = films
    return ids, classes


def test_a_thinly_coated_stone_is_covered_but_scores_half():
    assert measure(*maps({THIN: 100})).values() == {
        "stone_count": 1,
        "coverage_pct": 100,
        "score_pct": 50,
        "grade": 3,
    }


def test_a_stone_has_the_papers_score_and_its_place():
    (stone,) = measure(*maps({BARE: 10, INSUFFICIENT: 20, THIN: 30, THICK: 40})).stones
    assert (stone.coverage_pct, stone.score_pct) == pytest.approx((90, 4 + 15 + 40))
    assert (stone.x_px, stone.y_px, stone.width_px, stone.area_px) == (50.5, 1, 100, 100)


def test_coverage_is_by_area_and_the_score_by_stone():
    figures = measure(*maps({THICK: 300}, {BARE: 100}))
    assert (figures.coverage.value, figures.score.value, figures.grade.value) == (75, 50, 2)


def test_equal_stones_have_students_interval_and_the_sign_tests():
    covered = [20, 30, 45, 50, 60, 72, 75, 85, 95]
    figures = measure(*maps(*({THICK: each, BARE: 100 - each} for each in covered)))
    interval = stats.t.interval(0.95, 8, np.mean(covered), stats.sem(covered))
    assert (figures.coverage.low, figures.coverage.high) == pytest.approx(tuple(interval))
    # For nine values, the tables give the second and the eighth.
    assert (figures.grade.low, figures.grade.value, figures.grade.high) == (2.5, 3.5, 4.5)


def test_cut_and_excluded_stones_are_listed_but_not_counted():
    ids, classes = maps({BARE: 50}, {BARE: 50}, {THICK: 50})
    ids[1, 0], classes[1, 0] = 1, BARE
    figures = measure(ids, classes, left_out=[2])
    listed = [(stone.cut, stone.counted) for stone in figures.stones]
    assert listed == [(True, False), (False, False), (False, True)]
    assert (figures.stone_count, figures.coverage.value) == (1, 100)
    assert measure(ids, classes, left_out=[2, 3]).values() == {"stone_count": 0}


def test_an_override_beats_the_rule():
    figures = measure(
        *maps({THICK: 9}, {THICK: 9}),
        grade_rule=lambda shares: [3] * len(shares),
        grade_overrides={2: 4.5},
    )
    assert [stone.grade for stone in figures.stones] == [3, 4.5]


def test_without_thickness_there_is_coverage_alone():
    figures = measure(*maps({THICK: 8, BARE: 2}), shows_thickness=False)
    assert figures.values() == {"stone_count": 1, "coverage_pct": 80}
    assert figures.stones[0].thick_pct is None


def test_loose_mix_has_coverage_by_area_and_no_count():
    figures = measure(*maps({THICK: 300}, {BARE: 100}), is_loose=True)
    assert (figures.stones, figures.stone_count) == ([], None)
    assert figures.coverage.low < figures.coverage.value == pytest.approx(75)


def test_a_score_on_a_cut_off_earns_its_grade():
    thick = np.array([0, 0.249, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 1])
    shares = np.column_stack([1 - thick, 0 * thick, 0 * thick, thick])
    assert default_grades(shares).tolist() == [2, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5]


@pytest.mark.parametrize(
    ("coverage_pct", "results"),
    [
        (100, "grade 5; excellent; above 95 %; 0 % uncovered; 100 % covered"),
        (97, "grade 4; excellent; above 95 %; 3 % uncovered; 95 % covered"),
        (95, "grade 4; good; below 95 %; 5 % uncovered; 95 % covered"),
        (90, "grade 3; good; below 95 %; 10 % uncovered; 90 % covered"),
        (82.6, "grade 3; satisfactory; below 95 %; 17 % uncovered; 85 % covered"),
        (69, "grade 2; unsatisfactory; below 95 %; 31 % uncovered; 70 % covered"),
        (0, "grade 1; unsatisfactory; below 95 %; 100 % uncovered; 0 % covered"),
    ],
)
def test_the_standards_scales(coverage_pct, results):
    assert "; ".join(each.result for each in ratings(coverage_pct)) == results
