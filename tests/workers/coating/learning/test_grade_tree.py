import numpy as np
import pytest

from workers.coating.learning.grade_tree import GradedStone, GradeTree, Leaf, fit_tree
from workers.refusals import CannotAnalyse


def stones(bare, grade, tray, count=7):
    return [GradedStone((bare, (1 - bare) / 4, 0, 3 * (1 - bare) / 4), grade, tray)] * count


def leaves(node, depth=0):
    return (
        [(depth, node)]
        if isinstance(node, Leaf)
        else [*leaves(node.yes, depth + 1), *leaves(node.no, depth + 1)]
    )


def test_a_laboratorys_rule_is_found_read_and_kept_as_json():
    graded = [
        GradedStone((bare, 0, thin, 1 - bare - thin), 5 if bare < 0.2 else 3.5, tray)
        for tray, thin in enumerate((0, 0.3, 0.6))
        for bare in [0.1, 0.3] * 7
    ]
    tree = GradeTree.model_validate_json(fit_tree(graded).model_dump_json())
    assert tree.outline() == [
        (0, "If bare stone is at most 20.0 %"),
        (1, "Grade 5 (21 of 21 stones)"),
        (0, "If bare stone is over 20.0 %"),
        (1, "Grade 3.5 (21 of 21 stones)"),
    ]
    assert tree.grades(np.array([[0.2, 0, 0, 0.8], [0.21, 0, 0, 0.79]])) == [5, 3.5]
    assert (tree.check.trays, tree.check.accuracy_pct) == (3, 100)


def test_a_tray_is_checked_by_a_tree_that_has_not_seen_it():
    check = fit_tree(stones(0.1, 5, "a") + stones(0.6, 3, "b")).check
    assert (check.accuracy_pct, check.mae, check.largest_deviation) == (0, 2, 2)


def test_one_tray_gives_a_tree_with_no_check():
    assert fit_tree(stones(0.1, 5, "a") + stones(0.6, 3, "a")).check is None


def test_the_tree_keeps_to_the_papers_depth_and_leaf_size():
    rng = np.random.default_rng(0)
    graded = [GradedStone(rng.dirichlet([1] * 4), rng.integers(4, 11) / 2, 0) for _ in range(600)]
    found = leaves(fit_tree(graded).root)
    assert max(depth for depth, _ in found) == 5
    assert min(leaf.stones for _, leaf in found) >= 7


@pytest.mark.parametrize(
    ("graded", "cause"), [(stones(0.1, 5, "a"), "there are 7"), (stones(0.1, 4.2, "a", 14), "4.2")]
)
def test_too_few_or_odd_grades_are_refused(graded, cause):
    with pytest.raises(CannotAnalyse, match=cause):
        fit_tree(graded)
