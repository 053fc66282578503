"""The `coating` method's `Trainer`. torch and XGBoost are imported only to train their own."""

from collections.abc import Iterator, Sequence

from workers.coating.film import NAMES, SURFACES
from workers.coating.learning import cutoffs
from workers.coating.learning.lessons import Lesson, Syllabus, read_grades, read_lessons
from workers.coating.learning.scoring import (
    confusion_of,
    grade_deviations,
    score_of,
    summarise,
    tabulate,
)
from workers.coating.surface.choice import design_of, segmenter_of
from workers.coating.surface.design import DESIGN_NAME, Design
from workers.coating.surface.segmenting import as_known, surface_of
from workers.contract import Progress, stage
from workers.learning.card import Score
from workers.learning.dataset import Dataset, Example
from workers.learning.learner import Task, Trained
from workers.learning.model import Model
from workers.refusals import CannotAnalyse

__all__ = ["check", "score", "summarise", "tabulate", "train"]

READING_SHARE = 0.3


def train(task: Task) -> Trained:
    _refuse_other_start(task)
    learners = {"thresholds": _fit_thresholds, "xgboost": _grow_trees, "unet": _train_network}
    design, trained = learners[task.settings.segmenter](task, Syllabus())
    trained.files[DESIGN_NAME] = design.model_dump_json().encode()
    trained.limits = _limits(task, design)
    return trained


def score(
    model: Model, dataset: Dataset, examples: Sequence[Example], progress: Progress
) -> list[Score]:
    """Trays with nothing to compare, or of a kind that the model cannot judge, are left out."""
    segmenter, scores = segmenter_of(model), []
    for example, lesson in zip(examples, read_lessons(dataset, examples, progress), strict=True):
        if view := as_known(lesson.view, segmenter.design):
            surface = surface_of(view, segmenter)
            stones, grades = read_grades(dataset, example, surface.classes.shape)
            graded = grades if surface.shows_thickness else {}
            confusion = confusion_of(lesson.labels, surface.classes, surface.shows_thickness)
            deviations = grade_deviations(stones, surface.classes, graded)
            scores.append(score_of(example.name, example.tags, confusion, deviations))
    if not any(each.figures for each in scores):
        raise CannotAnalyse(
            "nothing_to_compare",
            "None of the trays to test on has strokes on its stones, and is lit as the model's "
            "own trays were. Paint a little on every tray.",
        )
    return [each for each in scores if each.figures]


def check(model: Model) -> None:
    segmenter_of(model)


def _fit_thresholds(task: Task, syllabus: Syllabus) -> tuple[Design, Trained]:
    """With nothing to choose among, the validation trays are learnt from too."""
    examples = [*task.split.training, *task.split.validation]
    counts = cutoffs.count_shares(
        syllabus.noting(read_lessons(task.dataset, examples, task.progress))
    )
    fitted = {"cutoffs": cutoffs.best_cutoffs(counts), "knows_photos": True, "knows_lights": True}
    design = syllabus.design("thresholds", "compact").model_copy(update=fitted)
    return design, Trained("Thresholds", {}, "CPU")


def _grow_trees(task: Task, syllabus: Syllabus) -> tuple[Design, Trained]:
    from workers.coating.learning import trees

    settings = task.settings
    most_each = max(1, settings.pixels // len(task.split.training))
    training, validation = (
        trees.labelled_pixels(lessons, settings.form, most_each, settings.seed)
        for lessons in _parts(task, syllabus)
    )
    design = syllabus.design("xgboost", settings.form)
    return design, trees.learn(
        task.stage(READING_SHARE, 1), design, training, validation or training
    )


def _train_network(task: Task, syllabus: Syllabus) -> tuple[Design, Trained]:
    from workers.coating.learning import network

    form = task.settings.form
    training, validation = (network.sheets_of(lessons, form) for lessons in _parts(task, syllabus))
    design = syllabus.design("unet", form)
    return network.learn(task.stage(READING_SHARE, 1), design, training, validation or training)


def _parts(task: Task, syllabus: Syllabus) -> tuple[Iterator[Lesson], Iterator[Lesson]]:
    split, dataset = task.split, task.dataset
    middle = READING_SHARE * len(split.training) / (len(split.training) + len(split.validation))
    training = read_lessons(dataset, split.training, stage(task.progress, 0, middle))
    validation = read_lessons(
        dataset, split.validation, stage(task.progress, middle, READING_SHARE)
    )
    return syllabus.noting(training), Syllabus().noting(validation)


def _refuse_other_start(task: Task) -> None:
    if task.start is None:
        return
    start, settings = design_of(task.start), task.settings
    is_alike = start.segmenter == settings.segmenter == "unet" and start.form == settings.form
    if settings.search_trials or not is_alike:
        raise CannotAnalyse(
            "other_architecture",
            "Only a U-Net can start from another, of the same size and without a search. Choose "
            "no starting model.",
        )


def _limits(task: Task, design: Design) -> list[str]:
    limits = ["It knows the aggregates, backgrounds and lighting of its own trays, and no others."]
    if task.dataset.manifest.simulated:
        limits.insert(0, "Its data and errors are simulated. Errors on real trays are unknown.")
    if missing := [NAMES[film].lower() for film in SURFACES if film not in design.classes]:
        limits.append(f"It was shown no {' and no '.join(missing)}.")
    if not design.knows_photos:
        limits.append("It needs one photo per light, and refuses a single photo.")
    elif not design.thickness_in_photos:
        limits.append("From a single photo it gives coverage alone.")
    return [*limits, "Errors are measured on labelled pixels only, with the labels taken as true."]
