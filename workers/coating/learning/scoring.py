"""A segmenter's errors in the paper's terms. Each tray counts once, and each graded stone once."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from workers.coating.figures import Classes, StoneIds, measure
from workers.coating.film import BARE, NAMES, SURFACES, THICK
from workers.coating.scales import GRADE_NOTE
from workers.learning.card import Figures, Score, Table

# Rows are the labelled class and columns the predicted one, both from bare to thick.
Confusion = NDArray[np.float64]
STEPS = np.abs(np.subtract.outer(SURFACES, SURFACES))
DEVIATIONS = {
    "The same": (0, 0),
    "Lower by 0.5": (-0.5, -0.5),
    "Higher by 0.5": (0.5, 0.5),
    "Lower by 1": (-1, -1),
    "Higher by 1": (1, 1),
    "Lower by more": (-3, -1.5),
    "Higher by more": (1.5, 3),
}


def confusion_of(labels: Classes, classes: Classes, shows_thickness: bool = True) -> Confusion:
    """Where the answer is coverage alone, every film counts as one class."""
    both = (labels > 0) & (classes > 0)
    truth = labels[both] if shows_thickness else np.where(labels[both] > BARE, THICK, BARE)
    cells = np.bincount(4 * (truth - 1) + classes[both] - 1, minlength=16)
    return cells.reshape(4, 4).astype(np.float64)


def pixel_figures(confusion: Confusion) -> Figures:
    if not confusion.any():
        return {}
    shares = confusion / confusion.sum()
    coverage_pct, reference_pct = 100 * shares[:, 1:].sum(), 100 * shares[1:].sum()
    return {
        "pixel_accuracy_pct": 100 * shares.trace(),
        "class_mae": (shares * STEPS).sum(),
        "coverage_pct": coverage_pct,
        "reference_coverage_pct": reference_pct,
        "coverage_error_pct": abs(coverage_pct - reference_pct),
    }


def grade_deviations(
    stones: StoneIds, classes: Classes, grades: Mapping[int, float]
) -> list[float]:
    found = {stone.id: stone.grade for stone in measure(stones, classes).stones} if grades else {}
    return [mine - grade for stone, grade in grades.items() if (mine := found.get(stone))]


def grade_figures(deviations: Sequence[float]) -> Figures:
    sizes = np.abs(deviations)
    if not len(sizes):
        return {}
    return {
        "grade_accuracy_pct": 100 * float(np.mean(sizes == 0)),
        "grade_mae": float(sizes.mean()),
        "grade_largest_deviation": float(sizes.max()),
    }


def score_of(
    name: str, tags: dict[str, str], confusion: Confusion, deviations: list[float]
) -> Score:
    tallies: Figures = {
        f"cell {index}": count for index, count in enumerate(confusion.flat) if count
    }
    tallies |= {f"deviation {size:g}": deviations.count(size) for size in set(deviations)}
    figures = pixel_figures(confusion) | grade_figures(deviations)
    return Score(name=name, tags=tags, figures=figures, tallies=tallies)


def summarise(scores: Sequence[Score]) -> Figures:
    figures, confusions = grade_figures(_deviations(scores)), _confusions(scores)
    if len(confusions):
        each = [pixel_figures(confusion) for confusion in confusions]
        for key in ("pixel_accuracy_pct", "class_mae", "coverage_error_pct"):
            figures[key] = float(np.mean([tray[key] for tray in each]))
        accuracies_pct, maes = _baselines(confusions)
        figures["baseline_accuracy_pct"] = float(accuracies_pct.max())
        figures["baseline_mae"] = float(maes.min())
    return figures


def tabulate(scores: Sequence[Score]) -> list[Table]:
    confusions, deviations = _confusions(scores), _deviations(scores)
    tables = [_confusion_table(confusions), _baseline_table(confusions)] if len(confusions) else []
    return tables + ([_deviation_table(np.array(deviations))] if deviations else [])


def _confusions(scores: Sequence[Score]) -> Confusion:
    cells = [[score.tallies.get(f"cell {index}", 0) for index in range(16)] for score in scores]
    return np.array([tray for tray in cells if any(tray)], float).reshape(-1, 4, 4)


def _deviations(scores: Sequence[Score]) -> list[float]:
    return [
        float(key.removeprefix("deviation "))
        for score in scores
        for key, count in score.tallies.items()
        for _ in range(int(count) if key.startswith("deviation ") else 0)
    ]


def _baselines(confusions: Confusion) -> tuple[NDArray, NDArray]:
    """For each class, the accuracy and the MAE of calling everything that."""
    labelled = confusions.sum(axis=2)
    shares = (labelled / labelled.sum(axis=1, keepdims=True)).mean(axis=0)
    return 100 * shares, shares @ STEPS


def _confusion_table(confusions: Confusion) -> Table:
    rows = [
        [NAMES[film], *(f"{100 * cell / row.sum():.1f} %" for cell in row), f"{row.sum():,.0f}"]
        for film, row in zip(SURFACES, confusions.sum(axis=0), strict=True)
        if row.any()
    ]
    return Table(
        title="Confusion matrix",
        columns=["Labelled as", *(NAMES[film] for film in SURFACES), "Pixels"],
        rows=rows,
        note="What each labelled class was taken for. On trays that get coverage alone, all film "
        "counts as thick.",
    )


def _baseline_table(confusions: Confusion) -> Table:
    rows = [
        [NAMES[film], f"{accuracy_pct:.1f} %", f"{mae:.2f}"]
        for film, accuracy_pct, mae in zip(SURFACES, *_baselines(confusions), strict=True)
    ]
    columns = ["Everything called", "Pixel accuracy", "Class MAE"]
    return Table(title="Single-class baselines", columns=columns, rows=rows)


def _deviation_table(deviations: NDArray) -> Table:
    counts = [
        np.sum((deviations >= low) & (deviations <= high)) for low, high in DEVIATIONS.values()
    ]
    rows = [
        [name, str(count), f"{100 * count / len(deviations):.1f} %"]
        for name, count in zip(DEVIATIONS, counts, strict=True)
    ]
    columns, note = ["Beside the confirmed grade", "Stones", "Share"], f"Graded by {GRADE_NOTE}."
    return Table(title="Grades", columns=columns, rows=rows, note=note)
