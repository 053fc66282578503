"""Growing XGBoost's trees on labelled pixels."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import perf_counter

import numpy as np
import xgboost
from numpy.typing import NDArray

from workers.coating.figures import Classes
from workers.coating.learning.lessons import Lesson
from workers.coating.surface.boosting import Boosted, features_of
from workers.coating.surface.design import Design
from workers.coating.surface.features import Rows
from workers.contract import Progress, ignore_progress, stage
from workers.learning.card import Epoch
from workers.learning.learner import Task, Trained

CURVE_POINTS = 10
SEARCH_SHARE = 0.9


@dataclass(frozen=True)
class Growth:
    depth: int
    trees: int
    learning_rate: float
    pixel_share: float = 0.75
    feature_share: float = 1
    # 0 is every core.
    threads: int = 0


GROWTHS = {"compact": Growth(6, 30, 0.3), "paper": Growth(12, 480, 0.1)}
RANGES: dict[str, tuple | list] = {
    "depth": (3, 14),
    "trees": (50, 500),
    "learning_rate": [0.1, 0.05, 0.01, 0.005, 0.001],
    "pixel_share": [1, 0.75, 0.5, 0.25],
    "feature_share": [1, 0.75, 0.5, 0.25],
}


@dataclass(frozen=True)
class Pixels:
    rows: Rows
    labels: Classes
    weights: NDArray | None = None

    def matrix(self, design: Design) -> xgboost.DMatrix:
        known = np.isin(self.labels, design.classes)
        numbers = np.searchsorted(design.classes, self.labels[known])
        weights = None if self.weights is None else self.weights[known]
        return xgboost.DMatrix(self.rows[known], numbers, weight=weights)


def sample(labels: Classes, most: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    places = np.flatnonzero(labels)
    chosen = np.zeros(labels.shape, bool)
    chosen.flat[rng.choice(places, min(most, len(places)), replace=False)] = True
    return chosen


def labelled_pixels(
    lessons: Iterable[Lesson], form: str, most_each: int, seed: int
) -> list[Pixels]:
    rng, found = np.random.default_rng(seed), []
    for lesson in lessons:
        labels = lesson.labels_for(form)
        chosen = sample(labels, most_each, rng)
        found.append(Pixels(features_of(lesson.view, form, chosen), labels[chosen]))
    return found


def learn(task: Task, design: Design, training: list[Pixels], validation: list[Pixels]) -> Trained:
    seed, growth, tables = task.settings.seed, GROWTHS[design.form], []
    parts = [joined(part).matrix(design) for part in (training, validation)]
    parts = [parts[0], parts[1] if parts[1].num_row() else parts[0]]

    def loss_of(choices: dict, trial: Task) -> float:
        _, curve = grow(design, Growth(**choices), parts, seed, trial.progress)
        return curve[-1].validation_loss or 0

    if task.settings.search_trials:
        # Optuna and torch are slow to import, and only a search needs them.
        from workers.coating.learning.search import search

        searching = task.stage(0, SEARCH_SHARE)
        choices, table = search(searching, RANGES, loss_of, is_bayesian=False)
        growth, tables = Growth(**choices), [table]
    progress = stage(task.progress, SEARCH_SHARE * len(tables), 1)
    boosted, curve = grow(design, growth, parts, seed, progress, task.on_epoch)
    name = f"XGBoost, {design.form} features, {growth.trees} trees of depth {growth.depth}"
    return Trained(name, boosted.files(), "CPU", curve, tables=tables)


def grow(
    design: Design,
    growth: Growth,
    parts: list[xgboost.DMatrix],
    seed: int = 0,
    progress: Progress = ignore_progress,
    on_epoch: Callable[[list[Epoch]], None] = lambda curve: None,
) -> tuple[Boosted, list[Epoch]]:
    """`parts` are the pixels to learn from, and those to validate on if there are any."""
    options = {"objective": "multi:softprob", "num_class": len(design.classes), "seed": seed}
    options |= {"max_depth": growth.depth, "eta": growth.learning_rate, "max_bin": 64}
    options |= {"subsample": growth.pixel_share, "colsample_bytree": growth.feature_share}
    options |= {"nthread": growth.threads}
    trees, began = xgboost.Booster(options, parts), perf_counter()
    marks = np.unique(np.linspace(0, growth.trees, CURVE_POINTS + 1).astype(int))[1:].tolist()
    curve: list[Epoch] = []
    for count in range(1, growth.trees + 1):
        trees.update(parts[0], count - 1)
        progress(count / growth.trees)
        if count in marks:
            losses = [float(trees.eval(part).rpartition(":")[2]) for part in parts]
            curve.append(
                Epoch(
                    number=len(curve) + 1,
                    of=len(marks),
                    seconds=perf_counter() - began,
                    training_loss=losses[0],
                    validation_loss=losses[-1],
                )
            )
            on_epoch(list(curve))
    return Boosted(design, trees), curve


def joined(parts: list[Pixels]) -> Pixels:
    return Pixels(np.vstack([each.rows for each in parts]), np.hstack([p.labels for p in parts]))
