import numpy as np
import pytest

from workers.coating.learning import scoring

# The class shares behind the paper's Table 4, in hundredths of a per cent.
TABLE_4_SHARES = (186, 1436, 2486, 5892)


def test_the_single_class_baselines_are_the_papers_table_4():
    labels = np.repeat(np.uint8([1, 2, 3, 4]), TABLE_4_SHARES)
    scores = [scoring.score_of("tray", {}, scoring.confusion_of(labels, labels), [])]
    assert [row[1:] for row in scoring.tabulate(scores)[1].rows] == [
        ["1.9 %", "2.41"],
        ["14.4 %", "1.45"],
        ["24.9 %", "0.77"],
        ["58.9 %", "0.59"],
    ]
    assert scoring.summarise(scores)["baseline_accuracy_pct"] == pytest.approx(58.92)


def test_each_tray_counts_once_and_unlabelled_pixels_not_at_all():
    small = scoring.confusion_of(np.uint8([1, 1, 0, 4, 4]), np.uint8([1, 4, 3, 3, 4]))
    large = scoring.confusion_of(np.full(100, 2, np.uint8), np.full(100, 2, np.uint8))
    scores = [
        scoring.score_of("a", {}, small, [0, -0.5]),
        scoring.score_of("b", {}, large, [0, 1.5]),
    ]
    figures = scoring.summarise(scores)
    assert (figures["pixel_accuracy_pct"], figures["class_mae"]) == (75, 0.5)
    assert figures["coverage_error_pct"] == 12.5
    assert (figures["grade_accuracy_pct"], figures["grade_mae"]) == (50, 0.5)
    assert figures["grade_largest_deviation"] == 1.5
    confusion, _, grades = scoring.tabulate(scores)
    assert confusion.rows[0] == ["Bare stone", "50.0 %", "0.0 %", "0.0 %", "50.0 %", "2"]
    assert [row[1] for row in grades.rows] == ["2", "1", "0", "0", "0", "0", "1"]


def test_coverage_alone_is_not_blamed_for_thickness():
    confusion = scoring.confusion_of(
        np.uint8([1, 2, 3]), np.uint8([1, 4, 4]), shows_thickness=False
    )
    assert scoring.pixel_figures(confusion)["pixel_accuracy_pct"] == pytest.approx(100)
