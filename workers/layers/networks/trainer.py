"""The `survey` method's `Trainer`. It trains one network, or compares the paper's twelve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import torch

from workers.contract import Progress
from workers.layers.motion import DOWN, UP, Motion
from workers.layers.networks.architectures import Classifier
from workers.layers.networks.comparison import Trial, comparison_table, stride_text
from workers.layers.networks.course import course_of
from workers.layers.networks.examples import read_example
from workers.layers.networks.prediction import DESIGN_NAME, chances, events, network_of, windows_for
from workers.layers.networks.scoring import labelled_steps, score_of, summarise, tabulate
from workers.layers.networks.spec import NETWORKS, SENSOR_SETS, TrainingSettings
from workers.layers.networks.windows import Design, Windows, has_distance
from workers.learning.card import Score
from workers.learning.dataset import Dataset, Example
from workers.learning.learner import Task, Trained
from workers.learning.loop import fit
from workers.learning.model import Model
from workers.learning.weights import load_weights, weight_files
from workers.refusals import CannotAnalyse

__all__ = ["check", "score", "summarise", "tabulate", "train"]

READING_SHARE = 0.05


@dataclass(frozen=True)
class Run:
    example: Example
    motion: Motion


def train(task: Task) -> Trained:
    training, validation, test = parts = _read_parts(task)
    _refuse_one_sided(training)
    designs = _designs(task, [run for part in parts for run in part])
    share = (1 - READING_SHARE) / len(designs)
    trials = []
    for place, design in enumerate(designs):
        start = READING_SHARE + place * share
        own = task.stage(start, start + share)
        trials.append(_trial(own, design, training, validation, test))
    best = max(trials, key=lambda trial: trial.merit)
    files = weight_files(best.network) | {DESIGN_NAME: best.design.model_dump_json().encode()}
    tables = [comparison_table(trials, best, task.settings)] if task.settings.compare else []
    limits = _limits(task, best.design, training)
    return Trained(best.design.name, files, best.device, best.curve, limits, tables)


def score(
    model: Model, dataset: Dataset, examples: Sequence[Example], progress: Progress
) -> list[Score]:
    scores = []
    for example in examples:
        scores.append(_score(*network_of(model), Run(example, read_example(dataset, example))))
        progress(len(scores) / len(examples))
    return scores


def check(model: Model) -> None:
    network_of(model)


def _read_parts(task: Task) -> list[list[Run]]:
    """The test part is read now too, so that a fault in it does not cost a finished run."""
    split = task.split.training, task.split.validation, task.split.test
    parts: list[list[Run]] = [[] for _ in split]
    for part, examples in zip(parts, split, strict=True):
        for example in examples:
            part.append(Run(example, read_example(task.dataset, example)))
            task.progress(READING_SHARE * sum(map(len, parts)) / sum(map(len, split)))
    return parts


def _refuse_one_sided(training: list[Run]) -> None:
    for label, way in ((UP, "up"), (DOWN, "down")):
        if not any(
            run.motion.labels is not None and label in run.motion.labels for run in training
        ):
            raise CannotAnalyse(
                "class_missing",
                f"No step {way} is labelled in the {len(training)} runs left for training, once "
                "some are kept for checking. Label more runs, with steps both ways.",
            )


def _designs(task: Task, runs: list[Run]) -> list[Design]:
    settings: TrainingSettings = task.settings
    if task.start and settings.compare:
        raise CannotAnalyse(
            "other_architecture", "A comparison trains each network from nothing. Choose no model."
        )
    if task.start:
        return [network_of(task.start)[1]]
    pairs: list[tuple[str, str]] = [(settings.sensors, settings.network)]
    if settings.compare:
        has_all = all(has_distance(run.motion) for run in runs)
        pairs = list(product(SENSOR_SETS if has_all else ["motion"], NETWORKS))
    window_s, stride_s = settings.chosen_window_s, settings.stride_s
    return [
        Design(network=network, sensors=sensors, window_s=window_s, stride_s=stride_s)
        for sensors, network in pairs
    ]


def _trial(
    task: Task, design: Design, training: list[Run], validation: list[Run], test: list[Run]
) -> Trial:
    learnt, checked, _ = (
        Windows.joined([_windows(run, design) for run in part])
        for part in (training, validation, test)
    )
    network = _starting_network(task, design, learnt)
    folder = task.work_folder / f"{design.network}-{design.sensors}"
    folder.mkdir(exist_ok=True)
    course = course_of(learnt, checked, task.settings)
    curve, device = fit(network, course, replace(task, work_folder=folder))
    on_validation, on_test = (
        summarise([_score(network, design, run) for run in part]) for part in (validation, test)
    )
    return Trial(design, network, curve, device, on_validation, on_test)


def _starting_network(task: Task, design: Design, learnt: Windows) -> Classifier:
    torch.manual_seed(task.settings.seed)
    network = Classifier(design)
    if task.start:
        load_weights(network, task.start)
    else:
        network.lowest, network.highest = torch.from_numpy(learnt.samples).aminmax(dim=0)
    return network


def _windows(run: Run, design: Design) -> Windows:
    return windows_for(run.motion, design, run.example.name)


def _score(network: Classifier, design: Design, run: Run) -> Score:
    windows = _windows(run, design)
    chance = chances(network, windows)
    true, found = labelled_steps(run.motion), events(windows, chance, design)
    return score_of(run.example, true, found, windows.classes, chance.argmax(axis=1))


def _limits(task: Task, design: Design, training: list[Run]) -> list[str]:
    steps = sum(len(labelled_steps(run.motion)) for run in training)
    limits = [
        f"It learnt from {steps:,} steps in {len(training):,} runs, and knows no other rigs.",
        f"It sees {stride_text(design)}. A hump that outlasts half a window looks like two steps.",
        "It gives a step's direction, and no height.",
    ]
    if task.start:
        limits.append(
            "It keeps the network, sensors, window and scaling of the model it started from."
        )
    if task.dataset.manifest.simulated:
        limits.insert(0, "Its data and errors are simulated. Errors on real roads are unknown.")
    return limits
